-- The national tracts in and around the market, on which a missing part of a reach is measured.
CREATE TABLE nearby_tracts AS
SELECT geoid, lon, lat, households, loaded, searched FROM raw_nearby_tracts ORDER BY geoid;

COMMENT ON TABLE nearby_tracts IS 'The national tracts in and around the market, on which a missing part of a reach is measured.';
COMMENT ON COLUMN nearby_tracts.geoid IS 'The tract''s 11-digit Census GEOID.';
COMMENT ON COLUMN nearby_tracts.lon IS 'Longitude of its center of population.';
COMMENT ON COLUMN nearby_tracts.lat IS 'Latitude of its center of population.';
COMMENT ON COLUMN nearby_tracts.households IS 'Households.';
COMMENT ON COLUMN nearby_tracts.loaded IS 'Whether the market''s zones hold its people.';
COMMENT ON COLUMN nearby_tracts.searched IS 'Whether a live build looked for competitors there, so that none are assumed.';
