-- Each of our stores' sales by week. Empty if the market has no history.
CREATE TABLE weekly_history AS
SELECT store_id, date AS week, sum(sales) AS sales
FROM raw_history
WHERE store_id IN (SELECT id FROM stores)
GROUP BY ALL
ORDER BY store_id, week;

COMMENT ON TABLE weekly_history IS 'Each of our stores'' sales by week. Empty if the market has no history.';
COMMENT ON COLUMN weekly_history.store_id IS 'The store, as in stores.id.';
COMMENT ON COLUMN weekly_history.week IS 'The week''s first day.';
COMMENT ON COLUMN weekly_history.sales IS 'Dollars, less refunds.';
