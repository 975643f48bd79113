-- Points along the border of the loaded zones, past which no demand is counted.
CREATE TABLE market_edge AS
SELECT lon, lat FROM raw_edge ORDER BY ALL;

COMMENT ON TABLE market_edge IS 'Points along the border of the loaded zones, past which no demand is counted.';
COMMENT ON COLUMN market_edge.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN market_edge.lat IS 'Latitude in degrees.';
