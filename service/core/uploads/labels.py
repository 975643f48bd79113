"""What people call each kind of table, and its columns."""

from candy_engine.plain_names import label

KIND_LABELS = {
    "stores": "Stores",
    "competitors": "Competitors",
    "candidates": "Candidate sites",
    "history": "Sales history",
    "customers": "Customers",
    "centers": "Distribution centers",
    "suppliers": "Suppliers",
    "stock": "Stock",
    "capacity-options": "Capacity options",
    "territories": "Territories",
    "zones": "Zones",
    "travel": "Travel times",
    "embeddings": "Place embeddings",
}
_COLUMNS = {
    "aland": "Land area in square meters",
    "blkgrpce": "Block group code",
    "blockce": "Block code",
    "cam": "Common area charge",
    "chain": "Is a chain",
    "charges": "Lease charges",
    "coordinates": "Latitude and longitude",
    "cost": "Cost to open",
    "countyfp": "County code",
    "id": "Number or id",
    "land_km2": "Land area in km²",
    "min_cases": "Minimum order in cases",
    "min_dollars": "Minimum order in dollars",
    "min_order": "Minimum order",
    "months": "Months of sales",
    "pop_2019": "Population in 2019",
    "pop_2019_basis": "Basis of the 2019 population",
    "rent": "Rent a year",
    "sales": "Sales a year",
    "share_25_34": "Share aged 25 to 34",
    "size": "Relative size",
    "statefp": "State code",
    "status": "Open or closed",
    "store_id": "Store number or id",
    "supplier_min": "Supplier's minimum",
    "supplier_min_cases": "Supplier's minimum in cases",
    "supplier_min_dollars": "Supplier's minimum in dollars",
    "to_lat": "Latitude of the end",
    "to_lon": "Longitude of the end",
    "tractce": "Tract code",
    "zone_lat": "Latitude of the zone",
    "zone_lon": "Longitude of the zone",
}
_OF_ONE_KIND = {
    ("capacity-options", "cost"): "Cost",
    ("history", "sales"): "Sales",
    ("travel", "cost"): "Cost of the trip",
}


def column_label(kind: str, name: str) -> str:
    family, _, category = name.partition(":")
    if category:
        own = category.removeprefix("specialty:").replace("_", " ")
        return f"{'Weekly capacity' if family == 'capacity' else 'Share of people'}: {own}"
    return _OF_ONE_KIND.get((kind, name)) or _COLUMNS.get(name) or label(name)
