-- Every competitor has a point, a size above 0, and known categories.
WITH known AS (SELECT known_names('category') AS categories)
SELECT file, line, point_problem(lon, lat) AS problem FROM raw_competitors WHERE problem IS NOT NULL
UNION ALL
SELECT file, line, format('size is {}; it must be above 0.', size) FROM raw_competitors
WHERE size <= 0
UNION ALL
SELECT file, line, not_known('category', category, categories)
FROM (SELECT file, line, unnest(name_list(carries)) AS category FROM raw_competitors), known
WHERE spelled(category, categories) IS NULL
