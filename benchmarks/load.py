"""Many clients on one server, across a republish: `python -m benchmarks.load`.

Every reply is compared with the answer that this process works out for the build that the reply
names. Exits 1 if a target is missed. Speed and memory targets are ratios within the run.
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
from tests.support.processes import candy
from tests.support.servers import serving

QUESTIONS = {
    "what_if": [{"add": [{"lon": -84.5 + n / 40, "lat": 33.7 + n / 50}]} for n in range(12)],
    "find_sites": [{"budget": budget, "effort": "quick"} for budget in (3e6, 5e6, 1e7)],
    "run_sql": [
        {"query": "SELECT store_id, round(sum(revenue)) FROM flows GROUP BY 1 ORDER BY 1"},
        {"query": "SELECT county, sum(pop) FROM tracts GROUP BY 1 ORDER BY 1"},
        {"query": "SELECT build, (SELECT count(*) FROM stores) FROM manifest"},
    ],
}
MIX = {"what_if": 0.7, "find_sites": 0.1, "run_sql": 0.2}
MEMORY_GROWTH = 1.25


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


def client(url, seed, stop):
    chance, calls = random.Random(seed), []
    with connect(url) as connection:
        while not stop.is_set():
            (name,) = chance.choices(list(MIX), list(MIX.values()))
            calls.append(call(connection, name, chance.randrange(len(QUESTIONS[name]))))
            if calls[-1].status == 503:
                stop.wait(1)
    return calls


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
    """Close a store, as a planner would: edit the file, and build. Gives the time of the edit."""
    stores, edited = market / "stores.csv", market.parent / "stores.csv"
    edited.write_text("".join(stores.read_text().splitlines(keepends=True)[:-1]))
    shutil.move(edited, stores)
    changed = time.perf_counter()
    if (built := candy("build", "--market", market)).returncode:
        raise RuntimeError(built.stderr)
    return changed


def crowd(server, market, clients, seconds):
    stop, began = threading.Event(), time.perf_counter()
    with ThreadPoolExecutor(clients + 1) as pool:
        try:
            watching = pool.submit(watch, server, stop)
            working = [pool.submit(client, server.url, seed, stop) for seed in range(clients)]
            time.sleep(seconds / 3)
            changed = republish(market)
            # On a slow machine the run grows, so that a third of it is still on the new build.
            time.sleep(max(began + seconds - time.perf_counter(), seconds / 3))
        finally:
            stop.set()
            ended = time.perf_counter()
    calls, memory = watching.result()
    calls += [one for done in working for one in done.result()]
    early = median(mb for at, mb in memory if changed - seconds / 6 < at < changed)
    late = median(mb for at, mb in memory if at > ended - seconds / 6)
    print(
        f"{clients} clients for {ended - began:.0f} s; {os.cpu_count()} {platform.machine()} cores"
    )
    print(f"Memory: {early:.0f} MB before the republish, {late:.0f} MB at the end,", end=" ")
    print(f"{max(mb for _, mb in memory):.0f} MB at most")
    return calls, changed, late / early


def milliseconds(calls, name, share=0.5):
    times = sorted(one.seconds for one in calls if one.name == name and one.status == 200)
    return 1000 * times[min(int(share * len(times)), len(times) - 1)]


def show(single, calls):
    print("\n| Call | Alone, median | Calls | 503 | Median | 95% | Longest |\n" + "|---" * 7 + "|")
    for name in (*QUESTIONS, "health"):
        statuses = [one.status for one in calls if one.name == name]
        times = " | ".join(f"{milliseconds(calls, name, at):,.0f} ms" for at in (0.5, 0.95, 1))
        counts = f"{len(statuses):,} | {statuses.count(503)}"
        print(f"| `{name}` | {milliseconds(single, name):,.1f} ms | {counts} | {times} |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CANDY_HOME"] = str(Path(scratch) / "home")
        os.environ.pop("CANDY_TOKEN", None)
        market = copy_of_atlanta(Path(scratch) / "atlanta")
        old = answers(market)
        with serving("--market", market) as server:
            single = alone(server.url)
            calls, changed, growth = crowd(server, market, options.clients, options.seconds)
        new = answers(market)
    show(single, calls)

    answered = [one for one in single + calls if one.status == 200 and one.name != "health"]
    right = old | new
    wrong = sum(right.get((c.build, c.name, c.question)) != c.digest for c in answered)
    later = [(c.build, c.name, c.question) in new for c in answered if c.began > changed]
    faults = sum(one.status not in (200, 503) for one in calls)
    plan = milliseconds(single, "find_sites")
    health, quick = (
        milliseconds(calls, "health", 0.95) / plan,
        milliseconds(calls, "what_if") / plan,
    )
    targets = {
        f"Wrong answers: {wrong} of {len(answered):,}": not wrong,
        f"Statuses other than 200 and 503: {faults}": not faults,
        f"Calls after the edit that got the new build: {sum(later):,} of {len(later):,}": (
            later and all(later) and not old.keys() & new.keys()
        ),
        f"/health at 95% under load, over one plan alone: {health:.2f} (under 0.5)": health < 0.5,
        f"Median what_if under load, over one plan alone: {quick:.2f} (under 1)": quick < 1,
        f"Memory at the end over before: {growth:.2f} (under {MEMORY_GROWTH})": (
            growth < MEMORY_GROWTH
        ),
    }
    for text, met in targets.items():
        print("ok    " if met else "MISSED", text)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
