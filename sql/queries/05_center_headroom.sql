-- Which centers are closest to their capacity in an average week?
SELECT dc, category, weekly_need, weekly_capacity,
       weekly_capacity - weekly_need AS weekly_headroom,
       weekly_need / nullif(weekly_capacity, 0) AS used_share
FROM center_load
WHERE weekly_need > 0 AND weekly_capacity IS NOT NULL
ORDER BY used_share DESC NULLS FIRST, dc, category;
