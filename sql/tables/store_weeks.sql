-- Each store's sales in whole weeks, as one list. The view weekly_history has a row a week.
CREATE TABLE store_weeks AS
FROM raw_store_weeks
ORDER BY store_id;

COMMENT ON TABLE store_weeks IS 'Each store''s sales in whole weeks, as one list. The view weekly_history has a row a week.';
COMMENT ON COLUMN store_weeks.store_id IS 'The store, as in store_history.id.';
COMMENT ON COLUMN store_weeks.first_week IS 'The first day of the list''s first week. It is the same for every store.';
COMMENT ON COLUMN store_weeks.period IS 'What the weeks were made from: day, week or month.';
COMMENT ON COLUMN store_weeks.sales IS 'Dollars in each week, less refunds; null where the history has no figure.';
