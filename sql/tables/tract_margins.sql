-- Each ACS figure of each tract with its margin of error. Empty until a live build.
CREATE TABLE tract_margins AS
SELECT geoid, measure, estimate, margin
FROM raw_margins
WHERE geoid IN (SELECT geoid FROM tracts)
ORDER BY geoid, measure;

COMMENT ON TABLE tract_margins IS 'Each ACS figure of each tract with its margin of error. Empty until a live build.';
COMMENT ON COLUMN tract_margins.geoid IS 'The tract.';
COMMENT ON COLUMN tract_margins.measure IS 'A column of tracts, or specialty: and a segment for that segment''s share.';
COMMENT ON COLUMN tract_margins.estimate IS 'The figure; null where the Census Bureau gives none.';
COMMENT ON COLUMN tract_margins.margin IS 'Half the width of its 90% interval, in the same unit; null where unknown.';
