-- Our stores' sales by day, week or month, from history.parquet. Empty if the market has none.
CREATE TABLE history AS
SELECT store_id, date, category, sales, units, period,
       (CASE period WHEN 'day' THEN 1 WHEN 'week' THEN 7 ELSE day(last_day(date)) END)::INTEGER AS days
FROM raw_history;

COMMENT ON TABLE history IS 'Our stores'' sales by day, week or month, from history.parquet. Empty if the market has none.';
COMMENT ON COLUMN history.store_id IS 'The store, as in store_history.id. Ids that match none of ours stay in the file only.';
COMMENT ON COLUMN history.date IS 'The period''s first day.';
COMMENT ON COLUMN history.category IS 'The line of goods, as the file names it; null where it names none.';
COMMENT ON COLUMN history.sales IS 'Dollars, less refunds.';
COMMENT ON COLUMN history.units IS 'Units sold; null where unknown.';
COMMENT ON COLUMN history.period IS 'day, week or month. It is the same in every row.';
COMMENT ON COLUMN history.days IS 'The period''s length in days.';
