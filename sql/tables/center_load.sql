-- Need against capacity for each center and category at baseline.
CREATE TABLE center_load AS
SELECT dc, category, weekly_need, capacity AS weekly_capacity, fill
FROM raw_center_load
ORDER BY dc, category;

COMMENT ON TABLE center_load IS 'Need against capacity for each center and category at baseline.';
COMMENT ON COLUMN center_load.dc IS 'The center, as in centers.id; null in a market with no centers.';
COMMENT ON COLUMN center_load.category IS 'The category: one of the trade, or specialty:<segment>.';
COMMENT ON COLUMN center_load.weekly_need IS 'Dollars that the center''s stores capture in an average week.';
COMMENT ON COLUMN center_load.weekly_capacity IS 'Dollars a week. Null is unlimited.';
COMMENT ON COLUMN center_load.fill IS 'Share of the need that is shipped, from 0 to 1.';
