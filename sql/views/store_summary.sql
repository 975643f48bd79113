-- Each store's sales, and the zones where it is our primary store.
CREATE VIEW store_summary AS
WITH areas AS (
    SELECT store_id, count(*) AS served, count(*) FILTER (is_primary) AS led,
           sum(pop) FILTER (is_primary) AS residents
    FROM trade_areas JOIN tracts USING (geoid)
    GROUP BY store_id
)
SELECT
    r.store_id, r.name, r.type, r.dc, s.lon, s.lat, captured, revenue,
    captured - revenue AS lost_to_caps,
    coalesce(served, 0) AS zones,
    coalesce(led, 0) AS primary_zones,
    CASE WHEN primary_zones = 0 THEN 0 ELSE residents END AS primary_pop,
    actual_sales, predicted_sales,
    actual_sales / nullif(predicted_sales, 0) - 1 AS performance_gap
FROM store_revenue r JOIN stores s ON s.id = r.store_id LEFT JOIN areas USING (store_id);

COMMENT ON VIEW store_summary IS 'Each store''s sales, and the zones where it is our primary store.';
COMMENT ON COLUMN store_summary.store_id IS 'The store, as in stores.id.';
COMMENT ON COLUMN store_summary.name IS 'The store''s name.';
COMMENT ON COLUMN store_summary.type IS 'Its format in market.toml.';
COMMENT ON COLUMN store_summary.dc IS 'The center that supplies it; null in a market with no centers.';
COMMENT ON COLUMN store_summary.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN store_summary.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN store_summary.captured IS 'Dollars a year that we take, before supply caps.';
COMMENT ON COLUMN store_summary.revenue IS 'Dollars a year that we take after supply caps, in an average week.';
COMMENT ON COLUMN store_summary.lost_to_caps IS 'captured - revenue.';
COMMENT ON COLUMN store_summary.zones IS 'How many zones buy from it.';
COMMENT ON COLUMN store_summary.primary_zones IS 'How many zones spend more with it than with any other store of ours.';
COMMENT ON COLUMN store_summary.primary_pop IS 'Residents of those zones.';
COMMENT ON COLUMN store_summary.actual_sales IS 'What it really sold, where a full year is known.';
COMMENT ON COLUMN store_summary.predicted_sales IS 'What the saved fit predicts without any store''s own sales factor; null without a fit.';
COMMENT ON COLUMN store_summary.performance_gap IS 'actual_sales / predicted_sales - 1. Above 0, it sells more than predicted.';
