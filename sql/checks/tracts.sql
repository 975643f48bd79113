-- Every census tract has people or households. One with no outline is drawn.
SELECT file, line, format(
    'the ACS gives tract {} neither population nor households. To build without it, list it'
    || by_reader(' under sources.skip_tracts in market.toml.', ' among the tracts to skip in the settings.'),
    geoid) AS problem
FROM raw_zones
WHERE starts_with(file, 'snapshot/') AND regexp_full_match(geoid, '\d{11}')
    AND coalesce(pop, households) IS NULL
