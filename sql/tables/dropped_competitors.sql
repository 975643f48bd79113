-- Shops that cleaning or corrections.csv left out of competitors, each with the reason.
CREATE TABLE dropped_competitors AS
SELECT id, name, kind, lon, lat, confidence, dropped AS reason, detail
FROM raw_competitors
WHERE dropped IS NOT NULL
ORDER BY id, lon, lat;

COMMENT ON TABLE dropped_competitors IS 'Shops that cleaning or corrections.csv left out of competitors, each with the reason.';
COMMENT ON COLUMN dropped_competitors.id IS 'The shop''s id in its source.';
COMMENT ON COLUMN dropped_competitors.name IS 'The shop''s name.';
COMMENT ON COLUMN dropped_competitors.kind IS 'How its source classes it.';
COMMENT ON COLUMN dropped_competitors.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN dropped_competitors.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN dropped_competitors.confidence IS 'How sure Overture is that it exists, from 0 to 1.';
COMMENT ON COLUMN dropped_competitors.reason IS 'closed, low_confidence, excluded_category, no_name, excluded_name, duplicate, own_store or correction.';
COMMENT ON COLUMN dropped_competitors.detail IS 'The category or word that excluded it, the id of the shop or of our store that it repeats, or the line of corrections.csv.';
