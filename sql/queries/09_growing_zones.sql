-- Which zones have grown the most since 2019, among those where we take under a tenth?
SELECT geoid, t.place, t.pop, t.pop - pop_2019 AS pop_change, uncaptured, our_share
FROM tracts t JOIN zone_summary USING (geoid)
-- A redrawn tract's 2019 count is only an estimate by area.
WHERE pop_2019_basis = 'direct' AND t.pop > pop_2019 AND our_share < 0.1
ORDER BY pop_change DESC, geoid
LIMIT 15;
