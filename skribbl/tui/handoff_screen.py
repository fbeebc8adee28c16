"""Writes the note and shows it, with keys to copy, edit or undo."""

from pathlib import Path

import click
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input

from skribbl.config import Config
from skribbl.errors import SkribblError, reason
from skribbl.handoff import reset, saving
from skribbl.redact import redact
from skribbl.session.snapshot import Snapshot
from skribbl.text import clean, clip
from skribbl.tui.background import copy, errors_as_notices, show_error
from skribbl.tui.drawing import BLANK, hanging, home_path, safe, wrap
from skribbl.tui.panels.bars import KeyBar, Notice, NoticesPanel
from skribbl.tui.panels.base import Panel


class NotePanel(Panel[str]):
    """The note, line for line. Of its Markdown only headings, bullets and code are drawn, so nothing can be a link."""

    def draw(self, shown: str, width: int, height: int | None) -> list[Content]:
        lines: list[Content] = []
        for line in redact(clean(shown)).splitlines():
            if line.startswith("#"):
                if lines and lines[-1]:
                    lines.append(BLANK)
                lines += wrap(safe(line.lstrip("# "), "bold $accent"), width)
            elif line.startswith("- "):
                lines += hanging(Content.styled("•", "$muted"), _with_code(line[2:]), width)
            elif not line.startswith("<!--"):
                lines += wrap(_with_code(line), width)
        return lines


def _with_code(line: str) -> Content:
    """Colour the text between backticks, and drop the backticks."""
    parts = safe(line).plain.split("`")
    if len(parts) % 2 == 0:
        return safe(line)
    return Content.assemble(*((part, "$person" if index % 2 else "") for index, part in enumerate(parts)))


class HandoffScreen(Screen[None]):
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS = [
        Binding("1", "copy('start')", "Copy the line that starts the fresh session"),
        Binding("2", "copy('compact')", "Copy a compact command with a focus"),
        Binding("3", "copy('reasons')", "Copy a prompt that asks the agent to add its reasons"),
        Binding("e", "edit", "Edit the note in $EDITOR"),
        Binding("g", "ask_goal", "Set a new goal"),
        Binding("u", "undo", "Undo: put back what was there"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        super().__init__()
        self._snapshot, self._config = snapshot, config
        self._writes: list[saving.Written] = []  # one for each goal; undo takes them all back

    def compose(self) -> ComposeResult:
        yield NoticesPanel()
        with VerticalScroll():
            yield NotePanel()
        yield Input(placeholder="What should the next session do?", compact=True)
        yield KeyBar()

    def on_mount(self) -> None:
        self.app.clear_notifications()
        self._write()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "copy":
            return parameters[0] in self._texts()
        return bool(self._writes) or action not in ("edit", "undo")

    def action_copy(self, name: str) -> None:
        text = self._texts()[name]
        copy(self.app, text)
        self.app.clear_notifications()
        self.notify(clip(text, 160), title="Copied", markup=False)

    def action_edit(self) -> None:
        path = self._writes[-1].path
        try:
            with self.app.suspend():
                failure = _run_editor(path)
            self.query_one(NotePanel).show(path.read_text(encoding="utf-8", errors="replace"))
        except (SuspendNotSupported, OSError) as error:
            failure = reason(error)
        if failure:
            show_error(self, failure, "Could not edit the note")

    def action_ask_goal(self) -> None:
        self.app.clear_notifications()  # they would cover the line to type in
        self.add_class("-asking")
        self.query_one(Input).focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_back()
        if event.value.strip():
            self._write(event.value.strip())

    def action_undo(self) -> None:
        path = self._writes[-1].path
        with errors_as_notices(self, "Could not undo"):
            while self._writes:
                saving.undo(self._writes[-1])
                self._writes.pop()
            self.app.notify(clean(f"{path.name} is as it was before."), title="Undone", markup=False)
            self.dismiss()

    def action_back(self) -> None:
        if self.has_class("-asking"):
            self.remove_class("-asking")
            self.query_one(VerticalScroll).focus()
        else:
            self.dismiss()

    def _write(self, goal: str = "") -> None:
        try:
            written = saving.hand_off(self._snapshot, self._config, goal=goal)
        except SkribblError as error:
            text = saving.note_text(self._snapshot, self._config, goal=goal)
            notices = [Notice("✗", f"Not written: {error}", "$alarm")]
        else:
            self._writes.append(written)
            text = written.text
            notices = [Notice("✓", f"Wrote {home_path(written.path)}", "$good")]
            notices += [Notice("!", notice, "$warning") for notice in written.notices]
        self.query_one(NoticesPanel).show(notices)
        self.query_one(NotePanel).show(text)
        self._show_keys()

    def _show_keys(self) -> None:
        texts = self._texts()
        keys = (
            ("1", "copy start line", "start" in texts),
            ("2", f"copy {self._snapshot.wording.compact.partition(' ')[0]}", "compact" in texts),
            ("3", "copy reasons prompt", "reasons" in texts),
            ("e", "edit", self._writes),
            ("g", "new goal", True),
            ("u", "undo", self._writes),
            ("esc", "back", True),
        )
        self.query_one(KeyBar).show([(key, label) for key, label, available in keys if available])

    def _texts(self) -> dict[str, str]:
        """What there is to copy."""
        texts = {"compact": reset.compact_command(self._snapshot)}
        if self._writes:
            path = self._writes[-1].path
            texts["start"] = reset.start_line(self._snapshot, path)
            texts["reasons"] = reset.reasons_prompt(self._snapshot, path)
        return {name: text for name, text in texts.items() if text}


def _run_editor(path: Path) -> str:
    """Why it failed, if it did. An exception that left `App.suspend` would leave the app suspended."""
    try:
        click.edit(filename=str(path))
    except click.ClickException as error:
        return error.message
    return ""
