"""Claude Code's two kinds of task list, as one."""

import re
from typing import Any, Literal

from msgspec import Struct

from skribbl.events import Todo, Todos

MAX_TASKS = 100
STATUSES: dict[object, Literal["active", "done"]] = {"in_progress": "active", "completed": "done"}
_CREATED = re.compile(r"Task #(\w+) created successfully: (.*)")


class TaskList(Struct):
    tasks: dict[str, Todo] = {}

    def called(self, tool: str, given: dict[str, Any]) -> Todos | None:
        if tool == "TodoWrite" and isinstance(todos := given.get("todos"), list):
            items = [todo for todo in todos if isinstance(todo, dict)]
            return Todos(tuple(_todo(item.get("content"), item.get("status")) for item in items))
        if tool != "TaskUpdate" or not (task := self.tasks.get(number := str(given.get("taskId")))):
            return None
        if given.get("status") == "deleted":
            del self.tasks[number]
        elif "status" in given:
            self.tasks[number] = _todo(given.get("subject") or task.text, given["status"])
        return Todos(tuple(self.tasks.values()))

    def answered(self, tool: str, output: str) -> Todos | None:
        """A new task's number is only in the result."""
        if tool != "TaskCreate" or not (created := _CREATED.match(output)):
            return None
        self.tasks[created[1]] = Todo(created[2])
        if len(self.tasks) > MAX_TASKS:
            del self.tasks[next(iter(self.tasks))]
        return Todos(tuple(self.tasks.values()))


def _todo(text: object, status: object) -> Todo:
    return Todo(str(text or ""), STATUSES.get(str(status), "pending"))
