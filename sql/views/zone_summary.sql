-- Each zone's demand, what we take of it, and its primary store.
CREATE VIEW zone_summary AS
WITH spending AS (
    SELECT geoid, sum(demand) AS demand FROM demand GROUP BY geoid
), ours AS (
    SELECT geoid, sum(captured) AS captured, sum(revenue) AS revenue,
           any_value(store_id) FILTER (is_primary) AS primary_store_id
    FROM trade_areas
    GROUP BY geoid
), zones AS (
    SELECT geoid, county, place, lon, lat, pop, households, primary_store_id, in_area,
           coalesce(spending.demand, 0) AS demand,
           coalesce(captured, 0) AS captured,
           coalesce(revenue, 0) AS revenue
    FROM tracts LEFT JOIN spending USING (geoid) LEFT JOIN ours USING (geoid)
)
SELECT
    geoid, county, place, lon, lat, pop, households, demand, captured, revenue,
    greatest(demand - captured, 0) AS uncaptured,
    captured / nullif(demand, 0) AS our_share,
    primary_store_id, in_area
FROM zones;

COMMENT ON VIEW zone_summary IS 'Each zone''s demand, what we take of it, and its primary store.';
COMMENT ON COLUMN zone_summary.geoid IS 'The zone, as in tracts.';
COMMENT ON COLUMN zone_summary.county IS 'Name of the county.';
COMMENT ON COLUMN zone_summary.place IS 'Name of the city or place.';
COMMENT ON COLUMN zone_summary.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN zone_summary.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN zone_summary.pop IS 'Residents.';
COMMENT ON COLUMN zone_summary.households IS 'Households.';
COMMENT ON COLUMN zone_summary.demand IS 'Dollars a year in all categories.';
COMMENT ON COLUMN zone_summary.captured IS 'Dollars a year that we take, before supply caps.';
COMMENT ON COLUMN zone_summary.revenue IS 'Dollars a year that we take after supply caps, in an average week.';
COMMENT ON COLUMN zone_summary.uncaptured IS 'Dollars a year of demand that no store of ours captures.';
COMMENT ON COLUMN zone_summary.our_share IS 'captured / demand, from 0 to 1; null where there is no demand.';
COMMENT ON COLUMN zone_summary.primary_store_id IS 'The store of ours that takes the most from the zone; null if none takes any.';
COMMENT ON COLUMN zone_summary.in_area IS 'False in the buffer around the area.';
