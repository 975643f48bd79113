"""The stored form of a run. Format 1 opens in every later release: only add optional keys."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

FORMAT = 1
LEFT_OUT = "rows_left_out"
"""The key under which a result says how many rows of each list its agent was not shown."""

Verdict = Literal["traced", "question", "absent", "other_row", "chance"]
Status = Literal["unfinished", "answered", "cost_limit", "call_limit", "interrupted", "failed"]
_WHY_UNTRACED: dict[Verdict, str] = {
    "absent": "no tool result holds it",
    "other_row": "it belongs to another row than the one named",
    "chance": "it matches only as any such number might, with its row or field unnamed",
}


class Trace(BaseModel):
    """A figure or id of the answer, and where it came from."""

    text: str
    start: int
    end: int
    verdict: Verdict
    call: int | None = None
    path: str | None = None
    value: int | float | str | None = None

    @property
    def why_untraced(self) -> str | None:
        return _WHY_UNTRACED.get(self.verdict)


class Message(BaseModel):
    kind: str
    """`prompt`, `text`, `thinking`, `tool_call`, `tool_result` or `retry`."""
    text: str
    tool: str | None = None


class ModelCall(BaseModel):
    kind: Literal["model"] = "model"
    role: str
    model: str
    sent: list[Message]
    """What is new since this agent's last call."""
    reply: list[Message] = []
    error: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    tokens_estimated: bool = False
    cost: float | None = 0
    """Dollars; null where the model's price is unknown."""


class ToolCall(BaseModel):
    kind: Literal["tool"] = "tool"
    number: int
    role: str
    tool: str
    arguments: dict[str, Any]
    result: dict[str, Any] | None = None
    """As the agent saw it."""
    error: str | None = None

    def __str__(self) -> str:
        given = ", ".join(
            f"{key}={json.dumps(value, ensure_ascii=False)}"
            for key, value in self.arguments.items()
        )
        return f"{self.tool}({given if len(given) <= 80 else f'{given[:77]}...'})"


class AgentSetup(BaseModel):
    model: str
    server: str | None = None
    """The host, where it is not the provider's own."""
    instructions: str
    tools: list[str]


class Spend(BaseModel):
    model_calls: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float = 0
    unpriced_calls: int = 0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(**{key: value + getattr(other, key) for key, value in self})

    @property
    def dollars(self) -> str:
        known = f"${self.cost:,.4f}"
        if not self.unpriced_calls:
            return known
        unknown = f"unknown for {_counted(self.unpriced_calls, 'call')}"
        return f"{known}, and {unknown}" if self.cost else unknown

    def __str__(self) -> str:
        return (
            f"{_counted(self.model_calls, 'model call')}, {_counted(self.tool_calls, 'tool call')},"
            f" {self.input_tokens + self.output_tokens:,} tokens, {self.seconds:.1f} s,"
            f" cost {self.dollars}"
        )


class Transcript(BaseModel):
    format: int
    id: str
    started: datetime
    question: str
    market: str
    scripted: bool = False
    """Set on a sample whose replies came from a script, not from a model."""
    status: Status = "unfinished"
    reason: str | None = None
    """Why it stopped early."""
    answer: str | None = None
    notes: list[str] = []
    """Written by code: what the market cannot tell, and the tool results' caveats."""
    figures: list[Trace] = []
    """As traced during the run. `--check` and reports trace the answer again."""
    spend: Spend = Spend()
    agents: dict[str, AgentSetup] = {}
    steps: list[Annotated[ModelCall | ToolCall, Field(discriminator="kind")]] = []

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [step for step in self.steps if isinstance(step, ToolCall)]

    @property
    def untraced(self) -> list[Trace]:
        return [figure for figure in self.figures if figure.why_untraced]

    @property
    def markets(self) -> set[str]:
        """The markets that its tool calls read."""
        used = (call.arguments.get("market") for call in self.tool_calls if call.result)
        return {str(market or self.market) for market in used} or {self.market}

    def pieces(self) -> Iterator[tuple[str, Trace | None]]:
        """The answer in parts, each with its trace if it is a figure."""
        answer, at = self.answer or "", 0
        for figure in self.figures:
            yield answer[at : figure.start], None
            yield figure.text, figure
            at = figure.end
        yield answer[at:], None


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
