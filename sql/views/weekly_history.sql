-- Each of our stores' sales in whole weeks, as forecasts see them.
CREATE VIEW weekly_history AS
SELECT store_id, first_week + 7 * (position - 1)::INTEGER AS week, sales
FROM (
    SELECT store_id, first_week, generate_subscripts(sales, 1) AS position, unnest(sales) AS sales
    FROM store_weeks
)
WHERE sales IS NOT NULL;

COMMENT ON VIEW weekly_history IS 'Each of our stores'' sales in whole weeks, as forecasts see them.';
COMMENT ON COLUMN weekly_history.store_id IS 'The store, as in store_history.id.';
COMMENT ON COLUMN weekly_history.week IS 'The week''s first day.';
COMMENT ON COLUMN weekly_history.sales IS 'Dollars, less refunds. A month is spread evenly over its days.';
