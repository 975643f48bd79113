-- The H3 cells that overlap the market, with their people and shops. Screening ranks these.
CREATE TABLE hexes (
    h3 VARCHAR, lon DOUBLE, lat DOUBLE, geoid VARCHAR, place VARCHAR, county VARCHAR,
    allocated_by VARCHAR, frac_in_area DOUBLE, land_km2 DOUBLE,
    pop DOUBLE, pop_density_km2 DOUBLE, households DOUBLE, demand DOUBLE, med_hh_income DOUBLE,
    share_25_34 DOUBLE, child_share DOUBLE, foreign_born_share DOUBLE, no_vehicle_share DOUBLE,
    jobs DOUBLE, n_places INTEGER, n_shops INTEGER, n_indep INTEGER, n_chain INTEGER,
    n_stores INTEGER, n_shops_ring1 INTEGER, dist_nearest_shop_km DOUBLE, geometry GEOMETRY
);
-- By name, as a snapshot's cells may lack some of the columns.
INSERT INTO hexes BY NAME
SELECT * EXCLUDE (wkb), ST_GeomFromWKB(wkb) AS geometry FROM raw_hexes ORDER BY h3;

COMMENT ON TABLE hexes IS 'The H3 cells that overlap the market, with their people and shops. Screening ranks these.';
COMMENT ON COLUMN hexes.h3 IS 'The cell''s H3 id.';
COMMENT ON COLUMN hexes.lon IS 'Longitude of its centre.';
COMMENT ON COLUMN hexes.lat IS 'Latitude of its centre.';
COMMENT ON COLUMN hexes.geoid IS 'The zone that gives it the most people, as in tracts.';
COMMENT ON COLUMN hexes.place IS 'That zone''s place.';
COMMENT ON COLUMN hexes.county IS 'That zone''s county.';
COMMENT ON COLUMN hexes.allocated_by IS 'How zones'' people reached it, the roughest way if several: blocks, area, or point (by an outline drawn around it). Or snapshot, if it came ready-made.';
COMMENT ON COLUMN hexes.frac_in_area IS 'Share of the cell inside the market, from 0 to 1; null where zones are only points.';
COMMENT ON COLUMN hexes.land_km2 IS 'Land inside the market, in square kilometres.';
COMMENT ON COLUMN hexes.pop IS 'Residents.';
COMMENT ON COLUMN hexes.pop_density_km2 IS 'Residents per square kilometre of land.';
COMMENT ON COLUMN hexes.households IS 'Households.';
COMMENT ON COLUMN hexes.demand IS 'Dollars a year in all categories, as in the table demand.';
COMMENT ON COLUMN hexes.med_hh_income IS 'Mean of its zones'' median household incomes, weighted by residents, in dollars a year. It is not itself a median.';
COMMENT ON COLUMN hexes.share_25_34 IS 'Share of residents aged 25 to 34, from 0 to 1.';
COMMENT ON COLUMN hexes.child_share IS 'Share of residents under 18, from 0 to 1.';
COMMENT ON COLUMN hexes.foreign_born_share IS 'Share of residents born abroad, from 0 to 1.';
COMMENT ON COLUMN hexes.no_vehicle_share IS 'Share of households with no vehicle, from 0 to 1.';
COMMENT ON COLUMN hexes.jobs IS 'Jobs, by workplace.';
COMMENT ON COLUMN hexes.n_places IS 'Rows of other_places in it; null if that table is empty.';
COMMENT ON COLUMN hexes.n_shops IS 'Competitors in it, of the kinds that screening counts.';
COMMENT ON COLUMN hexes.n_indep IS 'Those of its shops that are not known to belong to a chain.';
COMMENT ON COLUMN hexes.n_chain IS 'Those of its shops that belong to a chain.';
COMMENT ON COLUMN hexes.n_stores IS 'Our own stores in it, which n_shops leaves out.';
COMMENT ON COLUMN hexes.n_shops_ring1 IS 'Shops in it and in its neighbours in this table.';
COMMENT ON COLUMN hexes.dist_nearest_shop_km IS 'From its centre to the nearest shop. No score uses it.';
COMMENT ON COLUMN hexes.geometry IS 'Outline in longitude and latitude.';
