-- Who lives where each store's revenue comes from?
SELECT store_id,
       weighted_avg(median_income, revenue) AS median_income,
       weighted_avg(child_share, revenue) AS child_share,
       weighted_avg(no_vehicle_share, revenue) AS no_vehicle_share
FROM trade_areas JOIN tracts USING (geoid)
WHERE revenue > 0
GROUP BY store_id
ORDER BY store_id;
