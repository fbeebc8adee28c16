"""Pairs Claude Code's calls with their results, and keeps the task list that they edit."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from skribbl.agents.claude_code.rows import ApiMessage, ClaudeRow, ContentBlock, Extras, text_of
from skribbl.agents.claude_code.tools import tool_call, tool_result
from skribbl.agents.common.calls import JOB_FIELDS, todo, todos_in
from skribbl.agents.common.fields import Given, text_in
from skribbl.agents.common.recent import remember
from skribbl.events import Change, Event, JobEnded, Todo, Todos, ToolResult

STOP_TOOLS = ("KillShell", "KillBash", "TaskStop")
REPORTING_TOOLS = ("Agent", "Task", "TaskOutput")  # whose results can be a subagent's report
DELEGATED_KEPT = 300
TASKS_KEPT = 100
EARLY_KEPT, LONGEST_EARLY = 4, 30_000
_TASK_CREATED = re.compile(r"Task #(\w+) created successfully: (.*)")
_TASK_STATUS = {
    "TaskList": re.compile(r"^#(\w+) \[(\w+)\] ", re.MULTILINE),
    "TaskGet": re.compile(r"\ATask #(\w+): .*\nStatus: (\w+)"),
}


class ClaudeCalls(Struct):
    open: dict[str, str] = {}  # id to tool name
    early: dict[str, tuple[str, bool]] = {}  # results written before their calls: the text, and whether it failed
    tasks: dict[str, Todo] = {}  # by number
    delegated: list[str] = []  # files that subagents changed, until one reports back

    def add_call(self, call_id: str, name: str, arguments: object, batch: str) -> Iterator[Event]:
        given = arguments if isinstance(arguments, dict) else {}
        remember(self.open, call_id, name)
        yield tool_call(call_id, name, given, batch)
        if name == "TodoWrite" and (todos := todos_in(given.get("todos"))):
            yield todos
        elif name == "TaskUpdate" and str(given.get("taskId")) in self.tasks:
            yield self._update_task(str(given.get("taskId")), given)
        elif name in STOP_TOOLS:
            yield from (JobEnded(str(given[key])) for key in JOB_FIELDS if key in given)
        if call_id in self.early:
            text, failed = self.early.pop(call_id)
            yield from tool_result(call_id, self.open.pop(call_id), text, failed=failed)

    def add_result(self, row: ClaudeRow, block: ContentBlock) -> Iterator[Event]:
        call_id, text = block.tool_use_id or "", text_of(block.content)
        name = self.open.pop(call_id, None)
        if name is None:
            if len(text) <= LONGEST_EARLY:
                remember(self.early, call_id, (text, bool(block.is_error)), EARLY_KEPT)
            return
        extras = row.tool_use_result if isinstance(row.tool_use_result, Extras) else None
        failed = bool(block.is_error)
        denial, version = row.tool_denial_kind, row.version
        for event in tool_result(call_id, name, text, failed=failed, extras=extras, denial=denial, version=version):
            if isinstance(event, ToolResult) and name in REPORTING_TOOLS:
                event.changes, self.delegated = tuple(map(Change, self.delegated)), []
            yield event
        if name == "TaskCreate" and (created := _TASK_CREATED.match(text)):  # only the result has the task's number
            remember(self.tasks, created[1], Todo(created[2]), TASKS_KEPT)
            yield Todos(tuple(self.tasks.values()))
        elif name in _TASK_STATUS:  # other agents of a team work on the same list
            before = dict(self.tasks)
            for number, status in _TASK_STATUS[name].findall(text):
                if number in self.tasks:
                    self.tasks[number] = todo(self.tasks[number].text, status)
            if self.tasks != before:
                yield Todos(tuple(self.tasks.values()))

    def add_progress(self, data: bytes) -> None:
        """Some releases keep a subagent's calls only inside the parent's progress rows."""
        if b'"old_string"' not in data and b'"Write"' not in data:
            return  # these rows are a fifth of some transcripts, so only those that may hold an edit are decoded
        with suppress(LookupError, TypeError, ValueError):
            message = msgspec.convert(msgspec.json.decode(data)["data"]["message"]["message"], ApiMessage)
            uses = (block for block in message.blocks if block.name and isinstance(block.input, dict))
            paths = [change.path for use in uses for change in tool_call("", use.name or "", use.input).changes]
            self.delegated = list(dict.fromkeys([*self.delegated, *paths]))[-DELEGATED_KEPT:]

    def _update_task(self, number: str, given: Given) -> Todos:
        if given.get("status") == "deleted":
            del self.tasks[number]
        elif "status" in given:
            self.tasks[number] = todo(text_in(given, "subject") or self.tasks[number].text, text_in(given, "status"))
        return Todos(tuple(self.tasks.values()))
