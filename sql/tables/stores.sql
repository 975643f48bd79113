-- Our open stores, from stores.csv and the history. store_revenue has their defaults filled in.
CREATE TABLE stores AS
SELECT s.* REPLACE (
    coalesce(s.sales, h.sales) AS sales,
    coalesce(s.opened, h.opened) AS opened,
    if(s.sales IS NULL AND h.sales IS NOT NULL, h.months, s.months) AS months,
    if(s.sales IS NULL AND h.sales IS NOT NULL, h.sales_until, s.sales_until) AS sales_until
), r.exit_cost, r.lease_end::DATE AS lease_end
FROM sites_of('raw_stores') s JOIN raw_stores r USING (id) LEFT JOIN store_history h USING (id)
WHERE h.is_open IS NOT FALSE
ORDER BY id;

COMMENT ON TABLE stores IS 'Our open stores, from stores.csv and the history. store_revenue has their defaults filled in.';
COMMENT ON COLUMN stores.id IS 'The store''s id.';
COMMENT ON COLUMN stores.name IS 'The store''s name.';
COMMENT ON COLUMN stores.type IS 'Its format in market.toml.';
COMMENT ON COLUMN stores.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN stores.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN stores.size IS 'Size, where 1 is a usual store. Null means its format''s size.';
COMMENT ON COLUMN stores.segments IS 'Segments that it carries. Empty means those with the most demand in reach.';
COMMENT ON COLUMN stores.dc IS 'The center that supplies it. Null means the nearest.';
COMMENT ON COLUMN stores.sales IS 'Its actual sales in dollars a year, or else the history''s last twelve months; null where unknown.';
COMMENT ON COLUMN stores.opened IS 'The day that it opened.';
COMMENT ON COLUMN stores.months IS 'Months that it has traded, where the file gives those. Under 12, sales cover part of a year.';
COMMENT ON COLUMN stores.cost IS 'Dollars to open it. Null means its format''s cost.';
COMMENT ON COLUMN stores.rent IS 'Rent in dollars a year, on top of its format''s running cost.';
COMMENT ON COLUMN stores.floor_area IS 'Floor area in square feet. Over reference_size, it gives size.';
COMMENT ON COLUMN stores.address IS 'Its street address.';
COMMENT ON COLUMN stores.sales_until IS 'The last day that its sales cover, where the file shows it.';
COMMENT ON COLUMN stores.exit_cost IS 'Dollars to close it before lease_end. Null counts as 0, and a lease from month to month gives 0.';
COMMENT ON COLUMN stores.lease_end IS 'The last day of its lease. Null where that is unknown, or there is none.';
COMMENT ON COLUMN stores.attributes IS 'The file''s further columns, as in attributes[''parking'']. Yes and no are 1 and 0, a date is a decimal year, and text is in lower case.';
COMMENT ON COLUMN stores.rough_location IS 'The ZIP code or town at whose middle it was placed; null where its point is its own.';
