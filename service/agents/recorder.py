"""Records a run and enforces its limits. Each step is on disk before the next begins."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any, TypeVar

from service.agents import saved_runs
from service.agents.settings import ASSUMED_PRICE, Settings, secrets
from service.agents.transcript import FORMAT, ModelCall, Spend, Status, ToolCall, Transcript

_T = TypeVar("_T")
_SHORTEST_SECRET = 6
"""A shorter key is a placeholder, and hiding every "x" would only spoil the text."""
_NO_REPLY = "The run ended before the reply."


class RunStopped(Exception):
    """Ends a run early. Any agent's model call or tool call may raise it."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def redacted(value: _T) -> _T:
    """JSON-like data without API keys, and without characters that UTF-8 cannot encode."""
    hidden = [one for one in secrets() if len(one) >= _SHORTEST_SECRET]

    def clean(part: Any) -> Any:
        if isinstance(part, dict):
            return {clean(key): clean(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return [clean(inner) for inner in part]
        if isinstance(part, str):
            for secret in sorted(hidden, key=len, reverse=True):
                part = part.replace(secret, "[key]")
            return part.encode(errors="replace").decode()
        return part

    return clean(value)  # type: ignore[no-any-return]


class RunRecorder:
    def __init__(
        self, question: str, market: str, settings: Settings, say: Callable[[str], None]
    ) -> None:
        now = datetime.now(UTC)
        self.transcript = Transcript(
            format=FORMAT,
            id=f"{now:%Y%m%d-%H%M%S}-{token_hex(2)}",
            started=now,
            question=redacted(question),
            market=market,
        )
        self.settings, self._say = settings, say
        self._began = time.monotonic()
        self._spent = 0.0
        """Dollars against the limit, with unpriced calls at the assumed price."""

    def say(self, message: str) -> None:
        self._say(redacted(message))

    def save(self) -> None:
        self.transcript.spend.seconds = round(time.monotonic() - self._began, 2)
        saved_runs.save(self.transcript)

    def end(self, status: Status, reason: str | None = None) -> None:
        self.transcript.status, self.transcript.reason = status, redacted(reason)
        self.save()

    @property
    def dollars_left(self) -> float:
        return self.settings.max_cost - self._spent

    def out_of_money(self, what: str) -> RunStopped:
        limit = f"the cost limit of ${self.settings.max_cost:g}"
        return RunStopped("cost_limit", f"{what} would pass {limit}. --max-cost sets it.")

    @contextmanager
    def model_call(self, call: ModelCall, most_cost: float) -> Iterator[None]:
        """Record a call, whether it succeeds or not.

        `most_cost` counts against the limit until the real cost is known, if it ever is.
        """
        self._check_calls(self.transcript.spend.model_calls, "model")
        self._spent += most_cost
        call.error = _NO_REPLY
        self.transcript.steps.append(call)
        self.save()
        try:
            yield
        finally:
            if call.cost is not None:
                self._spent += call.cost - most_cost
            elif call.input_tokens or call.output_tokens:
                self._spent += ASSUMED_PRICE.of(call.input_tokens, call.output_tokens) - most_cost
            self.transcript.spend += saved_runs.spend_of(call)
            saved_runs.add_to_ledger(self.transcript.id, call)
            self.save()

    @contextmanager
    def tool_call(self, role: str, tool: str, arguments: dict[str, Any]) -> Iterator[ToolCall]:
        self._check_calls(done := self.transcript.spend.tool_calls, "tool")
        call = ToolCall(
            number=done + 1, role=role, tool=tool, arguments=redacted(arguments), error=_NO_REPLY
        )
        self.transcript.steps.append(call)
        self.transcript.spend += Spend(tool_calls=1)
        self.say(f"  {role}: {call}")
        self.save()
        try:
            yield call
        finally:
            self.save()

    def _check_calls(self, done: int, kind: str) -> None:
        if done >= (most := self.settings.max_calls):
            raise RunStopped(
                "call_limit",
                f"The run reached its call limit of {most:,} {kind} calls. --max-calls sets it.",
            )
