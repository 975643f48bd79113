"""Each public source, and the setting that moves it to a mirror."""

from warehouse.sources.http import Source

_CENSUS_FILES = "CANDY_CENSUS_FILES_URL", "https://www2.census.gov"

SUMMARY_FILE = Source("The ACS Summary File", *_CENSUS_FILES)
BOUNDARIES = Source("Census boundaries", *_CENSUS_FILES)
RELATIONSHIPS = Source("The Census tract relationship file", *_CENSUS_FILES)
BLOCKS = Source("Census blocks", *_CENSUS_FILES)
DATA_API = Source("The Census Data API", "CANDY_CENSUS_API_URL", "https://api.census.gov/data")
LODES = Source("LEHD LODES", "CANDY_LODES_URL", "https://lehd.ces.census.gov/data/lodes")
OVERPASS = Source("Overpass", "CANDY_OVERPASS_URL", "https://overpass-api.de/api/interpreter")
OVERTURE = Source(
    "Overture Places",
    "CANDY_OVERTURE_URL",
    "https://overturemaps-us-west-2.s3.us-west-2.amazonaws.com",
)
OVERTURE_CATALOG = Source(
    "Overture's catalog", "CANDY_OVERTURE_CATALOG_URL", "https://stac.overturemaps.org/catalog.json"
)
