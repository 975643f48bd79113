"""A model server on loopback that speaks Anthropic's and OpenAI's protocols from a script."""

import json
import re
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

from tests.support.servers import on_loopback

KEY = "sk-scripted-0123456789abcdef"
SEALED = "sealed-reasoning"
TOKENS_IN, TOKENS_OUT = 1000, 100


class Use(NamedTuple):
    tool: str
    arguments: object = None


class Raw(NamedTuple):
    status: int
    body: str
    headers: tuple = (("retry-after", "0"),)


def at_full_length(heard):
    """A reply as long as the request allows, and a bill for a token in every three characters."""
    caps = ("max_tokens", "max_completion_tokens", "max_output_tokens")
    most = next(heard.body[cap] for cap in caps if heard.body.get(cap))
    sent, model = len(heard.text) // 3, heard.body["model"]
    if heard.path == "/v1/messages":
        reply = _anthropic("And so", model, "long") | {"stop_reason": "max_tokens"}
        reply["usage"] = {"input_tokens": sent, "output_tokens": most}
    elif heard.path == "/v1/responses":
        reply = _responses("And so", model, "long") | {"status": "incomplete"}
        reply["incomplete_details"] = {"reason": "max_output_tokens"}
        reply["usage"] |= {"input_tokens": sent, "output_tokens": most}
    else:
        reply = _openai("And so", model, "long")
        reply["choices"][0]["finish_reason"] = "length"
        reply["usage"] = {
            "prompt_tokens": sent,
            "completion_tokens": most,
            "total_tokens": sent + most,
        }
    return Raw(200, json.dumps(reply), ())


def ask(role, task="Do your part."):
    return Use(f"ask_{role}_agent", {"task": task})


@dataclass
class Heard:
    """A request, in terms that the protocols share."""

    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def role(self):
        system = json.dumps(
            self.body.get("system") or self.body.get("instructions") or self.body["messages"][0]
        )
        if own := re.search(r"You are the (\w+) agent", system):
            return own[1]
        return "manager" if "You manage a team" in system else "summary"

    @property
    def tools(self):
        return {tool.get("function", tool)["name"] for tool in self.body.get("tools", [])}

    @property
    def last(self):
        """The text of the newest message: a prompt, or a tool's result."""
        newest = (self.body.get("messages") or self.body["input"])[-1]
        content = newest.get("content") or newest["output"]
        while not isinstance(content, str):
            content = content[-1].get("text") or content[-1]["content"]
        return content


@dataclass
class Scripted:
    url: str = ""
    script: dict = field(default_factory=dict)
    """Each role's turns: text, a `Use`, a `Raw`, or a function from the `Heard` to one of them."""
    heard: list = field(default_factory=list)

    def play(self, **script):
        self.script, self.heard = {role: list(turns) for role, turns in script.items()}, []

    def of(self, role):
        return [one for one in self.heard if one.role == role]

    def variables(self, protocol):
        """The provider's usual variables, pointed at this server."""
        url = self.url + "/v1" * (protocol == "openai")
        name = protocol.upper()
        return {f"{name}_API_KEY": KEY, f"{name}_BASE_URL": url, "NO_PROXY": "127.0.0.1"}

    def answer(self, heard):
        self.heard.append(heard)
        turns = self.script.get(heard.role) or [Raw(400, f"No turn is left for {heard.role}")]
        turn = turns.pop(0)
        turn = turn(heard) if callable(turn) else turn
        if isinstance(turn, Raw):
            return turn
        speak = {
            "/v1/messages": _anthropic,
            "/v1/chat/completions": _openai,
            "/v1/responses": _responses,
        }[heard.path]
        return Raw(200, json.dumps(speak(turn, heard.body["model"], f"id_{uuid.uuid4().hex}")), ())


def _anthropic(turn, model, name):
    uses = isinstance(turn, Use)
    block = (
        {"type": "tool_use", "id": name, "name": turn.tool, "input": turn.arguments or {}}
        if uses
        else {"type": "text", "text": turn}
    )
    return {
        "id": name,
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "stop_reason": "tool_use" if uses else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT},
    }


def _openai(turn, model, name):
    message = {"role": "assistant", "content": turn}
    if uses := isinstance(turn, Use):
        given = turn.arguments or {}
        call = {
            "name": turn.tool,
            "arguments": given if isinstance(given, str) else json.dumps(given),
        }
        message |= {
            "content": None,
            "tool_calls": [{"id": name, "type": "function", "function": call}],
        }
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
    return {
        "id": name,
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [
            {"index": 0, "message": message, "finish_reason": "tool_calls" if uses else "stop"}
        ],
        "usage": usage | {"total_tokens": TOKENS_IN + TOKENS_OUT},
    }


def _responses(turn, model, name):
    """OpenAI's Responses API, from a model that reasons first."""
    said = _openai(turn, model, name)["choices"][0]["message"]
    if isinstance(turn, Use):
        item = {"type": "function_call", "call_id": name, **said["tool_calls"][0]["function"]}
    else:
        text = {"type": "output_text", "text": turn, "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [text]}
    thought = {"type": "reasoning", "id": f"rs_{name}", "summary": [], "encrypted_content": SEALED}
    return {
        "id": f"resp_{name}",
        "object": "response",
        "created_at": 1,
        "status": "completed",
        "model": model,
        "output": [thought, item | {"id": f"item_{name}", "status": "completed"}],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": TOKENS_IN,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": TOKENS_OUT,
            "output_tokens_details": {"reasoning_tokens": 60},
            "total_tokens": TOKENS_IN + TOKENS_OUT,
        },
    }


@contextmanager
def scripted_server():
    model = Scripted()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            headers = {name.lower(): value for name, value in self.headers.items()}
            reply = model.answer(Heard(self.path.partition("?")[0], headers, body))
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for header in (("content-type", "application/json"), *reply.headers):
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply.body.encode())

    with on_loopback(Handler) as url:
        model.url = url
        yield model


def best_area(heard):
    """The analysis agent's report, read from the tool's result as a model would."""
    cell = json.loads(heard.last)["hexes"][0]
    return f"Cell {cell['h3']} scores {cell['score']:.2f}, with {cell['pop']:,.0f} residents."


def from_report(heard):
    return "1. " + re.search(r"Cell \w+ scores .*? residents\.", heard.text)[0]


SCOUTING = {
    "manager": [ask("analysis", "Rank the cells."), "Give the best cell."],
    "analysis": [Use("overlay_suitability", {"top_n": 5}), best_area],
    "summary": [from_report],
}
