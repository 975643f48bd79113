-- Each category's demand, what we take of it, and what supply caps cost.
CREATE VIEW category_summary AS
WITH spending AS (
    SELECT category, count(*) FILTER (in_area) AS zones,
           coalesce(sum(d.demand) FILTER (in_area), 0) AS in_the_area
    FROM demand d JOIN tracts USING (geoid)
    GROUP BY category
), ours AS (
    SELECT category, sum(captured) AS taken, sum(revenue) AS sold,
           sum(captured) FILTER (NOT in_area) AS inflow
    FROM flows JOIN tracts USING (geoid)
    GROUP BY category
)
SELECT
    category, zones, in_the_area + coalesce(inflow, 0) AS demand,
    coalesce(taken, 0) AS captured, coalesce(sold, 0) AS revenue,
    captured - revenue AS lost_to_caps,
    greatest(demand - captured, 0) AS uncaptured,
    captured / nullif(demand, 0) AS our_share
FROM spending LEFT JOIN ours USING (category);

COMMENT ON VIEW category_summary IS 'Each category''s demand, what we take of it, and what supply caps cost.';
COMMENT ON COLUMN category_summary.category IS 'The category: one of the trade, or specialty:<segment>.';
COMMENT ON COLUMN category_summary.zones IS 'How many zones of the area have demand for it.';
COMMENT ON COLUMN category_summary.demand IS 'Dollars a year in the area, with what we take from the buffer around it.';
COMMENT ON COLUMN category_summary.captured IS 'Dollars a year that we take, before supply caps.';
COMMENT ON COLUMN category_summary.revenue IS 'Dollars a year that we take after supply caps, in an average week.';
COMMENT ON COLUMN category_summary.lost_to_caps IS 'captured - revenue.';
COMMENT ON COLUMN category_summary.uncaptured IS 'Dollars a year of demand that no store of ours captures.';
COMMENT ON COLUMN category_summary.our_share IS 'captured / demand, from 0 to 1; null where there is no demand.';
