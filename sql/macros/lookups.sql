-- Helpers for reading names as people type them. They last only as long as the build.

-- As in candy_engine/wording.py: a term as it is typed, or as it is said on a page.
CREATE TEMP MACRO by_reader(typed, on_page) AS if(getvariable('is_plain'), on_page, typed);

CREATE TEMP MACRO same_name(a, b) AS
    replace(lower(a), 'specialty:', '') = replace(lower(b), 'specialty:', '');

-- 'a+b', 'a, b' or 'a; b' as a list.
CREATE TEMP MACRO name_list(text) AS
    list_filter(regexp_split_to_array(coalesce(text, ''), '\s*[+,;|]\s*'), lambda part: part <> '');

CREATE TEMP MACRO known_names(of_kind) AS (
    SELECT coalesce(list(s.name ORDER BY s.position), []) FROM raw_settings s WHERE s.kind = of_kind
);

-- The spelling that market.toml uses, or null for a name that it does not have.
CREATE TEMP MACRO spelled(typed, names) AS
    list_filter(names, lambda known: same_name(known, typed))[1];

CREATE TEMP MACRO not_known(what, typed, names) AS
    format('unknown {} ''{}''. Known: {}.', what, typed,
           coalesce(nullif(array_to_string(names, ', '), ''), 'none'));

CREATE TEMP MACRO point_problem(lon, lat) AS CASE
    WHEN lon IS NULL OR lat IS NULL THEN by_reader('lon and lat', 'longitude and latitude') || ' are both needed.'
    WHEN abs(lat) > 90 AND abs(lon) <= 90
        THEN format('{} is {}; are longitude and latitude swapped?', by_reader('lat', 'latitude'), lat)
    WHEN abs(lat) > 90 OR abs(lon) > 180
        THEN format(by_reader('lon {}, lat {}', 'longitude {}, latitude {}') || ' is not in degrees.', lon, lat)
END;
