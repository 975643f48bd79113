-- Which stores sell the most, and what part of the chain is each?
SELECT store_id, name, type, revenue, revenue / nullif(sum(revenue) OVER (), 0) AS chain_share
FROM store_revenue
ORDER BY revenue DESC, store_id;
