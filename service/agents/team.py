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
from service.agents.excerpts import in_words
from service.agents.journal import Journal, Stop, scrubbed
from service.agents.meter import Meter
from service.agents.roles import MANAGER, SPECIALISTS, SUMMARY, instructions
from service.agents.toolbox import Toolbox
from service.agents.tracing.trace import trace
from service.agents.transcript import Member, Trace
from warehouse.build.published import Build
from warehouse.market.consent import may_geocode

# The banner also asks its makers' server for a newer version.
pydantic_ai.BANNER_ENABLED = False

_RETRIES = 2
_UNLIMITED = UsageLimits(request_limit=None)  # the journal limits the whole team at once
_TASK = {
    "type": "object",
    "properties": {"task": {"type": "string", "description": "What to find out, in plain words."}},
    "required": ["task"],
}


class Team:
    def __init__(
        self, build: Build, models: Mapping[str, Model], toolbox: Toolbox, journal: Journal
    ) -> None:
        self._build, self._models, self._journal = build, models, journal
        self._run = journal.transcript
        self._briefing = briefing.briefing(build, self._run.question)
        self._reports: list[str] = []
        geocode = bool(may_geocode(build.settings, journal.settings.geocode))
        self._agents = {
            MANAGER: self._agent(MANAGER, [self._delegation(role) for role in SPECIALISTS]),
            **{
                role: self._agent(role, toolbox.tools_of(role, journal, geocode=geocode))
                for role in SPECIALISTS
            },
            SUMMARY: self._agent(SUMMARY, []),
        }

    async def answer(self) -> None:
        """Fill in the journal's transcript, and close it with how the run ended."""
        try:
            await self._write(await self._manage())
        except Stop as stop:
            self._journal.end(stop.status, str(stop))
        except AgentRunError as error:
            self._journal.end("failed", f"The model's replies could not be used. {error.message}")
        except asyncio.CancelledError:
            self._journal.end("interrupted", "The run was interrupted.")
            raise
        else:
            self._journal.end("answered")

    async def _manage(self) -> str:
        self._journal.say("The manager is reading the question...")
        try:
            result = await self._agents[MANAGER].run(self._briefing, usage_limits=_UNLIMITED)
        except AgentRunError:
            if not self._reports:
                raise
            return "(none)"
        return scrubbed(result.output)

    async def _write(self, advice: str) -> None:
        self._journal.say("The summary agent is writing...")
        parts = [self._briefing, *self._reports, f"The manager's advice:\n{advice}"]
        if caveats := briefing.caveats(self._run):
            parts.append(
                "\n- ".join(["Caveats, which are also printed under the answer:", *caveats])
            )
        writer = self._agents[SUMMARY]
        draft = await writer.run("\n\n".join(parts), usage_limits=_UNLIMITED)
        if doubts := self._accept(draft.output):
            self._journal.say(f"Sending it back. Figures not traced: {len(doubts):,}.")
            complaint = [
                "These could not be traced to a tool result:",
                *dict.fromkeys(f"- {one.text}: {one.doubt}" for one in doubts),
                "Write the whole answer again. Correct each from the reports, or leave it out.",
            ]
            final = await writer.run(
                "\n".join(complaint), message_history=draft.all_messages(), usage_limits=_UNLIMITED
            )
            self._accept(final.output)

    def _accept(self, answer: str) -> list[Trace]:
        """A draft stands, with its flags, should the run end before a better one."""
        run = self._run
        run.answer = scrubbed(answer).strip()
        run.figures = trace(run.answer, run.question, run.tool_calls)
        run.notes = briefing.notes(self._build, run)
        self._journal.save()
        return [one for one in run.figures if one.doubt]

    def _delegation(self, role: str) -> Tool[object]:
        async def delegate(**arguments: Any) -> str:
            # Small models misname the one argument, or leave it out.
            task = scrubbed(" ".join(map(str, arguments.values()))) or "Do your part."
            self._journal.say(f"The {role} agent: {' '.join(task.split())[:120]}")
            prompt = f"{self._briefing}\n\nYour task: {task}"
            try:
                result = await self._agents[role].run(prompt, usage_limits=_UNLIMITED)
            except AgentRunError as error:
                failure = scrubbed(f"The {role} agent gave no report. {error.message}")
                self._journal.say(f"  {failure}")
                self._reports.append(failure)
                raise ToolFailed(failure) from None
            report = in_words(scrubbed(result.output))
            self._reports.append(f"The {role} agent's report:\n{report}")
            return report

        name, job = f"ask_{role}_agent", SPECIALISTS[role].job
        return Tool.from_schema(delegate, name, job, _TASK, sequential=True)

    def _agent(self, role: str, tools: Sequence[Tool[object]]) -> Agent[object, str]:
        endpoint = self._journal.settings.endpoints[role]
        self._run.agents[role] = Member(
            model=str(endpoint),
            server=endpoint.server,
            instructions=instructions(role),
            tools=[tool.name for tool in tools],
        )
        return Agent(
            Meter(self._models[role], role, self._journal),
            name=role,
            instructions=instructions(role),
            tools=tools,
            retries=_RETRIES,
        )
