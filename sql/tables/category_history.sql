-- The whole chain's sales by category and week. Empty if the history has no categories.
CREATE TABLE category_history AS
SELECT category, week, sum(sales) AS sales
FROM raw_category_history
GROUP BY ALL
ORDER BY category, week;

COMMENT ON TABLE category_history IS 'The whole chain''s sales by category and week. Empty if the history has no categories.';
COMMENT ON COLUMN category_history.category IS 'As in history.category, or Uncategorized.';
COMMENT ON COLUMN category_history.week IS 'The week''s first day.';
COMMENT ON COLUMN category_history.sales IS 'Dollars, less refunds.';
