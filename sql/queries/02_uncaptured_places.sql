-- Which places have the most demand that we do not capture?
SELECT place, zones, pop, demand, uncaptured, our_share
FROM place_summary
ORDER BY uncaptured DESC, place
LIMIT 15;
