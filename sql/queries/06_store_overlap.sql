-- Which of our stores sell the same category to the same zones?
WITH shared AS (
    SELECT a.geoid, a.category, a.store_id, b.store_id AS other_store_id, a.revenue
    FROM flows a JOIN flows b USING (geoid, category)
    WHERE a.store_id <> b.store_id
)
SELECT store_id, other_store_id, count(DISTINCT geoid) AS zones,
       sum(shared.revenue) AS shared_revenue,
       shared_revenue / nullif(any_value(r.revenue), 0) AS revenue_share
FROM shared JOIN store_revenue r USING (store_id)
GROUP BY store_id, other_store_id
ORDER BY shared_revenue DESC, store_id, other_store_id;
