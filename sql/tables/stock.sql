-- What the centers hold and have on order, from stock.csv. Empty if the market has none.
CREATE TABLE stock AS
SELECT dc, category, on_hand_cases, on_hand_value, on_hand_cost,
       on_order_cases, on_order_value, on_order_cost, due
FROM raw_stock
ORDER BY line;

COMMENT ON TABLE stock IS 'What the centers hold and have on order, from stock.csv. Empty if the market has none.';
COMMENT ON COLUMN stock.dc IS 'The center''s id or name. Null is all centers together.';
COMMENT ON COLUMN stock.category IS 'The category, as the file spells it. Its rows add up.';
COMMENT ON COLUMN stock.on_hand_cases IS 'Cases on hand; null where not given.';
COMMENT ON COLUMN stock.on_hand_value IS 'The same stock in dollars, at what it sells for.';
COMMENT ON COLUMN stock.on_hand_cost IS 'The same stock in dollars, at cost.';
COMMENT ON COLUMN stock.on_order_cases IS 'Cases that are ordered and not yet delivered; null where not given.';
COMMENT ON COLUMN stock.on_order_value IS 'The same order in dollars, at what it sells for.';
COMMENT ON COLUMN stock.on_order_cost IS 'The same order in dollars, at cost.';
COMMENT ON COLUMN stock.due IS 'The day on which that order arrives; null where unknown.';
