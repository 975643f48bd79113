-- Every zone has a point, a distinct id, counts that are not negative and shares within 0-1.
WITH figures AS (
    SELECT file, line, unnest([
        {'name': 'pop', 'value': pop},
        {'name': 'pop_2019', 'value': pop_2019},
        {'name': 'households', 'value': households},
        {'name': 'jobs', 'value': jobs},
        {'name': 'demand', 'value': demand},
        {'name': 'median_income', 'value': median_income},
        {'name': 'land_km2', 'value': land_km2}
    ], recursive := true)
    FROM raw_zones
), fractions AS (
    SELECT file, line, unnest(shares || [
        {'name': 'child_share', 'value': child_share},
        {'name': 'share_25_34', 'value': share_25_34},
        {'name': 'no_vehicle_share', 'value': no_vehicle_share},
        {'name': 'foreign_born_share', 'value': foreign_born_share}
    ], recursive := true)
    FROM raw_zones
)
SELECT file, line, point_problem(lon, lat) AS problem FROM raw_zones WHERE problem IS NOT NULL
UNION ALL
SELECT file, line, format('the id ''{}'' is used twice.', geoid) FROM raw_zones
WHERE geoid IS NOT NULL QUALIFY row_number() OVER (PARTITION BY geoid ORDER BY line) > 1
UNION ALL
SELECT file, line, by_reader('wkt', 'its outline') || ' is not a shape in well-known text.' FROM raw_zones
WHERE wkt IS NOT NULL AND TRY_CAST(wkt AS GEOMETRY) IS NULL
UNION ALL
SELECT file, line, format('{} is {}; it cannot be negative. Leave it blank if unknown.',
                          by_reader(name, replace(name, '_', ' ')), value)
FROM figures WHERE value < 0
UNION ALL
SELECT file, line, format('{} is {}; a share is from 0 to 1, or written with %.',
                          by_reader(name, replace(name, '_', ' ')), value)
FROM fractions WHERE value NOT BETWEEN 0 AND 1
