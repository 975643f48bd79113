-- Each segment's share of each zone's residents. An unknown share has no row.
CREATE TABLE segments AS
SELECT geoid, s.name AS segment, s.value AS share
FROM (SELECT geoid, unnest(shares) AS s FROM raw_zones)
WHERE share IS NOT NULL
ORDER BY geoid, segment;

COMMENT ON TABLE segments IS 'Each segment''s share of each zone''s residents. An unknown share has no row.';
COMMENT ON COLUMN segments.geoid IS 'The zone, as in tracts.';
COMMENT ON COLUMN segments.segment IS 'The segment''s id in market.toml.';
COMMENT ON COLUMN segments.share IS 'Share of the zone''s residents, from 0 to 1.';
