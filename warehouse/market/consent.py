"""Whether addresses may be sent to an outside geocoder."""

from warehouse.market.home import home
from warehouse.market.settings import Settings

_ANSWER = "geocode.txt"


def may_geocode(settings: Settings, given: bool | None = None) -> bool | None:
    """The request's choice, else the market's, else the saved answer. None if there is none."""
    if given is not None:
        return given
    if settings.privacy.geocode is not None:
        return settings.privacy.geocode
    file = home() / _ANSWER
    return {b"yes": True, b"no": False}.get(file.read_bytes().strip()) if file.is_file() else None


def remember_geocoding(allowed: bool) -> None:
    home().mkdir(parents=True, exist_ok=True)
    (home() / _ANSWER).write_text("yes\n" if allowed else "no\n")
