"""Sizes past which the engine refuses at once. docs/reference.md lists them."""

SCENARIO_STORES = 2_000
PICKS = 1_000
CANDIDATES = 100_000
EVALUATED_SITES = 5_000
FITTED_KM = 60  # the longest reach that a fit tries
HEXES = 100_000
PAIRS = 50_000_000
RUNS = 100_000
WEEKS = 520
HORIZON_YEARS = 40
PLAN_YEARS = 10  # that decisions can fall in
CAPACITY_OPTIONS = 500
NETWORK_LINKS = 40_000_000  # site-zone links x stages, where a plan does more than open stores
CENTER_WEEKS = 50_000_000  # runs x weeks x centers
NEED_CELLS = 5_000_000  # weeks x centers x categories
ORDER_DRAWS = 20_000_000  # runs x weeks x centers x categories, of an order plan
LEAD_TIME_DAYS = 365
YEARS = (1900, 2200)
ATTRIBUTES = 100  # of one site
ATTRIBUTE_LENGTH = 100  # characters of a name or a value
DOLLARS = 1e13
SIZE = (1e-6, 1e6)  # keeps size ** alpha finite
TERRITORIES = 20_000
TERRITORY_KM = 1_000
