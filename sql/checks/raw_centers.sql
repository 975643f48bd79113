-- Every center has a point, a distinct id, and no negative capacity.
SELECT file, line, point_problem(lon, lat) AS problem FROM raw_centers WHERE problem IS NOT NULL
UNION ALL
SELECT file, line, 'a center needs an id.' FROM raw_centers WHERE id IS NULL
UNION ALL
SELECT file, line, format('the id ''{}'' is used twice.', id) FROM raw_centers
WHERE id IS NOT NULL QUALIFY row_number() OVER (PARTITION BY lower(id) ORDER BY line) > 1
UNION ALL
SELECT file, line, format('the capacity for {} is {}; it cannot be negative.', c.name, c.value)
FROM (SELECT file, line, unnest(capacities) AS c FROM raw_centers) WHERE c.value < 0
