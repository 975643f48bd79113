-- Distribution centers.
CREATE TABLE centers AS
SELECT id, coalesce(name, id) AS name, lon, lat, rough_location
FROM raw_centers
ORDER BY id;

COMMENT ON TABLE centers IS 'Distribution centers.';
COMMENT ON COLUMN centers.id IS 'The center''s id; other tables call it dc.';
COMMENT ON COLUMN centers.name IS 'The center''s name.';
COMMENT ON COLUMN centers.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN centers.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN centers.rough_location IS 'The ZIP code or town at whose middle it was placed; null where its point is its own.';
