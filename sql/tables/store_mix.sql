-- Each store's sales by category in the history's last twelve months. Empty if it has no categories.
CREATE TABLE store_mix AS
SELECT store_id, category, sum(sales) AS sales
FROM raw_store_mix
GROUP BY ALL
ORDER BY store_id, category;

COMMENT ON TABLE store_mix IS 'Each store''s sales by category in the history''s last twelve months. Empty if it has no categories.';
COMMENT ON COLUMN store_mix.store_id IS 'The store, as in store_history.id.';
COMMENT ON COLUMN store_mix.category IS 'As in category_history.';
COMMENT ON COLUMN store_mix.sales IS 'Dollars as reported, less refunds.';
