def cases(folder):
    return {"drive_time_areas": {"add": [{"lon": -84.2, "lat": 33.93}], "store": "new-0"}}
