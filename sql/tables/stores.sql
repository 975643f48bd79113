-- Our stores, as stores.csv gives them. store_revenue has their defaults filled in.
CREATE TABLE stores AS
WITH known AS (
    SELECT known_names('format') AS formats, known_names('segment') AS segment_names,
           (SELECT list(id) FROM centers) AS center_ids
)
SELECT
    coalesce(id, 'store-' || row_number() OVER (ORDER BY lon, lat, name)) AS id,
    name,
    coalesce(spelled(type, formats), formats[1]) AS type,
    lon, lat, size,
    list_transform(name_list(segments), lambda typed: spelled(typed, segment_names)) AS segments,
    spelled(dc, center_ids) AS dc
FROM raw_stores, known
ORDER BY id;

COMMENT ON TABLE stores IS 'Our stores, as stores.csv gives them. store_revenue has their defaults filled in.';
COMMENT ON COLUMN stores.id IS 'The store''s id.';
COMMENT ON COLUMN stores.name IS 'The store''s name.';
COMMENT ON COLUMN stores.type IS 'Its format in market.toml.';
COMMENT ON COLUMN stores.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN stores.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN stores.size IS 'Size, where 1 is a usual store. Null means its format''s size.';
COMMENT ON COLUMN stores.segments IS 'Segments that it carries. Empty means those with the most demand in reach.';
COMMENT ON COLUMN stores.dc IS 'The center that supplies it. Null means the nearest.';
