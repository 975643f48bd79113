"""Wraps a model, so that every request is limited, retried, recorded and priced."""

import asyncio
import json
import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import partial

from pydantic_ai import exceptions, messages
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from service.agents.providers import list_price
from service.agents.recorder import RunRecorder, RunStopped, redacted
from service.agents.settings import ASSUMED_PRICE
from service.agents.transcript import Message, ModelCall

WAITS = (1.0, 2.0, 4.0)
"""Seconds before each further attempt, unless the server asks for a wait of its own."""
_LONGEST_WAIT = 60
_CHARACTERS_PER_TOKEN = 4
_MOST_TOKENS = 10**12
_LONGEST_REPLY, _SHORTEST_REPLY = 8_000, 100
_FRAMING_TOKENS = 600  # a provider adds its own instructions on how to call tools


class MeteredModel(WrapperModel):
    def __init__(self, model: Model, role: str, recorder: RunRecorder) -> None:
        super().__init__(model)
        self._role, self._recorder = role, recorder
        self._endpoint = recorder.settings.endpoints[role]

    async def request(
        self,
        messages: list[messages.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> messages.ModelResponse:
        texts = list(_texts(messages, model_request_parameters))
        most_input = _FRAMING_TOKENS + sum(map(_most_tokens, texts))
        sent, waits = list(_parts(messages[-1])), iter(WAITS)
        while True:
            longest = self._longest_reply(most_input)
            capped = ModelSettings(**(model_settings or {})) | ModelSettings(max_tokens=longest)
            call = ModelCall(role=self._role, model=str(self._endpoint), sent=sent)
            with self._recorder.model_call(call, self._cost_for_limit(most_input, longest)):
                try:
                    reply = await super().request(messages, capped, model_request_parameters)
                    self._record(call, reply, texts)
                except Exception as error:  # a reply of the wrong shape can raise any kind
                    call.error, wait = self._explain(error), _wait(error, next(waits, None))
                    if not isinstance(error, _UNBILLED):
                        call.cost = None
                else:
                    # Half a sentence or half a tool call must not pass for a whole one.
                    if reply.finish_reason == "length" and longest < _LONGEST_REPLY:
                        raise self._recorder.out_of_money("The rest of the model's reply")
                    return reply
            if wait is None:
                raise RunStopped("failed", call.error)
            self._recorder.say(f"  {call.error} Trying again in {wait:g} s.")
            await asyncio.sleep(wait)

    def _longest_reply(self, input_tokens: int) -> int:
        """The most tokens that the money left will pay for, after the request's own."""
        lengths = range(_SHORTEST_REPLY, _LONGEST_REPLY + 1)
        fitting = bisect_right(
            lengths, self._recorder.dollars_left, key=partial(self._cost_for_limit, input_tokens)
        )
        if not fitting:
            raise self._recorder.out_of_money("The next model call")
        return lengths[fitting - 1]

    def _cost_for_limit(self, input_tokens: int, output_tokens: int) -> float:
        cost = self._cost(input_tokens, output_tokens)
        return ASSUMED_PRICE.of(input_tokens, output_tokens) if cost is None else cost

    def _record(self, call: ModelCall, reply: messages.ModelResponse, sent: list[str]) -> None:
        call.reply, call.error = list(_parts(reply)), None
        counts = reply.usage.input_tokens, reply.usage.output_tokens
        # A server that reports no usage must not slip under the cost limit.
        if not any(counts) or not all(0 <= count < _MOST_TOKENS for count in counts):
            counts = _likely_tokens(sent), _likely_tokens(part.text for part in call.reply)
            call.tokens_estimated = True
        call.input_tokens, call.output_tokens = counts
        call.cost = self._cost(*counts)

    def _cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if price := self._recorder.settings.price:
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
            what = (
                f"answered {status}: {_shortened(_message_in(error.body))}.{advice.get(status, '')}"
            )
        elif isinstance(error, exceptions.ModelConnectionError):
            what = f"could not be reached: {_shortened(error)}."
        elif isinstance(error, exceptions.ModelRequestRejectedError):
            what = f"cannot take this request: {_shortened(error)}."
        else:
            what = f"sent a malformed reply: {_shortened(error)}."
        return f"{endpoint}{f' at {endpoint.server}' if endpoint.server else ''} {what}"


_UNBILLED = (
    exceptions.ModelHTTPError,
    exceptions.ModelConnectionError,
    exceptions.ModelRequestRejectedError,
)


def _wait(error: Exception, usual: float | None) -> float | None:
    """Seconds to wait before the next attempt, or None if there should be none."""
    if usual is None or isinstance(error, exceptions.ModelRequestRejectedError):
        return None
    if not isinstance(error, exceptions.ModelHTTPError):
        return usual
    if error.status_code < 500 and error.status_code not in (408, 409, 429):
        return None
    asked = usual if error.retry_after is None else error.retry_after
    return asked if asked <= _LONGEST_WAIT else None


def _message_in(body: object) -> object:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return body or "no reason given"


def _shortened(cause: object) -> str:
    # Redacted before it is cut, which could otherwise leave part of a key.
    return " ".join(redacted(str(cause)).split())[:200].rstrip(".")


def _texts(sent: list[messages.ModelMessage], request: ModelRequestParameters) -> Iterator[str]:
    """Every text that a request is billed for."""
    yield getattr(sent[-1], "instructions", None) or ""
    for tool in request.function_tools:
        yield json.dumps([tool.name, tool.description, tool.parameters_json_schema])
    for message in sent:
        yield from (f"{part.kind} {part.tool} {part.text}" for part in _parts(message))


def _most_tokens(text: str) -> int:
    """An overestimate, since only the provider has the model's tokenizer.

    It allows a token for every three letters, and for every other byte but a single space.
    """
    return len(re.findall(rb" ?[A-Za-z]{1,3}|.", text.encode(), re.DOTALL))


def _likely_tokens(texts: Iterable[str]) -> int:
    return math.ceil(sum(map(len, texts)) / _CHARACTERS_PER_TOKEN)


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
        yield Message(kind=kind, text=redacted(text), tool=redacted(tool))
