-- Every zone, with the area in which its customers were counted. Empty if the market has none.
CREATE TABLE customer_areas AS
SELECT geoid, area FROM raw_customer_areas ORDER BY geoid;

COMMENT ON TABLE customer_areas IS 'Every zone, with the area in which its customers were counted. Empty if the market has none.';
COMMENT ON COLUMN customer_areas.geoid IS 'The zone, as in tracts.';
COMMENT ON COLUMN customer_areas.area IS 'The geoid itself; or a label that the zones of a larger tract, or of a group of ZIP codes, share.';
