-- Where are each segment's three largest pockets of demand that we miss?
WITH ours AS (
    SELECT geoid, category, sum(captured) AS captured FROM flows GROUP BY geoid, category
)
SELECT s.segment, d.geoid, t.place, s.share AS segment_share,
       d.demand - coalesce(ours.captured, 0) AS uncaptured
FROM demand d
JOIN segments s ON s.geoid = d.geoid AND d.category = 'specialty:' || s.segment
JOIN tracts t ON t.geoid = d.geoid
LEFT JOIN ours ON ours.geoid = d.geoid AND ours.category = d.category
QUALIFY row_number() OVER (PARTITION BY s.segment ORDER BY uncaptured DESC, d.geoid) <= 3
ORDER BY s.segment, uncaptured DESC;
