-- Every store has a point, a distinct id, a size above 0, and a known type, segments and center.
WITH known AS (
    SELECT known_names('format') AS formats, known_names('segment') AS segment_names,
           (SELECT coalesce(list(id ORDER BY id), []) FROM centers) AS center_ids
)
SELECT file, line, point_problem(lon, lat) AS problem FROM raw_stores WHERE problem IS NOT NULL
UNION ALL
SELECT file, line, format('the id ''{}'' is used twice.', id) FROM raw_stores
WHERE id IS NOT NULL QUALIFY row_number() OVER (PARTITION BY id ORDER BY line) > 1
UNION ALL
SELECT file, line, format('size is {}; it must be above 0.', size) FROM raw_stores WHERE size <= 0
UNION ALL
SELECT file, line, not_known('store type', type, formats) FROM raw_stores, known
WHERE type IS NOT NULL AND spelled(type, formats) IS NULL
UNION ALL
SELECT file, line, not_known('center', dc, center_ids) FROM raw_stores, known
WHERE dc IS NOT NULL AND spelled(dc, center_ids) IS NULL
UNION ALL
SELECT file, line, not_known('segment', segment, segment_names)
FROM (SELECT file, line, unnest(name_list(segments)) AS segment FROM raw_stores), known
WHERE spelled(segment, segment_names) IS NULL
