HOUSTON = {"market": "houston"}
CELL = "87446c000ffffff"


def cases(folder):
    return {
        "find_similar": HOUSTON | {"engine": "learned", "topN": 3, "exclude_existing": True},
        "hex_profile": HOUSTON | {"h3": CELL},
        "hot_spots": HOUSTON | {"field": "n_indep", "top_n": 3},
        "method_agreement": HOUSTON | {"methods": ["overlay", "open"], "query": [CELL]},
        "overlay_suitability": {"weights": {"pop": 2, "childShare": 1}, "top_n": 3},
        "validate": HOUSTON,
    }
