"""A fit that an earlier method made is made again by each build, until the user saves a new one.

Only the warehouse holds the result. So the folder stays as its owner left it, and one that is
read-only works too.
"""

from candy_engine.errors import InputError
from candy_engine.fitting.calibration import PARAMETERS
from candy_engine.model.outcome import run_market
from candy_engine.model.scenario import Scenario
from candy_engine.model.trade import RANGES, Assumptions
from candy_engine.wording import by_reader, message_of
from warehouse.fit.data import FitData
from warehouse.fit.making import make_fit
from warehouse.market.settings import FIT_METHOD, Settings
from warehouse.tables.extracts import Caveat

_SPEND = {"base_spend", "demand_scale"}  # a fit scales them together


def renewed(settings: Settings, data: FitData) -> tuple[Settings, list[Caveat]]:
    """The settings as a new fit with the saved one's options would leave them."""
    if not (saved := settings.calibration) or saved.method >= FIT_METHOD:
        return settings, []
    now, usual = data.market.trade.values, vars(Assumptions()) | {"competitor_weight": 1.0}
    # The first release had neither of these two, so any value but 0 was set since.
    fitted = {"zone_spread": 0.0, "worker_weight": 0.0} | saved.values
    edited = {name: now[name] for name, value in fitted.items() if now.get(name, value) != value}
    if edited.keys() & _SPEND:
        edited |= {name: now[name] for name in _SPEND}
    ours, options = {store.id for store in data.market.stores}, dict(saved.options or {})
    for key in {"leave_out", "remove"} & {*options}:
        options[key] = [id_ for id_ in options[key] if id_ in ours]
    held = {*options.get("hold", []), *(name for name in RANGES if name in options), *edited}
    if saved.options is None:
        # It does not say what was held. A value that it kept, and that is no default, was chosen.
        kept = dict(saved.before.items() & saved.values.items())
        held |= {name for name, value in usual.items() if kept.get(name, value) != value}
    start = now | {name: value for name, value in saved.before.items() if name in now} | edited
    if hold := sorted(held.intersection(PARAMETERS)):
        options["hold"] = hold
    try:
        asked = run_market(data.market, scenario=Scenario(remove=options.get("remove", [])))
        record = make_fit(data, asked, start, held, options).record
    except InputError as error:
        message = (
            "The saved fit is from an earlier release, in which our stores took too little from"
            " each other, and it cannot be made again. " + message_of(error)
        )
        return settings, [{"code": "fit_outdated", "message": message}]
    message = (
        "The saved fit was from an earlier release, and has been made again by today's method. "
        + by_reader(
            "`candy calibrate --saved --apply` writes the new one into market.toml.",
            "Save the fit to keep the new one.",
        )
    )
    return settings.with_fit(record), [{"code": "fit_renewed", "message": message}]
