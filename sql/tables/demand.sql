-- What each zone spends, by category, under the market's own assumptions.
CREATE TABLE demand AS
SELECT geoid, category, demand
FROM raw_demand
ORDER BY geoid, category;

COMMENT ON TABLE demand IS 'What each zone spends, by category, under the market''s own assumptions.';
COMMENT ON COLUMN demand.geoid IS 'The zone, as in tracts.';
COMMENT ON COLUMN demand.category IS 'The category: one of the trade, or specialty:<segment>.';
COMMENT ON COLUMN demand.demand IS 'Dollars a year. A category with none has no row.';
