"""A town on both banks of a river, and a loopback OSRM that knows its one bridge."""

import json
import math
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

from tests.support.markets import bakery
from tests.support.servers import on_loopback

RIVER, BRIDGE = -93.655, (-93.655, 41.6)
ZONES = {
    f"0{100 + n}": (round(-93.7 + n % 6 * 0.02, 2), round(41.5 + n // 6 * 0.015, 3))
    for n in range(24)
}
STORES = {"east": (-93.652, 41.51), "west": (-93.695, 41.53)}
RIVALS = {"r1": (-93.61, 41.52)}


def town(folder, travel=""):
    bakery(folder)
    zones = [
        f"{id},{x},{y},{1500 + 731 * n % 4000}" for n, (id, (x, y)) in enumerate(ZONES.items())
    ]
    (folder / "zones.csv").write_text("\n".join(["id,lon,lat,households", *zones]))
    for name, points in {"stores": STORES, "competitors": RIVALS}.items():
        lines = [f"{id},{lon},{lat}" for id, (lon, lat) in points.items()]
        (folder / f"{name}.csv").write_text("\n".join(["id,lon,lat", *lines]))
    with (folder / "market.toml").open("a") as file:
        file.write(f"\n[travel]\n{travel}\n")
    return str(folder)


def crow_km(a, b):
    (x, y), (u, v) = (map(math.radians, point) for point in (a, b))
    half = math.sin((v - y) / 2) ** 2 + math.cos(y) * math.cos(v) * math.sin((u - x) / 2) ** 2
    return 2 * 6371.0088 * math.asin(math.sqrt(half))


def road_km(a, b):
    across = (a[0] < RIVER) != (b[0] < RIVER)
    return crow_km(a, BRIDGE) + crow_km(BRIDGE, b) if across else crow_km(a, b)


@dataclass
class Osrm:
    url: str = ""
    km: object = road_km
    """None for no route."""
    most: int = 100
    statuses: list = field(default_factory=list)
    """For the next requests."""
    roadless: set = field(default_factory=set)
    off_road: dict = field(default_factory=dict)
    pairs: int = 0

    def answer(self, path):
        if self.statuses:
            return self.statuses.pop(), {}
        parts = urlsplit(unquote(path))
        listed = parts.path.removeprefix("/table/v1/driving/").split(";")
        points = [tuple(map(float, point.split(","))) for point in listed]
        query = dict(pair.split("=") for pair in parts.query.split("&"))
        ends = {
            k: [points[int(at)] for at in query[k].split(";")] for k in ("sources", "destinations")
        }
        if (size := len(ends["sources"]) * len(ends["destinations"])) > self.most**2:
            return 400, {"code": "TooBig", "message": "Too many table coordinates"}
        if self.roadless & set(points):
            return 400, {"code": "NoSegment"}
        self.pairs += size
        km = [[self.km(a, b) for b in ends["destinations"]] for a in ends["sources"]]
        snaps = {k: [{"distance": self.off_road.get(p, 3)} for p in ends[k]] for k in ends}
        seconds = [[one and one * 90 for one in row] for row in km]
        return 200, {"code": "Ok", "durations": seconds, **snaps}


@contextmanager
def osrm():
    router = Osrm()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = router.answer(self.path)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with on_loopback(Handler) as url:
        router.url = url
        yield router
