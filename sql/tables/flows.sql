-- Dollars from each zone to each of our stores at baseline.
CREATE TABLE flows AS
SELECT geoid, store_id, category, captured, revenue
FROM raw_flows
ORDER BY geoid, store_id, category;

COMMENT ON TABLE flows IS 'Dollars from each zone to each of our stores at baseline.';
COMMENT ON COLUMN flows.geoid IS 'The zone, as in tracts.';
COMMENT ON COLUMN flows.store_id IS 'The store, as in stores.id.';
COMMENT ON COLUMN flows.category IS 'The category: one of the trade, or specialty:<segment>.';
COMMENT ON COLUMN flows.captured IS 'Dollars a year before supply caps.';
COMMENT ON COLUMN flows.revenue IS 'Dollars a year after supply caps, in an average week.';
