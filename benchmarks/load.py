"""Many clients on one server, across a republish: `python -m benchmarks.load [CROWD ...]`.

Every reply is compared with the answer that this process works out for the build that the reply
names. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import platform
import random
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psutil

from service.core.operation import Context
from service.core.registry import OPERATIONS
from tests.support.markets import copy_of_atlanta
from tests.support.servers import serving, until

QUESTIONS = {
    "what_if": [{"add": [{"lon": -84.5 + n / 40, "lat": 33.7 + n / 50}]} for n in range(12)],
    "find_sites": [{"budget": budget, "effort": "quick"} for budget in (3e6, 5e6, 1e7)],
    "run_sql": [
        {"query": "SELECT store_id, round(sum(revenue)) FROM flows GROUP BY 1 ORDER BY 1"},
        {"query": "SELECT county, sum(pop) FROM tracts GROUP BY 1 ORDER BY 1"},
        {"query": "SELECT build, (SELECT count(*) FROM stores) FROM manifest"},
    ],
}
ABANDONED = {"budgets": [1e7 + n * 1e6 for n in range(20)], "effort": "normal"}
HUNG_UP = 499  # in place of a status
HANG_UPS = 1 / 3  # of the plans
PATIENCE = 0.1, 1.0  # the seconds after which a client hangs up
MEMORY_GROWTH = 1.25
WHAT_IF_MS = 100


@dataclass(frozen=True)
class Crowd:
    about: str
    mix: dict[str, float]
    planners: float = 0.0
    """The share of the clients that do nothing but plan, one plan after another."""
    pause: float = 0.0
    """The mean seconds between the other clients' calls."""
    has_target: bool = True


QUICK = {"what_if": 0.8, "run_sql": 0.2}
CROWDS = {
    "people": Crowd(
        "a tenth of the clients plan; the others pause for half a second", QUICK, 0.1, 0.5
    ),
    "programs": Crowd(
        "a tenth of each client's calls are plans, with no pause",
        {"what_if": 0.7, "find_sites": 0.1, "run_sql": 0.2},
    ),
    # Here a call waits for 28 others, so its time says only how many the server answers a second.
    "flood": Crowd("a tenth of the clients plan; the others never pause", QUICK, 0.1, 0, False),
}


@dataclass(frozen=True)
class Call:
    name: str
    question: int
    began: float
    seconds: float
    status: int
    build: str | None
    digest: int


def digest(result):
    return hash(json.dumps(result, sort_keys=True))


def answers(market):
    """By `(build, operation, question)`, without the server."""
    found = {}
    for name, questions in QUESTIONS.items():
        for number, asked in enumerate(questions):
            result = OPERATIONS[name](asked | {"market": str(market)}, Context())
            found[result.build, name, number] = digest(result.model_dump(mode="json"))
    return found


def connect(url):
    # Lighter than httpx, which matters when clients and server share the cores.
    return closing(HTTPConnection(urlsplit(url).netloc, timeout=300))


def call(connection, name, question=0):
    began = time.perf_counter()
    if name == "health":
        connection.request("GET", "/health")
    else:
        connection.request("POST", f"/api/{name}", json.dumps(QUESTIONS[name][question]).encode())
    reply = connection.getresponse()
    body = reply.read()
    seconds, result = time.perf_counter() - began, json.loads(body)
    return Call(name, question, began, seconds, reply.status, result.get("build"), digest(result))


def alone(url):
    calls = []
    with connect(url) as connection:
        for name, count in {"find_sites": 6, "run_sql": 30, "health": 200, "what_if": 200}.items():
            questions = len(QUESTIONS.get(name, [{}]))
            calls += [call(connection, name, n % questions) for n in range(count)]
    return calls


def hang_up(url, patience, stop):
    """Ask for a long curve, and leave before it is done."""
    began = time.perf_counter()
    with connect(url) as connection:
        connection.request("POST", "/api/budget_curve", json.dumps(ABANDONED).encode())
        stop.wait(patience)
    return Call("budget_curve", 0, began, patience, HUNG_UP, None, 0)


def client(url, seed, mix, pause, stop):
    chance, calls = random.Random(seed), []
    with connect(url) as connection:
        while not stop.wait(pause and chance.expovariate(1 / pause)):
            (name,) = chance.choices(list(mix), list(mix.values()))
            if name == "find_sites" and chance.random() < HANG_UPS:
                calls.append(hang_up(url, chance.uniform(*PATIENCE), stop))
                continue
            if calls and time.perf_counter() - calls[-1].began - calls[-1].seconds > 2:
                connection.close()  # before the server does, as it has been idle
            calls.append(call(connection, name, chance.randrange(len(QUESTIONS[name]))))
            if calls[-1].status == 503:
                stop.wait(1)
    return calls


def seconds_to_stop(server):
    """The longest time from a hang-up until its thread is free, on a server with no other work."""

    def running():
        return sum(lane["running"] for lane in server.http.get("/health").json()["lanes"].values())

    times = []
    for patience in (0.1, 0.3, 0.5, 0.7, 0.9):
        hang_up(server.url, patience, threading.Event())
        left = time.perf_counter()
        until(lambda: not running())
        times.append(time.perf_counter() - left)
    return max(times)


