-- Places in the market that are not of our trade. Empty until a live build from Overture.
CREATE TABLE other_places AS
SELECT lon, lat, category FROM raw_other_places ORDER BY ALL;

COMMENT ON TABLE other_places IS 'Places in the market that are not of our trade. Empty until a live build from Overture.';
COMMENT ON COLUMN other_places.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN other_places.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN other_places.category IS 'The top level of its Overture taxonomy, such as food_and_drink; other where it has none.';
