-- What the history shows of each of our stores, open or closed. Empty if the market has no history.
CREATE TABLE store_history AS
SELECT id, name, coalesce(spelled(type, formats), formats[1]) AS type, size, lon, lat, is_open,
       opened, closed, first_sale, last_sale, sales, estimated_sales, months, sales_until, gap_weeks,
       stated_opened, stated_closed, stated_open, stated_sales,
       listed.segments, listed.attributes, listed.rough_location
FROM raw_store_history
LEFT JOIN (SELECT id, segments, attributes, rough_location FROM sites_of('raw_stores')) listed USING (id),
     site_names()
ORDER BY id;

COMMENT ON TABLE store_history IS 'What the history shows of each of our stores, open or closed. Empty if the market has no history.';
COMMENT ON COLUMN store_history.id IS 'The store''s id. Only the open ones are in stores.';
COMMENT ON COLUMN store_history.name IS 'The store''s name.';
COMMENT ON COLUMN store_history.type IS 'Its format in market.toml.';
COMMENT ON COLUMN store_history.size IS 'Size, where 1 is a usual store. Null means its format''s size.';
COMMENT ON COLUMN store_history.lon IS 'Longitude in degrees. A store that stores.csv marks as closed may have none.';
COMMENT ON COLUMN store_history.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN store_history.is_open IS 'Whether neither stores.csv nor the history shows it as closed.';
COMMENT ON COLUMN store_history.opened IS 'The day that it opened, from stores.csv or else the history; null if that was before the history.';
COMMENT ON COLUMN store_history.closed IS 'For a store that has closed, the day of its last sale.';
COMMENT ON COLUMN store_history.first_sale IS 'The first day of its first period with sales; null if it has none.';
COMMENT ON COLUMN store_history.last_sale IS 'The last day of its last period with sales.';
COMMENT ON COLUMN store_history.sales IS 'Dollars in the history''s last 12 months, 52 weeks or 365 days, with gaps filled; null if none.';
COMMENT ON COLUMN store_history.estimated_sales IS 'The dollars of those sales that fill gaps.';
COMMENT ON COLUMN store_history.months IS 'How many of the 12 months those sales cover.';
COMMENT ON COLUMN store_history.sales_until IS 'The last day of those 12 months.';
COMMENT ON COLUMN store_history.gap_weeks IS 'Weeks of the whole history in which it traded, but its sales are unknown.';
COMMENT ON COLUMN store_history.stated_opened IS 'The opening that stores.csv gives.';
COMMENT ON COLUMN store_history.stated_closed IS 'Whether stores.csv marks it as closed.';
COMMENT ON COLUMN store_history.stated_open IS 'Whether stores.csv marks it as open, or gives it sales or an opening after its last sale.';
COMMENT ON COLUMN store_history.stated_sales IS 'The full year''s sales that stores.csv gives.';
COMMENT ON COLUMN store_history.segments IS 'As in stores. Null if stores.csv marks it as closed, like the next two.';
COMMENT ON COLUMN store_history.attributes IS 'As in stores.';
COMMENT ON COLUMN store_history.rough_location IS 'As in stores.';
