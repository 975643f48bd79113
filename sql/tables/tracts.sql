-- The zones where demand lives: tracts or the rows of zones.csv, and the buffer around them.
CREATE TABLE tracts AS
SELECT
    geoid, county, place, land_km2, lon, lat, pop, households, median_income,
    child_share, no_vehicle_share, foreign_born_share, pop_2019, pop_2019_basis, demand,
    coalesce(ST_GeomFromWKB(drawn_wkb), wkt::GEOMETRY) AS geometry,
    share_25_34, jobs, in_area, drawn_wkb IS NOT NULL AS outline_drawn, land_estimated
FROM raw_tracts
ORDER BY geoid;

COMMENT ON TABLE tracts IS 'The zones where demand lives: tracts or the rows of zones.csv, and the buffer around them.';
COMMENT ON COLUMN tracts.geoid IS 'The zone''s id; for a tract, its 11-digit Census GEOID.';
COMMENT ON COLUMN tracts.county IS 'Name of the county.';
COMMENT ON COLUMN tracts.place IS 'The city or place that covers most of the zone. Where the file gives none it is estimated, as in Near Avoca.';
COMMENT ON COLUMN tracts.land_km2 IS 'Land area in square kilometres.';
COMMENT ON COLUMN tracts.lon IS 'Longitude of the point that trips start from.';
COMMENT ON COLUMN tracts.lat IS 'Latitude of the point that trips start from.';
COMMENT ON COLUMN tracts.pop IS 'Residents.';
COMMENT ON COLUMN tracts.households IS 'Households.';
COMMENT ON COLUMN tracts.median_income IS 'Median household income in dollars a year; null where unknown.';
COMMENT ON COLUMN tracts.child_share IS 'Share of residents under 18, from 0 to 1.';
COMMENT ON COLUMN tracts.no_vehicle_share IS 'Share of households with no vehicle, from 0 to 1.';
COMMENT ON COLUMN tracts.foreign_born_share IS 'Share of residents born abroad, from 0 to 1.';
COMMENT ON COLUMN tracts.pop_2019 IS 'Residents in 2019, on the current boundaries.';
COMMENT ON COLUMN tracts.pop_2019_basis IS 'direct if the tract did not change in 2020, else apportioned by area.';
COMMENT ON COLUMN tracts.demand IS 'Dollars a year, where zones.csv states them. See the table demand for all zones.';
COMMENT ON COLUMN tracts.geometry IS 'Outline in longitude and latitude. See outline_drawn.';
COMMENT ON COLUMN tracts.share_25_34 IS 'Share of residents aged 25 to 34, from 0 to 1.';
COMMENT ON COLUMN tracts.jobs IS 'Jobs at employers in the zone, a measure of its daytime population; null where unknown.';
COMMENT ON COLUMN tracts.in_area IS 'True where we may open. False in the buffer, whose people are within reach of the area.';
COMMENT ON COLUMN tracts.outline_drawn IS 'True where the zone came as a point, and its outline is an estimate: the land nearest to that point.';
COMMENT ON COLUMN tracts.land_estimated IS 'True where no land area was given, and land_km2 is estimated from the outline.';
