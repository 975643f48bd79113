-- Stores and candidates have the same columns, and so the same rules.

CREATE TEMP MACRO site_names() AS TABLE
    SELECT known_names('format') AS formats, known_names('segment') AS segment_names,
           (SELECT coalesce(list(id ORDER BY id), []) FROM centers) AS center_ids;

CREATE TEMP MACRO sites_of(raw) AS TABLE
    SELECT
        id, name,
        coalesce(spelled(type, formats), formats[1]) AS type,
        lon, lat, size,
        list_transform(name_list(segments), lambda typed: spelled(typed, segment_names)) AS segments,
        spelled(dc, center_ids) AS dc,
        sales, opened, months, cost, rent, floor_area, address, sales_until,
        map_from_entries(attributes) AS attributes, rough_location
    FROM query_table(raw), site_names();

CREATE TEMP MACRO site_problems(raw) AS TABLE
    WITH sites AS (FROM query_table(raw), site_names()),
    figures AS (
        SELECT file, line, unnest([
            {'figure': 'sales', 'value': sales},
            {'figure': 'months', 'value': months},
            {'figure': 'cost', 'value': cost},
            {'figure': 'rent', 'value': rent}
        ], recursive := true)
        FROM sites
    )
    SELECT file, line, point_problem(lon, lat) AS problem FROM sites WHERE problem IS NOT NULL
    UNION ALL
    SELECT file, line, format('the id ''{}'' is used twice.', id) FROM sites
    WHERE id IS NOT NULL QUALIFY row_number() OVER (PARTITION BY id ORDER BY line) > 1
    UNION ALL
    SELECT file, line, format('size is {}; it must be above 0.', size) FROM sites WHERE size <= 0
    UNION ALL
    SELECT file, line, format('{} is {}; it cannot be negative.', figure, value) FROM figures
    WHERE value < 0
    UNION ALL
    SELECT file, line, not_known('store type', type, formats) FROM sites
    WHERE type IS NOT NULL AND spelled(type, formats) IS NULL
    UNION ALL
    SELECT file, line, not_known('center', dc, center_ids) FROM sites
    WHERE dc IS NOT NULL AND spelled(dc, center_ids) IS NULL
    UNION ALL
    SELECT file, line, not_known('segment', segment, segment_names)
    FROM (SELECT file, line, segment_names, unnest(name_list(segments)) AS segment FROM sites)
    WHERE spelled(segment, segment_names) IS NULL;
