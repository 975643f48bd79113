-- Each trip within reach, from a zone to an outlet or a zone. Empty where trips are straight lines.
CREATE TABLE travel_times AS
SELECT zone, "to", kind, minutes, km FROM raw_travel ORDER BY kind, "to", km, zone;

COMMENT ON TABLE travel_times IS 'Each trip within reach, from a zone to an outlet or a zone. Empty where trips are straight lines.';
COMMENT ON COLUMN travel_times.zone IS 'The geoid of the zone where the trip starts.';
COMMENT ON COLUMN travel_times."to" IS 'The id of the outlet or zone where it ends.';
COMMENT ON COLUMN travel_times.kind IS 'What it ends at: zone, store, competitor or candidate.';
COMMENT ON COLUMN travel_times.minutes IS 'How long it takes.';
COMMENT ON COLUMN travel_times.km IS 'The minutes as km at the reference speed, which is what the model uses.';
