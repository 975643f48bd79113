-- What each center can ship of each category.
CREATE TABLE capacity AS
SELECT id AS dc, c.name AS category, c.value AS weekly_capacity
FROM (SELECT id, unnest(capacities) AS c FROM raw_centers)
ORDER BY dc, category;

COMMENT ON TABLE capacity IS 'What each center can ship of each category.';
COMMENT ON COLUMN capacity.dc IS 'The center, as in centers.id.';
COMMENT ON COLUMN capacity.category IS 'The category.';
COMMENT ON COLUMN capacity.weekly_capacity IS 'Dollars a week. Null is unlimited, and 0 ships nothing.';
