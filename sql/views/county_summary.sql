-- Each county's demand, and what we take of it.
CREATE VIEW county_summary AS
SELECT
    county, count(*) AS zones, sum(pop) AS pop, sum(households) AS households,
    sum(z.demand) AS demand, sum(z.captured) AS captured, sum(revenue) AS revenue,
    sum(uncaptured) AS uncaptured, sum(z.captured) / nullif(sum(z.demand), 0) AS our_share,
    in_area
FROM zone_summary z
GROUP BY county, in_area
HAVING in_area OR sum(z.captured) > 0;

COMMENT ON VIEW county_summary IS 'Each county''s demand, and what we take of it.';
COMMENT ON COLUMN county_summary.county IS 'Name of the county; null for the zones that have none.';
COMMENT ON COLUMN county_summary.zones IS 'How many zones.';
COMMENT ON COLUMN county_summary.pop IS 'Residents.';
COMMENT ON COLUMN county_summary.households IS 'Households.';
COMMENT ON COLUMN county_summary.demand IS 'Dollars a year in all categories.';
COMMENT ON COLUMN county_summary.captured IS 'Dollars a year that we take, before supply caps.';
COMMENT ON COLUMN county_summary.revenue IS 'Dollars a year that we take after supply caps, in an average week.';
COMMENT ON COLUMN county_summary.uncaptured IS 'Dollars a year of demand that no store of ours captures.';
COMMENT ON COLUMN county_summary.our_share IS 'captured / demand, from 0 to 1; null where there is no demand.';
COMMENT ON COLUMN county_summary.in_area IS 'False for a part in the buffer, which is listed only if it buys from us.';
