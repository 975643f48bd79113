-- The 2020 census blocks of the market's tracts. Empty until a live build.
CREATE TABLE blocks AS
SELECT block, geoid, lon, lat, pop, land_km2, jobs
FROM raw_blocks
WHERE geoid IN (SELECT geoid FROM tracts)
ORDER BY block;

COMMENT ON TABLE blocks IS 'The 2020 census blocks of the market''s tracts. Empty until a live build.';
COMMENT ON COLUMN blocks.block IS 'The block''s 15-digit GEOID of 2020.';
COMMENT ON COLUMN blocks.geoid IS 'The tract that holds it, as in tracts.';
COMMENT ON COLUMN blocks.lon IS 'Longitude of its internal point.';
COMMENT ON COLUMN blocks.lat IS 'Latitude of its internal point.';
COMMENT ON COLUMN blocks.pop IS 'Residents at the 2020 census.';
COMMENT ON COLUMN blocks.land_km2 IS 'Land area in square kilometres.';
COMMENT ON COLUMN blocks.jobs IS 'Jobs at employers there (LODES); null where the state has no figures.';
