-- What each of our stores sells at baseline.
CREATE TABLE store_revenue AS
SELECT
    id AS store_id, name, type, size, segments, dc, captured, revenue,
    actual_sales, predicted_sales, pull_factor
FROM raw_store_revenue
ORDER BY store_id;

COMMENT ON TABLE store_revenue IS 'What each of our stores sells at baseline.';
COMMENT ON COLUMN store_revenue.store_id IS 'The store, as in stores.id.';
COMMENT ON COLUMN store_revenue.name IS 'The store''s name.';
COMMENT ON COLUMN store_revenue.type IS 'Its format in market.toml.';
COMMENT ON COLUMN store_revenue.size IS 'Size, where 1 is a usual store.';
COMMENT ON COLUMN store_revenue.segments IS 'Segments that it carries.';
COMMENT ON COLUMN store_revenue.dc IS 'The center that supplies it; null in a market with no centers.';
COMMENT ON COLUMN store_revenue.captured IS 'Dollars a year before supply caps.';
COMMENT ON COLUMN store_revenue.revenue IS 'Dollars a year after supply caps, in an average week.';
COMMENT ON COLUMN store_revenue.actual_sales IS 'What it really sold, where a full year is known. With a saved fit, revenue equals it.';
COMMENT ON COLUMN store_revenue.predicted_sales IS 'Its blind prediction, from a fit that never saw its sales; null without a fit.';
COMMENT ON COLUMN store_revenue.pull_factor IS 'The factor on its pull that gives it its actual_sales; null without a fit.';
