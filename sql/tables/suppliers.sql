-- Who supplies each category, and on what terms, from suppliers.csv. Empty if the market has none.
CREATE TABLE suppliers AS
SELECT supplier, category, dc, lead_time_days, case_value, case_cost, min_cases, min_dollars,
       supplier_min_cases, supplier_min_dollars, service_level, is_example
FROM raw_suppliers
ORDER BY line;

COMMENT ON TABLE suppliers IS 'Who supplies each category, and on what terms, from suppliers.csv. Empty if the market has none.';
COMMENT ON COLUMN suppliers.supplier IS 'The supplier''s name.';
COMMENT ON COLUMN suppliers.category IS 'The category, as the file spells it. * is every one with no row of its own.';
COMMENT ON COLUMN suppliers.dc IS 'The center''s id or name. Null is every one with no row of its own.';
COMMENT ON COLUMN suppliers.lead_time_days IS 'Calendar days from an order to its delivery.';
COMMENT ON COLUMN suppliers.case_value IS 'The dollars that one case sells for in our stores.';
COMMENT ON COLUMN suppliers.case_cost IS 'The dollars that the supplier charges for one case; null where unknown.';
COMMENT ON COLUMN suppliers.min_cases IS 'The fewest cases of this category in an order; null for no minimum.';
COMMENT ON COLUMN suppliers.min_dollars IS 'The same in dollars, at case_cost or else at case_value.';
COMMENT ON COLUMN suppliers.supplier_min_cases IS 'The fewest cases in one center''s whole order from this supplier; null for no minimum.';
COMMENT ON COLUMN suppliers.supplier_min_dollars IS 'The same in dollars, at case_cost or else at case_value.';
COMMENT ON COLUMN suppliers.service_level IS 'The share of weeks in which the whole need should be met. Null is 0.95.';
COMMENT ON COLUMN suppliers.is_example IS 'Whether the file is a bundled example''s, and so made up.';
