"""A real OSRM on real roads. `make acceptance` runs these on Python 3.12."""

import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest

from service import call
from tests.support.markets import bakery
from tests.support.prerequisites import need, sample
from tests.support.servers import until
from warehouse.market.home import home

pytestmark = pytest.mark.roads

FORT = {"lon": -76.585, "lat": 39.265}  # on the tip of a peninsula in the harbour


def baltimore(folder, travel):
    bakery(folder)
    zones = [
        f"z{n:03},{-76.625 + n % 12 * 0.007:.3f},{39.262 + n // 12 * 0.006:.3f},{99 + 7 * n % 90}"
        for n in range(108)
    ]
    (folder / "zones.csv").write_text("\n".join(["id,lon,lat,households", *zones]))
    (folder / "stores.csv").write_text(f"id,lon,lat\nfort,{FORT['lon']},{FORT['lat']}")
    (folder / "competitors.csv").write_text("lon,lat\n-76.6,39.295\n-76.57,39.29")
    with (folder / "market.toml").open("a") as file:
        file.write(f"\n[travel]\n{travel}\n")
    return str(folder)


@contextmanager
def routed(graph):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(find_spec("osrm").origin).parent / "bin" / "osrm-routed"
    flags = f"--algorithm mld --ip 127.0.0.1 --port {port} --max-table-size 30 --verbosity ERROR"
    url = f"http://127.0.0.1:{port}"

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False)

    with subprocess.Popen([program, graph, *flags.split()]) as server:
        try:
            until(answers)
            yield url
        finally:
            server.terminate()


def test_real_roads_give_one_plan_in_process_and_over_http(tmp_path):
    need(find_spec("osrm"), f"osrm-bindings is not installed for Python {sys.version[:4]}")
    local = baltimore(tmp_path / "local", 'file = "baltimore.osm.pbf"')
    shutil.copy(sample("baltimore.osm.pbf"), local)
    asked = {"budget": 1e6, "add": [{"lon": -76.5912, "lat": 39.2833}]}
    plan = call("find_sites", market=local, **asked)
    [graph] = (home() / "travel").glob("*/roads.osrm.properties")
    with routed(graph.with_suffix("")) as url:
        served = call(
            "find_sites", market=baltimore(tmp_path / "served", f'url = "{url}"'), **asked
        )
    assert len(plan["picks"]) > 2
    for key in ("picks", "gain", "bound"):
        assert served[key] == plan[key]
    assert "snapped_to_zone" not in [note["code"] for note in plan["caveats"] + served["caveats"]]

    # Across the harbour is near as the crow flies, and far by road.
    straight = baltimore(tmp_path / "straight", "")
    fort = [call("what_if", market=m)["stores"][0]["revenue"] for m in (local, straight)]
    assert fort[0] < 0.7 * fort[1]
    areas = [call("drive_time_areas", market=m, store="fort")["areas"] for m in (local, straight)]
    assert 0 < len(areas[0][0]["zones"]) < len(areas[1][0]["zones"]) / 2
