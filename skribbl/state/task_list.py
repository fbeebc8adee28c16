"""The agent's task list, held against the work that it did."""

import re
from collections.abc import Iterator

from msgspec import Struct

from skribbl.events import Todo
from skribbl.redact import excerpt
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.state.facts import Fact
from skribbl.text import count

_LIST_TOOL = re.compile(r"todo|update_plan|task_?(?:create|update|list|get)", re.IGNORECASE)


class TaskList(Struct):
    at: Moment = Moment()  # of its last change
    open: dict[str, int] = {}  # each open item, and how many calls had been made when it was listed
    calls: int = 0  # other than those that keep the list

    def add_action(self, action: Action) -> None:
        if not _LIST_TOOL.search(action.call.name):
            self.calls += 1

    def update(self, items: tuple[Todo, ...], at: Moment) -> list[Fact]:
        """Take in the new list, and tell of an item that was ticked with nothing done."""
        idle = [item.text for item in items if item.status == "done" and self.open.get(item.text) == self.calls]
        self.open = {item.text: self.open.get(item.text, self.calls) for item in items if item.status != "done"}
        self.at = at
        return [Fact("todo-ticked", at, excerpt(text)) for text in idle]

    def left_open(self, turn_start: int) -> Iterator[Fact]:
        """A list that the turn never touched may be long out of date."""
        if self.open and self.at.line >= turn_start:
            yield Fact("todo-open", self.at, excerpt("; ".join(self.open), 120), count(len(self.open), "task"))
