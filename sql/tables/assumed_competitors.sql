-- Shops like the listed competitors, assumed where the list stops short of the demand.
CREATE TABLE assumed_competitors AS
SELECT lon, lat, shops FROM raw_assumed_competitors ORDER BY lon, lat;

COMMENT ON TABLE assumed_competitors IS 'Shops like the listed competitors, assumed where the list stops short of the demand.';
COMMENT ON COLUMN assumed_competitors.lon IS 'Longitude of the center of their households.';
COMMENT ON COLUMN assumed_competitors.lat IS 'Latitude of the center of their households.';
COMMENT ON COLUMN assumed_competitors.shops IS 'How many shops the row stands for, which may be a fraction.';
