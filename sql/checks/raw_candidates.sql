-- Every candidate has a point, a distinct id, sound figures, and a known type, segments and center.
FROM site_problems('raw_candidates')
UNION ALL
SELECT file, line, 'cost is 0; leave it blank for the cost of the format.' FROM raw_candidates
WHERE cost = 0
