-- Other shops that draw on the same demand.
CREATE TABLE competitors AS
SELECT
    id, name, kind, lon, lat, size,
    list_transform(name_list(carries), lambda typed: spelled(typed, categories)) AS carries,
    chain, beyond_edge, brand, sales, rough_location
FROM raw_competitors, (SELECT known_names('category') AS categories)
WHERE dropped IS NULL
ORDER BY id, lon, lat;

COMMENT ON TABLE competitors IS 'Other shops that draw on the same demand.';
COMMENT ON COLUMN competitors.id IS 'The shop''s id in its source.';
COMMENT ON COLUMN competitors.name IS 'The shop''s name.';
COMMENT ON COLUMN competitors.kind IS 'How its source classes it.';
COMMENT ON COLUMN competitors.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN competitors.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN competitors.size IS 'Size, where 1 is a usual store. Null means competitor_size in market.toml.';
COMMENT ON COLUMN competitors.carries IS 'Categories that it sells. Empty means the main category.';
COMMENT ON COLUMN competitors.chain IS 'True for a chain''s shop, false for an independent, null where unknown.';
COMMENT ON COLUMN competitors.beyond_edge IS 'True where a live build loaded it from outside the zones, on which it still draws.';
COMMENT ON COLUMN competitors.brand IS 'Its brand as stated, or else the leading words that its name shares with other shops. Null for an independent.';
COMMENT ON COLUMN competitors.sales IS 'Its sales in dollars a year, where the file states them.';
COMMENT ON COLUMN competitors.rough_location IS 'The ZIP code or town at whose middle it was placed; null where its point is its own.';
