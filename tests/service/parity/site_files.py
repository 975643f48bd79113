def cases(folder):
    rows = "Site;Latitude;Longitude;Rent\nEdgewood;33,757;-84,349;$84.000\nNowhere;;;\n"
    return {"read_sites": {"text": rows, "name": "broker.csv"}}
