-- How far do each store's sales travel, in a straight line?
WITH trips AS (
    SELECT store_id, revenue,
           2 * 6371 * asin(sqrt(
               sin(radians(t.lat - s.lat) / 2) ^ 2
               + cos(radians(t.lat)) * cos(radians(s.lat)) * sin(radians(t.lon - s.lon) / 2) ^ 2
           )) AS km
    FROM trade_areas JOIN tracts t USING (geoid) JOIN stores s ON s.id = store_id
)
SELECT store_id,
       sum(km * revenue) / sum(revenue) AS mean_km,
       coalesce(sum(revenue) FILTER (km <= 2), 0) / sum(revenue) AS within_2_km_share,
       coalesce(sum(revenue) FILTER (km <= 5), 0) / sum(revenue) AS within_5_km_share
FROM trips
WHERE revenue > 0
GROUP BY store_id
ORDER BY store_id;
