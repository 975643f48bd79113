import os
from pathlib import Path

from service import call
from tests.support.chains import small_chain

SITES = [{"lon": -84.3, "lat": 33.8, "name": "</script> =1+1", "rent": "90k"}]


def cases(folder):
    # Saving a fit again changes nothing, so every way in finds the same market.
    small_chain(Path(os.environ["CANDY_HOME"]) / "markets" / "parity-fit")
    call("apply_calibration", market="parity-fit")
    return {
        "apply_calibration": {"market": "parity-fit"},
        "calibrate": {"market": "parity-fit", "hold": ["alpha"], "maxKm": 6},
        "evaluate_sites": {"sites": SITES, "remove": ["s2"]},
    }
