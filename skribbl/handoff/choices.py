"""The user's last word on a session's note: lines dropped, added or pinned, in the preview or in the file."""

import re

from msgspec import Struct
from msgspec.structs import replace

from skribbl.handoff.items import SECTIONS, Item, Kind, section_of
from skribbl.text import hex_digest, one_line

GOAL_KEY = "goal"
_BULLET = re.compile(r"[-*] +")


class Choices(Struct):
    """Stored in the journal, so fields may be added but not renamed."""

    dropped: list[str] = []  # keys
    added: list[Item] = []
    goal: str = ""  # it takes the place of the goal that the transcript shows

    @property
    def own_items(self) -> list[Item]:
        """All that the user wrote or pinned, dropped or not."""
        goal = [Item("task", GOAL_KEY, self.goal, by_user=True)] if self.goal else []
        return [*goal, *self.added]

    def drop(self, item: Item) -> None:
        if item.key not in self.dropped:
            self.dropped.append(item.key)

    def bring_back(self, item: Item) -> None:
        self.dropped = [key for key in self.dropped if key != item.key]

    def pin_goal(self, text: str) -> None:
        if goal := one_line(text).strip():
            self.goal = goal
            self.dropped = [key for key in self.dropped if key != GOAL_KEY]

    def add(self, kind: Kind, text: str, source: Item | None = None) -> None:
        """A line that was made from another keeps the reference of that `source`."""
        item = own_item(kind, text)
        if source:
            item = replace(item, lines=source.lines, session=source.session)
        if item.text:
            self.added = [*(other for other in self.added if other.key != item.key), item]
            self.bring_back(item)

    def edit(self, item: Item, text: str) -> None:
        if item.key == GOAL_KEY:
            self.pin_goal(text)
        elif text != item.text:
            self.drop(item)
            self.add(item.kind, text, source=item)

    def take_edits(self, before: str, after: str, written: list[Item]) -> None:
        """Learn from two versions of a note's text. `written` are the items that it was made from."""
        old, new = read_items(before), read_items(after)
        by_text = {item.shown: item for item in (*written, *self.own_items)}
        removed = [by_text[line.text] for line in old if line not in new and line.text in by_text]
        for item in removed:
            self.drop(item)
        for line in new:
            if line in old:
                continue
            source = next((item for item in removed if _became(item, line)), None)
            if not source:
                self.add(line.kind, line.text)
                continue
            removed.remove(source)
            text = line.text.removesuffix(_reference(source))
            if source.key == GOAL_KEY:
                self.pin_goal(text)
            elif section_of(source.kind) == section_of(line.kind):
                self.add(source.kind, text, source)
            else:
                self.add(line.kind, text, source)

    def apply(self, items: list[Item]) -> list[Item]:
        if self.goal and GOAL_KEY not in self.dropped:
            replaced = (*SECTIONS["Goal"], *SECTIONS["Next step"])
            items = [item for item in items if item.kind not in replaced]
        by_key = {item.key: item for item in self.own_items}
        items = [*(item for item in items if item.key not in by_key), *by_key.values()]
        return [item for item in items if item.key not in self.dropped]


def _reference(item: Item) -> str:
    return item.shown.removeprefix(item.text)


def _became(item: Item, line: Item) -> bool:
    """Whether a new line in the file is this item, reworded."""
    if item.key == GOAL_KEY:
        return line.kind == "task"
    return bool(item.lines) and line.text.endswith(_reference(item))


def own_item(kind: Kind, text: str) -> Item:
    text = one_line(text).strip()
    return Item(kind, f"own {hex_digest(text)}", text, by_user=True)


def read_items(body: str) -> list[Item]:
    """Each line of a note's text, as if the user had written it under its heading."""
    items = []
    kind: Kind = "other"
    for line in filter(None, map(str.strip, body.split("\n"))):
        if line.startswith("## "):
            kind = SECTIONS.get(line[3:].strip(), ("other",))[0]
        elif bullet := _BULLET.match(line):
            items.append(own_item(kind, line[bullet.end() :]))
        else:
            items.append(own_item("other" if line.startswith("#") else kind, line))
    return items
