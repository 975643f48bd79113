-- Which zones does each store lead in? With outlines, for --export FILE.geojson.
SELECT store_id, r.name, geoid, a.revenue, geometry
FROM trade_areas a JOIN store_revenue r USING (store_id) JOIN tracts USING (geoid)
WHERE is_primary
ORDER BY store_id, geoid;
