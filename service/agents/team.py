"""One run: the manager delegates, the summary agent writes, and code traces what it wrote."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import pydantic_ai
from pydantic_ai import Agent, Tool
from pydantic_ai.exceptions import AgentRunError, ToolFailed
from pydantic_ai.models import Model
from pydantic_ai.usage import UsageLimits

from service.agents import briefing
from service.agents.excerpts import without_raw_data
from service.agents.metered_model import MeteredModel
from service.agents.recorder import RunRecorder, RunStopped, redacted
from service.agents.roles import MANAGER, ROLES, SPECIALISTS, SUMMARY, instructions
from service.agents.tools import McpTools
from service.agents.tracing.trace import trace
from service.agents.transcript import AgentSetup
from warehouse.build.published import Build
from warehouse.market.consent import may_geocode

# The banner also asks its makers' server for a newer version.
pydantic_ai.BANNER_ENABLED = False

_RETRIES = 2
_UNLIMITED = UsageLimits(request_limit=None)  # the recorder limits the whole team at once
_TASK = {
    "type": "object",
    "properties": {"task": {"type": "string", "description": "What to find out, in plain words."}},
    "required": ["task"],
}


class Team:
    def __init__(
        self, build: Build, models: Mapping[str, Model], tools: McpTools, recorder: RunRecorder
    ) -> None:
        self._build, self._models, self._recorder = build, models, recorder
        self._run = recorder.transcript
        self._briefing = briefing.briefing(build, self._run.question)
        self._reports: list[str] = []
        geocode = bool(may_geocode(build.settings, recorder.settings.geocode))
        held = {role: tools.tools_of(role, recorder, geocode=geocode) for role in SPECIALISTS}
        held[MANAGER] = [self._delegation(role) for role in SPECIALISTS]
        self._agents = {role: self._agent(role, held.get(role, [])) for role in ROLES}

    async def answer(self) -> None:
        """Answer the question, and record how the run ended."""
        try:
            await self._write(await self._manage())
        except RunStopped as stop:
            self._recorder.end(stop.status, str(stop))
        except AgentRunError as error:
            self._recorder.end("failed", f"The model's replies could not be used. {error.message}")
        except asyncio.CancelledError:
            self._recorder.end("interrupted", "The run was interrupted.")
            raise
        else:
            self._recorder.end("answered")

    async def _manage(self) -> str:
        self._recorder.say("The manager is reading the question...")
        try:
            result = await self._agents[MANAGER].run(self._briefing, usage_limits=_UNLIMITED)
        except AgentRunError:
            if not self._reports:
                raise
            return "(none)"
        return redacted(result.output)

    async def _write(self, advice: str) -> None:
        self._recorder.say("The summary agent is writing...")
        parts = [self._briefing, *self._reports, f"The manager's advice:\n{advice}"]
        if caveats := briefing.caveats(self._run):
            parts.append(
                "\n- ".join(["Caveats, which are also printed under the answer:", *caveats])
            )
        writer = self._agents[SUMMARY]
        draft = await writer.run("\n\n".join(parts), usage_limits=_UNLIMITED)
        self._accept(draft.output)
        if untraced := self._run.untraced:
            self._recorder.say(f"Sending it back. Figures not traced: {len(untraced):,}.")
            complaint = [
                "These could not be traced to a tool result:",
                *dict.fromkeys(f"- {one.text}: {one.why_untraced}" for one in untraced),
                "Write the whole answer again. Correct each from the reports, or leave it out.",
            ]
            final = await writer.run(
                "\n".join(complaint), message_history=draft.all_messages(), usage_limits=_UNLIMITED
            )
            self._accept(final.output)

    def _accept(self, answer: str) -> None:
        """Trace and save a draft. It is the answer if the run ends before a better one."""
        run = self._run
        run.answer = redacted(answer).strip()
        run.figures = trace(run.answer, run.question, run.tool_calls)
        run.notes = briefing.notes(self._build, run)
        self._recorder.save()

    def _delegation(self, role: str) -> Tool[object]:
        async def delegate(**arguments: Any) -> str:
            # Small models misname the one argument, or leave it out.
            task = redacted(" ".join(map(str, arguments.values()))) or "Do your part."
            self._recorder.say(f"The {role} agent: {' '.join(task.split())[:120]}")
            prompt = f"{self._briefing}\n\nYour task: {task}"
            try:
                result = await self._agents[role].run(prompt, usage_limits=_UNLIMITED)
            except AgentRunError as error:
                failure = redacted(f"The {role} agent gave no report. {error.message}")
                self._recorder.say(f"  {failure}")
                self._reports.append(failure)
                raise ToolFailed(failure) from None
            report = without_raw_data(redacted(result.output))
            self._reports.append(f"The {role} agent's report:\n{report}")
            return report

        name, job = f"ask_{role}_agent", SPECIALISTS[role].job
        return Tool.from_schema(delegate, name, job, _TASK, sequential=True)

    def _agent(self, role: str, tools: Sequence[Tool[object]]) -> Agent[object, str]:
        endpoint = self._recorder.settings.endpoints[role]
        self._run.agents[role] = AgentSetup(
            model=str(endpoint),
            server=endpoint.server,
            instructions=instructions(role),
            tools=[tool.name for tool in tools],
        )
        return Agent(
            MeteredModel(self._models[role], role, self._recorder),
            name=role,
            instructions=instructions(role),
            tools=tools,
            retries=_RETRIES,
        )
