"""Every request to a model goes through here, to be limited, retried, recorded and priced."""

import asyncio
import json
import math
from collections.abc import Iterable, Iterator

from pydantic_ai import exceptions, messages
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from service.agents.journal import Journal, Stop, scrubbed
from service.agents.providers import list_price
from service.agents.settings import ASSUMED_PRICE
from service.agents.transcript import Message, ModelCall

WAITS = (1.0, 2.0, 4.0)
"""Seconds before each further attempt, unless the server asks for a wait of its own."""
_LONGEST_WAIT = 60
_CHARACTERS_PER_TOKEN = 4
_MOST_TOKENS = 10**12


class Meter(WrapperModel):
    def __init__(self, model: Model, role: str, journal: Journal) -> None:
        super().__init__(model)
        self._role, self._journal = role, journal
        self._endpoint = journal.settings.endpoints[role]

    async def request(
        self,
        messages: list[messages.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> messages.ModelResponse:
        tools = (tool.parameters_json_schema for tool in model_request_parameters.function_tools)
        size = _tokens(part for message in messages for part in _parts(message))
        size += len(json.dumps(list(tools))) // _CHARACTERS_PER_TOKEN
        least = self._cost(size, 0)
        least = ASSUMED_PRICE.of(size, 0) if least is None else least
        sent, waits = list(_parts(messages[-1])), iter(WAITS)
        while True:
            call = ModelCall(role=self._role, model=str(self._endpoint), sent=sent)
            with self._journal.model_call(call, least):
                try:
                    reply = await super().request(
                        messages, model_settings, model_request_parameters
                    )
                    self._record(call, reply, size)
                    return reply
                except Exception as error:  # a reply of the wrong shape can raise any kind
                    call.error, wait = self._explain(error), _wait(error, next(waits, None))
                    if not isinstance(error, _UNBILLED):
                        call.cost = None
            if wait is None:
                raise Stop("failed", call.error)
            self._journal.say(f"  {call.error} Trying again in {wait:g} s.")
            await asyncio.sleep(wait)

    def _record(self, call: ModelCall, reply: messages.ModelResponse, size: int) -> None:
        call.reply, call.error = list(_parts(reply)), None
        counts = reply.usage.input_tokens, reply.usage.output_tokens
        # A server that reports no usage must not slip under the cost limit.
        if not any(counts) or not all(0 <= count < _MOST_TOKENS for count in counts):
            counts, call.tokens_estimated = (size, _tokens(call.reply)), True
        call.input_tokens, call.output_tokens = counts
        call.cost = self._cost(*counts)

    def _cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if price := self._journal.settings.price:
            return price.of(input_tokens, output_tokens)
        return list_price(self._endpoint, input_tokens, output_tokens)

    def _explain(self, error: Exception) -> str:
        endpoint = self._endpoint
        if isinstance(error, exceptions.ModelHTTPError):
            status = error.status_code
            advice = {
                401: f" Check {endpoint.key_variable}.",
                404: f" Check the model's name, and {endpoint.provider.upper()}_BASE_URL.",
                429: " That is its rate limit or quota.",
            }
            what = f"answered {status}: {_brief(_message_in(error.body))}.{advice.get(status, '')}"
        elif isinstance(error, exceptions.ModelConnectionError):
            what = f"could not be reached: {_brief(error)}."
        elif isinstance(error, exceptions.ModelRequestRejectedError):
            what = f"cannot take this request: {_brief(error)}."
        else:
            what = f"sent a malformed reply: {_brief(error)}."
        return f"{endpoint}{f' at {endpoint.server}' if endpoint.server else ''} {what}"


_UNBILLED = (
    exceptions.ModelHTTPError,
    exceptions.ModelConnectionError,
    exceptions.ModelRequestRejectedError,
)


def _wait(error: Exception, usual: float | None) -> float | None:
    """None if another attempt is of no use."""
    if usual is None or isinstance(error, exceptions.ModelRequestRejectedError):
        return None
    if not isinstance(error, exceptions.ModelHTTPError):
        return usual
    if error.status_code < 500 and error.status_code not in (408, 409, 429):
        return None
    try:
        asked = float((error.headers or {}).get("retry-after", usual))
    except ValueError:
        return usual
    return asked if 0 <= asked <= _LONGEST_WAIT else None


def _message_in(body: object) -> object:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return body or "no reason given"


def _brief(cause: object) -> str:
    # Scrubbed before it is cut, which could otherwise leave part of a key.
    return " ".join(scrubbed(str(cause)).split())[:200].rstrip(".")


def _tokens(parts: Iterable[Message]) -> int:
    return math.ceil(sum(len(part.text) for part in parts) / _CHARACTERS_PER_TOKEN)


def _parts(message: messages.ModelMessage) -> Iterator[Message]:
    for part in message.parts:
        match part:
            case messages.UserPromptPart():
                kind, text = "prompt", str(part.content)
            case messages.TextPart() | messages.ThinkingPart():
                kind, text = part.part_kind, part.content
            case messages.ToolCallPart():
                kind = "tool_call"
                text = part.args if isinstance(part.args, str) else json.dumps(part.args)
            case messages.ToolReturnPart():
                kind, text = "tool_result", part.model_response_str()
            case messages.RetryPromptPart():
                kind, text = "retry", part.model_response()
            case _:
                continue
        tool = getattr(part, "tool_name", None)
        yield Message(kind=kind, text=scrubbed(text), tool=scrubbed(tool))