def watch(server, stop):
    """Calls to /health, and `(time, MB)` of the server with its child processes."""
    calls, memory, parent = [], [], psutil.Process(server.process.pid)
    with connect(server.url) as connection:
        while not stop.wait(0.1):
            calls.append(call(connection, "health"))
            with suppress(psutil.NoSuchProcess):
                family = [parent, *parent.children(recursive=True)]
                memory.append((calls[-1].began, sum(p.memory_info().rss for p in family) / 1e6))
    return calls, memory


def republish(market):
    """Close a store by editing its file, which the server builds anew. Gives the time of that."""
    stores, edited = market / "stores.csv", market.parent / "stores.csv"
    edited.write_text("".join(stores.read_text().splitlines(keepends=True)[:-1]))
    shutil.move(edited, stores)
    return time.perf_counter()


def load(server, market, crowd, clients, seconds):
    planners = round(crowd.planners * clients)
    habits = [({"find_sites": 1}, 0)] * planners + [(crowd.mix, crowd.pause)] * (clients - planners)
    stop, began = threading.Event(), time.perf_counter()
    with ThreadPoolExecutor(clients + 1) as pool:
        try:
            watching = pool.submit(watch, server, stop)
            working = [
                pool.submit(client, server.url, seed, *own, stop) for seed, own in enumerate(habits)
            ]
            time.sleep(2 * seconds / 3)
            changed = republish(market)
            time.sleep(seconds / 3)
        finally:
            stop.set()
            ended = time.perf_counter()
    calls, memory = watching.result()
    calls += [one for done in working for one in done.result()]
    early = median(mb for at, mb in memory if changed - seconds / 6 < at < changed)
    late = median(mb for at, mb in memory if at > ended - seconds / 6)
    print(f"\n{clients} clients for {ended - began:.0f} s: {crowd.about}.")
    print(f"Hang-ups: {sum(one.status == HUNG_UP for one in calls):,}")
    print(f"Memory: {early:.0f} MB before the republish, {late:.0f} MB at the end,", end=" ")
    print(f"{max(mb for _, mb in memory):.0f} MB at most")
    return calls, changed, late / early


def milliseconds(calls, name, share=0.5):
    times = sorted(one.seconds for one in calls if one.name == name and one.status == 200)
    if not times:
        return float("nan")
    return 1000 * times[min(int(share * len(times)), len(times) - 1)]


def before(calls, changed):
    """Those that did not wait for the rebuild, which every client does once."""
    return [one for one in calls if one.began + one.seconds < changed]


def show(single, calls):
    print("\n| Call | Alone, median | Calls | 503 | Median | 95% | Longest |\n" + "|---" * 7 + "|")
    for name in (*QUESTIONS, "health"):
        statuses = [one.status for one in calls if one.name == name]
        times = " | ".join(f"{milliseconds(calls, name, at):,.0f} ms" for at in (0.5, 0.95, 1))
        counts = f"{len(statuses):,} | {statuses.count(503)}"
        print(f"| `{name}` | {milliseconds(single, name):,.1f} ms | {counts} | {times} |")
    print()


def targets_of(crowd, calls, changed, growth, old, new):
    answered = [one for one in calls if one.status == 200 and one.name != "health"]
    right = old | new
    wrong = sum(right.get((c.build, c.name, c.question)) != c.digest for c in answered)
    later = [(c.build, c.name, c.question) in new for c in answered if c.began > changed]
    faults = sum(one.status not in (200, 503, HUNG_UP) for one in calls)
    targets = {
        f"Wrong answers: {wrong} of {len(answered):,}": not wrong,
        f"Statuses other than 200 and 503: {faults}": not faults,
        f"Calls after the edit that got the new build: {sum(later):,} of {len(later):,}": (
            later and all(later) and not old.keys() & new.keys()
        ),
        f"Memory at the end over before: {growth:.2f} (under {MEMORY_GROWTH})": (
            growth < MEMORY_GROWTH
        ),
    }
    for name in ("what_if", "health") if crowd.has_target else ():
        ms = milliseconds(before(calls, changed), name, 0.95)
        targets[f"{name} at 95%: {ms:.0f} ms (under {WHAT_IF_MS})"] = ms < WHAT_IF_MS
    return targets


def met(targets):
    for text, is_met in targets.items():
        print("ok    " if is_met else "MISSED", text, flush=True)
    return all(targets.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowds", nargs="*", help=f"Of {', '.join(CROWDS)}. By default all.")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    if unknown := set(options.crowds) - CROWDS.keys():
        parser.error(f"Unknown crowd {unknown.pop()!r}.")
    print(f"{os.cpu_count()} {platform.machine()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CANDY_HOME"] = str(Path(scratch) / "home")
        os.environ.pop("CANDY_TOKEN", None)
        market = copy_of_atlanta(Path(scratch) / "atlanta")
        new = answers(market)
        with serving("--market", market) as server:
            single, stop = alone(server.url), seconds_to_stop(server)
            all_met = met({f"From a hang-up to a free thread: {stop:.2f} s (under 1)": stop < 1})
            for crowd in map(CROWDS.get, dict.fromkeys(options.crowds or CROWDS)):
                calls, changed, growth = load(
                    server, market, crowd, options.clients, options.seconds
                )
                old, new = new, answers(market)
                longest = milliseconds(calls, "what_if", 1)
                print(f"The longest what_if, with the rebuild: {longest:,.0f} ms. Before the edit:")
                show(single, before(calls, changed))
                all_met &= met(targets_of(crowd, calls, changed, growth, old, new))
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
