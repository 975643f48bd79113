-- The raw zones, each with an id. Made-up ids follow position, so row order changes nothing.
CREATE TEMP MACRO identified_zones() AS TABLE
    SELECT * REPLACE (coalesce(geoid, 'zone-' || row_number() OVER (ORDER BY lon, lat, line)) AS geoid)
    FROM raw_zones;
