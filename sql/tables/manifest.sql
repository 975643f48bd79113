-- One row that says what this warehouse was built from.
CREATE TABLE manifest AS
SELECT
    build, market, fingerprint, schema_version, built_at::TIMESTAMP AS built_at, settings,
    sources::STRUCT(code VARCHAR, vintage VARCHAR, credit VARCHAR)[] AS sources, ignored_columns,
    caveats::STRUCT(code VARCHAR, message VARCHAR)[] AS caveats, plain_caveats::VARCHAR[] AS plain_caveats
FROM raw_manifest;

COMMENT ON TABLE manifest IS 'One row that says what this warehouse was built from.';
COMMENT ON COLUMN manifest.build IS 'The id that results give as build.';
COMMENT ON COLUMN manifest.market IS 'The market''s name.';
COMMENT ON COLUMN manifest.fingerprint IS 'SHA-256 of the market''s files and of the SQL that built from them.';
COMMENT ON COLUMN manifest.schema_version IS 'Version of the warehouse''s layout.';
COMMENT ON COLUMN manifest.built_at IS 'When it was built, in UTC.';
COMMENT ON COLUMN manifest.settings IS 'market.toml as JSON.';
COMMENT ON COLUMN manifest.sources IS 'Where the figures come from, their vintage, and whom to credit.';
COMMENT ON COLUMN manifest.ignored_columns IS 'JSON: the headers in each file that the build had no use for.';
COMMENT ON COLUMN manifest.caveats IS 'What the sources lacked, and corrections that match no shop.';
COMMENT ON COLUMN manifest.plain_caveats IS 'Each caveat''s message as a page or a report words it.';
