"""The table's cells, and the verdicts in them."""

from typing import Any

from benchmarks.measure import duration
from benchmarks.targets.rows import Target

Figures = dict[str, Any]
MOST_FALL = 0.001  # of a gain, against the release's
_TOLERANCE = 1e-5  # SCIP keeps each constraint to 1e-6


def memory(size: float) -> str:
    return f"{size / 1e9:.3g} GB" if size >= 0.9995e9 else f"{size / 1e6:.0f} MB"


def percent(share: float | None) -> str:
    if share is None:
        return "none"
    return f"{share:.2%}" if share < 0.9995 else f"{share:,.0%}"


def against_target(ours: Figures, target: Target) -> str:
    parts = {
        "gap": (target.gap, lambda gap: f"{gap * 100:g}%"),
        "seconds": (target.seconds, duration),
        "peak_bytes": (target.peak_bytes, memory),
    }
    return "; ".join(
        f"{shown(most)} {_verdict(ours[name] is not None and ours[name] <= most)}"
        for name, (most, shown) in parts.items()
        if most is not None
    )


def growth(small: Figures, large: Figures) -> str:
    time, peak = (large[name] / small[name] for name in ("seconds", "peak_bytes"))
    gaps = f"gap {percent(small['gap'])} to {percent(large['gap'])}"
    return f"{time:.1f}x the time, {peak:.1f}x the memory, {gaps}"


def against_release(ours: Figures, theirs: Figures) -> str:
    gap = f"gap {percent(theirs['gap'])}, " if "gap" in theirs else ""
    return gap + _costs(ours, theirs)


def gain_against_release(ours: Figures, theirs: Figures) -> str:
    change = (ours["gain"] - theirs["gain"]) / abs(theirs["gain"])
    return f"{round(change, 5) + 0:+.3%} {_verdict(change >= -MOST_FALL)}"


def against_peer(ours: Figures, theirs: Figures) -> str:
    gain, bound = theirs["gain"], theirs["bound"]
    if not gain:
        found = "no plan, " + (f"bound {bound / ours['bound']:.2f}x ours" if bound else "no bound")
    else:
        gap = percent(max(bound / gain - 1, 0) if bound else None)
        found = f"gain {gain / ours['gain']:.2%} of ours, gap {gap}"
    return f"{found}, {_costs(ours, theirs)}"


def contradictions(ours: Figures, theirs: Figures, who: str) -> list[str]:
    """No plan passes a valid bound, whoever found either."""
    pairs = [
        (f"{who}'s plan", theirs.get("gain"), "our bound", ours["bound"]),
        ("Our plan", ours["gain"], f"{who}'s bound", theirs.get("bound")),
    ]
    return [
        f"{plan} gains {gain:,.2f}, which is more than {proof} of {bound:,.2f}."
        for plan, gain, proof, bound in pairs
        if gain is not None and bound is not None and gain > bound + _TOLERANCE * abs(bound)
    ]


def _costs(ours: Figures, theirs: Figures) -> str:
    """Each with its ratio to ours, so that above 1 we are ahead."""
    return ", ".join(
        f"{shown(theirs[name])} ({theirs[name] / ours[name]:.1f}x)"
        for name, shown in (("seconds", duration), ("peak_bytes", memory))
    )


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"
