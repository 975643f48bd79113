-- Where our stores' customers live, from customers.csv. Empty if the market has none.
CREATE TABLE customers AS
SELECT store_id, geoid, area, sum(visits ORDER BY line) AS visits, sum(spend ORDER BY line) AS spend
FROM raw_customers JOIN customer_areas USING (geoid)
WHERE store_id IN (SELECT id FROM stores)  -- the history may show that one has closed
GROUP BY store_id, geoid, area
ORDER BY store_id, geoid;

COMMENT ON TABLE customers IS 'Where our stores'' customers live, from customers.csv. Empty if the market has none.';
COMMENT ON COLUMN customers.store_id IS 'The store, as in stores.id.';
COMMENT ON COLUMN customers.geoid IS 'The zone that they live in, as in tracts.';
COMMENT ON COLUMN customers.area IS 'The zone''s area, as in customer_areas. Only an area''s sums were observed.';
COMMENT ON COLUMN customers.visits IS 'Visits, or customers where the file had a row for each; null where unknown.';
COMMENT ON COLUMN customers.spend IS 'Dollars over the period of the file, less refunds; null where unknown.';
