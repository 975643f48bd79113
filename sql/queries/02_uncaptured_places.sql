-- Which places have the most demand that we do not capture?
SELECT place, zones, pop, demand, uncaptured, our_share
FROM place_summary
WHERE in_area
ORDER BY uncaptured DESC, place
LIMIT 15;
