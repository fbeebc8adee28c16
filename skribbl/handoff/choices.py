"""The user's last word on a session's note: lines dropped, added or pinned, in the preview or in the file."""

import re

from msgspec import Struct

from skribbl.handoff.items import SECTIONS, Item, Kind
from skribbl.text import hex_digest, one_line

GOAL_KEY = "goal"
_BULLET = re.compile(r"[-*] +")


class Choices(Struct):
    """Stored in the journal, so fields may be added but not renamed."""

    dropped: list[str] = []  # keys
    added: list[Item] = []
    goal: str = ""  # it takes the place of the goal that the transcript shows

    def drop(self, item: Item) -> None:
        if item.key == GOAL_KEY and not item.session:
            self.goal = ""
        elif item in self.added:
            self.added.remove(item)
        elif item.key not in self.dropped:
            self.dropped.append(item.key)

    def add(self, kind: Kind, text: str) -> None:
        item = own_item(kind, text)
        if item.text and item not in self.added:
            self.added.append(item)

    def edit(self, item: Item, text: str) -> None:
        if item.key == GOAL_KEY and not item.session:
            self.goal = text
        else:
            self.drop(item)
            self.add(item.kind, text)

    def take_edits(self, before: str, after: str, written: list[Item]) -> None:
        """Learn from two versions of a note's text. `written` are the items that it was made from."""
        old, new = read_items(before), read_items(after)
        by_text = {item.shown: item for item in (*written, *self.added)}
        for item in old:
            if item not in new and item.text in by_text:
                self.drop(by_text[item.text])
        for item in new:
            if item not in old:
                self.add(item.kind, item.text)

    def apply(self, items: list[Item]) -> list[Item]:
        kept = [item for item in items if item.key not in self.dropped]
        if self.goal:
            replaced = (*SECTIONS["Goal"], *SECTIONS["Next step"])
            kept = [item for item in kept if item.kind not in replaced]
            kept.insert(0, Item("task", GOAL_KEY, one_line(self.goal).strip(), by_user=True))
        return [*kept, *self.added]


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
