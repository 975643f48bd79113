-- Protected circles and areas, from territories.csv. Empty if the market has none.
CREATE TABLE territories AS
SELECT owner, name, store_id, lon, lat, radius_km, wkt::GEOMETRY AS geometry
FROM raw_territories
ORDER BY line;

COMMENT ON TABLE territories IS 'Protected circles and areas, from territories.csv. Empty if the market has none.';
COMMENT ON COLUMN territories.owner IS 'Who alone may open a store in it.';
COMMENT ON COLUMN territories.name IS 'What the file calls it; null if nothing.';
COMMENT ON COLUMN territories.store_id IS 'A store that its row names as the owner''s, as in stores.id.';
COMMENT ON COLUMN territories.lon IS 'Longitude of a circle''s middle, in degrees.';
COMMENT ON COLUMN territories.lat IS 'Latitude of a circle''s middle, in degrees.';
COMMENT ON COLUMN territories.radius_km IS 'A circle''s radius, in a straight line. Null for an area.';
COMMENT ON COLUMN territories.geometry IS 'An area''s outline in WGS 84. Null for a circle.';
