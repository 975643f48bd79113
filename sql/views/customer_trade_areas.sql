-- Each area's share of a store's customers, beside its share of the store's modelled sales.
CREATE VIEW customer_trade_areas AS
WITH observed AS (
    SELECT store_id, area, sum(visits) AS visits, sum(spend) AS spend FROM customers GROUP BY ALL
),
modelled AS (
    SELECT store_id, area, sum(captured) AS captured
    FROM flows JOIN customer_areas USING (geoid) SEMI JOIN customers USING (store_id)
    GROUP BY ALL
)
SELECT
    store_id, area,
    coalesce(visits, 0) / nullif(sum(visits) OVER store, 0) AS visits_share,
    coalesce(spend, 0) / nullif(sum(spend) OVER store, 0) AS spend_share,
    coalesce(captured, 0) / nullif(sum(captured) OVER store, 0) AS modelled_share
FROM observed FULL JOIN modelled USING (store_id, area)
WINDOW store AS (PARTITION BY store_id);

COMMENT ON VIEW customer_trade_areas IS 'Each area''s share of a store''s customers, beside its share of the store''s modelled sales.';
COMMENT ON COLUMN customer_trade_areas.store_id IS 'The store, as in stores.id.';
COMMENT ON COLUMN customer_trade_areas.area IS 'The area, as in customer_areas.';
COMMENT ON COLUMN customer_trade_areas.visits_share IS 'Its share of the store''s visits, from 0 to 1; null where they are unknown.';
COMMENT ON COLUMN customer_trade_areas.spend_share IS 'Its share of the store''s spend, from 0 to 1; null where that is unknown.';
COMMENT ON COLUMN customer_trade_areas.modelled_share IS 'Its share of what the store captures in the model; null if that is nothing.';
