-- Sites that we could open, as candidates.csv gives them.
CREATE TABLE candidates AS
FROM sites_of('raw_candidates')
ORDER BY id;

COMMENT ON TABLE candidates IS 'Sites that we could open, as candidates.csv gives them.';
COMMENT ON COLUMN candidates.id IS 'The site''s id.';
COMMENT ON COLUMN candidates.name IS 'The site''s name.';
COMMENT ON COLUMN candidates.type IS 'Its format in market.toml.';
COMMENT ON COLUMN candidates.lon IS 'Longitude in degrees.';
COMMENT ON COLUMN candidates.lat IS 'Latitude in degrees.';
COMMENT ON COLUMN candidates.size IS 'Size, where 1 is a usual store. Null means its format''s size.';
COMMENT ON COLUMN candidates.segments IS 'Segments that it carries. Empty means those with the most demand in reach.';
COMMENT ON COLUMN candidates.dc IS 'The center that supplies it. Null means the nearest.';
COMMENT ON COLUMN candidates.sales IS 'Sales in dollars a year, where the file states them.';
COMMENT ON COLUMN candidates.opened IS 'The day that it opened, or would open.';
COMMENT ON COLUMN candidates.months IS 'Months that it has traded, where the file gives those. Under 12, sales cover part of a year.';
COMMENT ON COLUMN candidates.cost IS 'Dollars to open it. Null means its format''s cost.';
COMMENT ON COLUMN candidates.rent IS 'Rent in dollars a year, on top of its format''s running cost.';
COMMENT ON COLUMN candidates.floor_area IS 'Floor area in square feet. Over reference_size, it gives size.';
COMMENT ON COLUMN candidates.address IS 'Its street address.';
COMMENT ON COLUMN candidates.sales_until IS 'The last day that its sales cover, where the file shows it.';
COMMENT ON COLUMN candidates.attributes IS 'The file''s further columns, as in attributes[''parking'']. Yes and no are 1 and 0, a date is a decimal year, and text is in lower case.';
COMMENT ON COLUMN candidates.rough_location IS 'The ZIP code or town at whose middle it was placed; null where its point is its own.';
