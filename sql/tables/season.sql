-- The 52 weeks of the year, each against an average week.
CREATE TABLE season AS
SELECT week, factor, learned
FROM raw_season
ORDER BY week;

COMMENT ON TABLE season IS 'The 52 weeks of the year, each against an average week.';
COMMENT ON COLUMN season.week IS 'The week''s number, by ISO 8601.';
COMMENT ON COLUMN season.factor IS 'What calendar_revenue uses: the season typed in market.toml, or else the learned one.';
COMMENT ON COLUMN season.learned IS 'What the history shows for the year after it; null without a year of history.';
