"""Which model each role uses, how to reach it, and the limits of a run."""

import math
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from candy_engine.errors import InputError, unknown
from service.agents.roles import ROLES, SMALL_MODEL_ROLES

KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")
USE_MCP_INSTEAD = (
    "Or ask through an assistant that you already have: `candy mcp` is its MCP server."
)
_MAX_COST, _MAX_CALLS = 2.0, 60


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


ASSUMED_PRICE = Price(5, 25)
"""The price that the cost limit assumes where the real one is unknown. It is never recorded."""


class _Provider(NamedTuple):
    url: str
    large: str
    small: str


_PROVIDERS = {
    "anthropic": _Provider("https://api.anthropic.com", "claude-sonnet-5-5", "claude-haiku-5-5"),
    "openai": _Provider("https://api.openai.com/v1", "gpt-5.5", "gpt-5.4-mini"),
}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    key_variable: str

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def server(self) -> str | None:
        """Its host, unless that is the provider's own."""
        own = self.url == _PROVIDERS[self.provider].url
        return None if own else urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def is_providers_own(self) -> bool:
        """Whether the provider itself answers, at its usual host or a regional one under it."""
        host, own = (urlsplit(url).hostname for url in (self.url, _PROVIDERS[self.provider].url))
        return f".{host}".endswith(f".{own}")


@dataclass(frozen=True)
class Settings:
    endpoints: dict[str, Endpoint]
    max_cost: float
    max_calls: int
    price: Price | None
    geocode: bool | None = None
    """Whether the user lets this run send addresses to a geocoder. None if they did not say."""

    @classmethod
    def read(
        cls,
        models: Sequence[str] = (),
        max_cost: float | None = None,
        max_calls: int | None = None,
        geocode: bool | None = None,
    ) -> "Settings":
        """A flag wins over its environment variable."""
        max_cost = _limit("cost", max_cost, _MAX_COST)
        calls = _limit("calls", max_calls, _MAX_CALLS)
        named = dict(_named(models))
        endpoints = {}
        for role in ROLES:
            variables = _variable(f"CANDY_MODEL_{role.upper()}") or _variable("CANDY_MODEL")
            endpoints[role] = _endpoint(role, named.get(role) or named.get("") or variables)
        return cls(endpoints, max_cost, int(calls), _price(), geocode)


def secrets() -> list[str]:
    """The keys and passwords that must stay out of transcripts, errors and logs."""
    urls = (_variable(f"{provider.upper()}_BASE_URL") for provider in _PROVIDERS)
    passwords = (found[1] for url in urls if (found := re.search(r"//[^/:]*:([^/]+)@", url)))
    return [*map(_variable, KEYS), *passwords]


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _named(models: Sequence[str]) -> Iterator[tuple[str, str]]:
    for text in models:
        role, _, model = text.strip().rpartition("=")
        if role and role not in ROLES:
            raise unknown("role", role, ROLES)
        yield role, model


def _endpoint(role: str, chosen: str) -> Endpoint:
    provider, _, model = chosen.partition(":")
    if provider not in _PROVIDERS:  # a bare name, which may hold a colon: qwen3:32b
        provider, model = _likely_provider(chosen), chosen
    known, prefix = _PROVIDERS[provider], provider.upper()
    names = [name for name in KEYS if name.startswith(prefix)]
    name = next(filter(_variable, names), names[0])
    key, url = _variable(name), _variable(f"{prefix}_BASE_URL")
    # A self-hosted server may need no key, but then the user must name one of its models.
    if not key and not (url and model):
        which = f"{name} is not set" if chosen else "No key for a model is set"
        raise InputError(
            f"{which}. `candy ask` needs one of:\n"
            f"  {_setting('ANTHROPIC_API_KEY', '...')}\n"
            f"  {_setting('OPENAI_API_KEY', '...')}\n"
            f"  {_setting('OPENAI_BASE_URL', 'http://localhost:11434/v1')};"
            f" {_setting('CANDY_MODEL', 'openai:NAME')}\n"
            f"{USE_MCP_INSTEAD}"
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"{name} holds a space or a character that no key has. Copy it again.")
    if url and not _is_url(url):
        raise InputError(f"{prefix}_BASE_URL should be a URL that starts with http:// or https://.")
    model = model or (known.small if role in SMALL_MODEL_ROLES else known.large)
    return Endpoint(provider, model, url or known.url, key, name)


def _setting(name: str, value: str) -> str:
    """The command that sets a variable in this system's usual shell."""
    return f'$env:{name} = "{value}"' if sys.platform == "win32" else f"export {name}={value}"


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _likely_provider(model: str) -> str:
    anthropic, openai = any(map(_variable, KEYS[:2])), _variable("OPENAI_API_KEY")
    if model and not (model.startswith("claude") and anthropic):
        return "openai" if openai or _variable("OPENAI_BASE_URL") else "anthropic"
    return "openai" if openai and not anthropic else "anthropic"


def _limit(name: str, flag: float | None, default: float) -> float:
    variable = f"CANDY_ASK_MAX_{name.upper()}"
    given = flag if flag is not None else _variable(variable) or default
    if (value := _amount(given)) is None:
        where = variable if flag is None else f"--max-{name}"
        raise InputError(f"{where} should be a number of 0 or more, not {given!r}.")
    return value


def _price() -> Price | None:
    if not (text := _variable("CANDY_MODEL_PRICE")):
        return None
    match [_amount(part) for part in text.split(",")]:
        case [float(sent), float(received)]:
            return Price(sent, received)
    raise InputError(
        f"CANDY_MODEL_PRICE should be the dollars for a million tokens in and out, as in 3,15,"
        f" not {text!r}."
    )


def _amount(given: str | float) -> float | None:
    try:
        value = float(str(given).strip().removeprefix("$"))
    except ValueError:
        return None
    return value if 0 <= value < math.inf else None
