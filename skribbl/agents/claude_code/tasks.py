"""Claude Code's two kinds of task list, as one."""

import re

from msgspec import Struct

from skribbl.agents.common.calls import todo, todos_in
from skribbl.agents.common.fields import Given, text_in
from skribbl.agents.common.recent import remember
from skribbl.events import Todo, Todos

MAX_TASKS = 100
_CREATED = re.compile(r"Task #(\w+) created successfully: (.*)")


class TaskList(Struct):
    tasks: dict[str, Todo] = {}

    def called(self, tool: str, given: Given) -> Todos | None:
        if tool == "TodoWrite":
            return todos_in(given.get("todos"))
        if tool != "TaskUpdate" or not (task := self.tasks.get(number := str(given.get("taskId")))):
            return None
        if given.get("status") == "deleted":
            del self.tasks[number]
        elif "status" in given:
            self.tasks[number] = todo(text_in(given, "subject") or task.text, text_in(given, "status"))
        return Todos(tuple(self.tasks.values()))

    def answered(self, tool: str, output: str) -> Todos | None:
        """A new task's number is only in the result."""
        if tool != "TaskCreate" or not (created := _CREATED.match(output)):
            return None
        remember(self.tasks, created[1], Todo(created[2]), MAX_TASKS)
        return Todos(tuple(self.tasks.values()))
