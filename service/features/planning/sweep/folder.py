"""A sweep's folder: each finished case is saved at once, so that a second run resumes."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import polars as pl

from candy_engine.errors import InputError
from candy_engine.model.trade import RANGES
from warehouse.file_system import replace

_Rows = dict[tuple[str, int], dict[str, Any]]
_KEYS = {"market": pl.String, "case": pl.Int64}
_FIGURES = ("gain", "bound", "spent", "base_plan_gain", "regret", "regret_share")
_CASES = (
    _KEYS
    | dict.fromkeys((*RANGES, *_FIGURES), pl.Float64)
    | {"base_plan_allowed": pl.Boolean, "error": pl.String}
)
_PICKS = (
    _KEYS
    | dict.fromkeys(("site", "type", "geoid", "area", "dc"), pl.String)
    | dict.fromkeys(("lon", "lat", "cost", "gain", "marginal_gain"), pl.Float64)
    | {"rank": pl.Int64}
)


class SweepFolder:
    def __init__(self, path: Path, sweep_id: str) -> None:
        """`sweep_id` is a hash of everything that determines the results."""
        self.path, self._log = path, path / f"progress-{sweep_id}.jsonl"
        self.earlier: _Rows = {}
        """Cases that were saved under another id, as they are after an upgrade."""
        if path.exists() and not self._log.exists() and (path.is_file() or any(path.iterdir())):
            logs = list(path.glob("progress-*.jsonl"))
            self.earlier = _rows_in(logs[0]) if len(logs) == 1 else {}
            if not self.earlier:
                raise self._refusal()
        else:
            path.mkdir(parents=True, exist_ok=True)
            self._log.touch()
        self.rows = {} if self.earlier else _rows_in(self._log)

    def adopt(self, again: Iterable[dict[str, Any]]) -> None:
        """Take the folder over if its `earlier` cases all come out the same `again`."""
        rows = list(takewhile(lambda row: _same(self.earlier[_key(row)], row), again))
        if len(rows) < len(self.earlier):
            raise self._refusal()
        next(self.path.glob("progress-*.jsonl")).replace(self._log)
        for row in rows:  # a later line replaces an earlier one, and may have more columns
            self.save(row)

    def _refusal(self) -> InputError:
        return InputError(
            f"{self.path} holds other files, or a sweep with other settings or data."
            " Name a new folder with --out."
        )

    def save(self, row: dict[str, Any]) -> None:
        with self._log.open("a", encoding="utf-8") as log:
            log.write("\n" + json.dumps(row))
        self.rows[_key(row)] = row

    def finish(self, base_picks: list[dict[str, Any]]) -> dict[str, pl.DataFrame]:
        """Write the tables as Parquet, and return them."""
        rows = [self.rows[key] for key in sorted(self.rows)]
        cases = pl.DataFrame(rows, _CASES)
        picks = pl.DataFrame([row | pick for row in rows for pick in row["picks"]], _PICKS)
        base = pl.DataFrame(base_picks, _PICKS).drop("case")
        tables = {"cases": cases, "picks": picks, "base_plan": base}
        for name, key in (("areas", "area"), ("sites", "site")):
            tables[name] = _how_often(key, cases, picks, base)
        for name, table in tables.items():
            table.write_parquet(partial := self.path / f"{name}.partial")
            replace(partial, self.path / f"{name}.parquet")
        return tables


def _key(row: dict[str, Any]) -> tuple[str, int]:
    return row["market"], row["case"]


def _rows_in(log: Path) -> _Rows:
    rows = {}
    for line in log.read_bytes().splitlines():
        # A line that an interruption cut short is passed over, so that its case runs again.
        with suppress(ValueError, TypeError, KeyError):
            row = json.loads(line)
            rows[_key(row)] = row
    return rows


def _same(saved: Any, found: Any) -> bool:
    """Whether all that was saved is found again, apart from rounding."""
    if isinstance(saved, dict) and isinstance(found, dict):
        return all(_same(value, found.get(name)) for name, value in saved.items())
    if isinstance(saved, list) and isinstance(found, list):
        return len(saved) == len(found) and all(map(_same, saved, found))
    if isinstance(saved, float) and isinstance(found, float):
        return math.isclose(saved, found, rel_tol=1e-6, abs_tol=1e-9)
    return bool(saved == found)


def _how_often(
    key: str, cases: pl.DataFrame, picks: pl.DataFrame, base: pl.DataFrame
) -> pl.DataFrame:
    """In how many cases each area or site gets a store. The base plan's are listed even at 0."""
    planned = cases.filter(pl.col("error").is_null()).group_by("market").agg(of=pl.len())
    counts = picks.group_by("market", key).agg(cases=pl.col("case").n_unique(), stores=pl.len())
    in_base = base.select("market", key).unique().with_columns(in_base_plan=True)
    return (
        counts.join(in_base, ["market", key], how="full", coalesce=True)
        .join(planned, "market")
        .with_columns(
            pl.col("cases", "stores").fill_null(0), pl.col("in_base_plan").fill_null(False)
        )
        .with_columns(share=pl.col("cases") / pl.col("of"))
        .drop("of")
        .sort("market", "cases", key, descending=[False, True, False])
    )
