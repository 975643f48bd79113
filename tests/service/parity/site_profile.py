def cases(folder):
    return {"site_profile": {"lon": -84.3, "lat": 34.15, "miles": [5, 0.5], "baseSpend": 150}}
