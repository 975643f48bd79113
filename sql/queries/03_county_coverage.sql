-- How many of each county's residents live in a zone that buys from us?
SELECT
    county,
    sum(pop) AS residents,
    coalesce(sum(pop) FILTER (captured > 0), 0) AS residents_served,
    residents_served / nullif(residents, 0) AS served_share
FROM zone_summary
WHERE in_area
GROUP BY county
ORDER BY served_share DESC, county;
