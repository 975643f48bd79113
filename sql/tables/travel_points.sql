-- The points that travel_times has trips to, and how far it is complete for each.
CREATE TABLE travel_points AS
SELECT kind, id, name, lon, lat, source, reach_km, off_road_km
FROM raw_travel_points
ORDER BY kind, id;

COMMENT ON TABLE travel_points IS 'The points that travel_times has trips to, and how far it is complete for each.';
COMMENT ON COLUMN travel_points.kind IS 'zone, store, competitor or candidate.';
COMMENT ON COLUMN travel_points.id IS 'Its id in the table of that kind.';
COMMENT ON COLUMN travel_points.name IS 'The outlet''s name.';
COMMENT ON COLUMN travel_points.lon IS 'Longitude.';
COMMENT ON COLUMN travel_points.lat IS 'Latitude.';
COMMENT ON COLUMN travel_points.source IS 'Where the trips come from: matrix, osrm or pbf.';
COMMENT ON COLUMN travel_points.reach_km IS 'Every trip up to this long is listed.';
COMMENT ON COLUMN travel_points.off_road_km IS 'Distance to the nearest road, by the router; 0 for a matrix.';
