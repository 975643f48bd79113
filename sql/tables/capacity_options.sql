-- Expansions that a plan may buy, from capacity_options.csv. Empty if the market has none.
CREATE TABLE capacity_options AS
SELECT dc, category, weekly, cost, name
FROM raw_capacity_options
ORDER BY line;

COMMENT ON TABLE capacity_options IS 'Expansions that a plan may buy, from capacity_options.csv. Empty if the market has none.';
COMMENT ON COLUMN capacity_options.dc IS 'The center, as in centers.id.';
COMMENT ON COLUMN capacity_options.category IS 'The category, as in capacity.category.';
COMMENT ON COLUMN capacity_options.weekly IS 'The dollars a week that it adds to the capacity.';
COMMENT ON COLUMN capacity_options.cost IS 'Dollars, paid once.';
COMMENT ON COLUMN capacity_options.name IS 'What the file calls it; null if nothing.';
