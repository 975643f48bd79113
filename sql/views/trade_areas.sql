-- Which stores each zone buys from, over all categories.
CREATE VIEW trade_areas AS
WITH trips AS (
    SELECT geoid, store_id, sum(captured) AS captured, sum(revenue) AS revenue
    FROM flows
    GROUP BY geoid, store_id
)
SELECT
    geoid, store_id, captured, revenue,
    row_number() OVER (PARTITION BY geoid ORDER BY captured DESC, store_id) = 1 AS is_primary
FROM trips;

COMMENT ON VIEW trade_areas IS 'Which stores each zone buys from, over all categories.';
COMMENT ON COLUMN trade_areas.geoid IS 'The zone, as in tracts.';
COMMENT ON COLUMN trade_areas.store_id IS 'The store, as in stores.id.';
COMMENT ON COLUMN trade_areas.captured IS 'Dollars a year that we take, before supply caps.';
COMMENT ON COLUMN trade_areas.revenue IS 'Dollars a year that we take after supply caps, in an average week.';
COMMENT ON COLUMN trade_areas.is_primary IS 'Whether this is the store of ours that takes the most from the zone.';
