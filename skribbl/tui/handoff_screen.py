"""Writes the note and shows it, with keys to change it, to start the fresh session, or to undo."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from textual import work
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.getters import app
from textual.screen import Screen
from textual.widgets import TextArea

from skribbl.agents.base import Transcript
from skribbl.agents.registry import agent_named
from skribbl.config import Config
from skribbl.errors import SkribblError, naming_errors
from skribbl.handoff import reset
from skribbl.handoff.choices import Choices
from skribbl.handoff.drafting import draft_note, dropped_items
from skribbl.handoff.items import Item
from skribbl.handoff.launch import Launch, in_tmux, installed_agents, prepare_launch, run_here, start_in_tmux
from skribbl.handoff.preview import Preview
from skribbl.session.snapshot import Snapshot
from skribbl.text import clean, clip
from skribbl.tui.app import SkribblApp
from skribbl.tui.audit import AuditBar
from skribbl.tui.background import copy, errors_as_notices, in_thread
from skribbl.tui.drawing import home_path, muted
from skribbl.tui.lists import Choice, PickerScreen
from skribbl.tui.panels.bars import KeyBar, Notice, NoticesPanel
from skribbl.tui.panels.note import NotePanel

PASTE_NOTICE_SECONDS = 60

TakeText = Callable[[Choices, str], None]


class HandoffScreen(Screen[None]):
    app = app(SkribblApp)
    AUTO_FOCUS = "NotePanel"
    BINDINGS = [
        Binding("s", "start", "Start a fresh session that reads the note"),
        Binding("o", "choose_agent", "Start it in another agent"),
        Binding("a", "audit", "Have a fresh model audit the session, and write the note again"),
        Binding("enter", "submit", show=False, priority=True),
        Binding("enter", "edit_line", "Edit the line"),
        Binding("d", "drop", "Drop the line"),
        Binding("b", "bring_back", "Bring back a dropped line"),
        Binding("p", "pin_rule", "Pin a rule: this line, or one that you type"),
        Binding("g", "pin_goal", "Pin a new goal"),
        Binding("e", "edit_file", "Edit the note in $EDITOR"),
        Binding("1", "copy('start')", "Copy the line that starts the fresh session"),
        Binding("2", "copy('compact')", "Copy a compact command with a focus"),
        Binding("3", "copy('reasons')", "Copy a prompt that asks the agent to add its reasons"),
        Binding("u", "undo", "Undo: put back what was there"),
        Binding("escape,q", "back", "Back"),
    ]

    def __init__(self, snapshot: Snapshot, config: Config) -> None:
        super().__init__()
        self._snapshot, self._config = snapshot, config
        self._preview = Preview(snapshot, config)
        self._note, self._box = NotePanel(), TextArea(highlight_cursor_line=False)
        self._take_text: TakeText | None = None  # set while the user is typing

    def compose(self) -> ComposeResult:
        yield NoticesPanel()
        yield AuditBar(self.app.audits, self._write_audited)
        with VerticalScroll(can_focus=False):
            yield self._note
        yield self._box
        yield KeyBar()

    def on_mount(self) -> None:
        self.app.clear_notifications()
        self._write()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._take_text:
            return action in ("submit", "back")
        if action == "copy":
            return parameters[0] in self._texts()
        if action in ("start", "choose_agent", "edit_file", "undo"):
            return self._preview.path is not None
        return action != "submit"

    # Changing the note

    def action_audit(self) -> None:
        snapshot = self._snapshot
        self.app.audits.toggle(snapshot.transcript, self._config, snapshot.line if snapshot.is_past else None)

    @work(exclusive=True)
    async def _write_audited(self, transcript: Transcript) -> None:
        if transcript == self._snapshot.transcript:
            with errors_as_notices(self, "Could not write the note again"):
                self._snapshot = await in_thread(lambda _: self._preview.reread())
                self._write()

    def action_drop(self) -> None:
        if item := self._note.selected:
            self._choose(lambda choices: choices.drop(item))

    def action_bring_back(self) -> None:
        def bring_back(item: Item | None) -> None:
            if item:
                self._choose(lambda choices: choices.bring_back(item))

        if dropped := dropped_items(self._snapshot):
            self.app.push_screen(PickerScreen("Bring back", [Choice(item, item.text) for item in dropped]), bring_back)
        else:
            self.notify("No line was dropped.")

    def action_edit_line(self) -> None:
        if item := self._note.selected:
            self._ask("Edit the line", item.text, lambda choices, text: choices.edit(item, text))
            self._box.move_cursor(self._box.document.end)

    def action_pin_rule(self) -> None:
        item = self._note.selected

        def pin(choices: Choices, text: str) -> None:
            choices.add("rule", text, source=item if item and item.text == text else None)

        self._ask("Pin this as a rule, or type another", item.text if item else "", pin)
        self._box.select_all()

    def action_pin_goal(self) -> None:
        self._ask("What should the next session do?", "", Choices.pin_goal)

    def action_submit(self) -> None:
        take_text, text = self._take_text, self._box.text.strip()
        self.action_back()
        if take_text and text:
            self._choose(lambda choices: take_text(choices, text))

    def action_edit_file(self) -> None:
        if path := self._preview.path:
            with errors_as_notices(self, "Could not edit the note"):
                self._in_terminal(partial(_run_editor, path))
            self._show_file(path)

    def action_undo(self) -> None:
        if path := self._preview.path:
            with errors_as_notices(self, "Could not undo"):
                self._preview.undo()
                self.app.notify(clean(f"{path.name} is as it was before."), title="Undone", markup=False)
                self.dismiss()
                return
            self._show_file(path)  # the writes since the user's edit were undone

    def action_back(self) -> None:
        if self._take_text:
            self._take_text = None
            self.remove_class("-asking")
            self._note.focus(scroll_visible=False)
            self._show_keys()
        else:
            self.dismiss()

    def _ask(self, question: str, text: str, take_text: TakeText) -> None:
        self.app.clear_notifications()  # they would cover the box
        self._take_text = take_text
        self._box.border_title, self._box.text = question, text
        self.add_class("-asking")
        self.set_focus(self._box)
        self.query_one(KeyBar).show([("enter", "save"), ("esc", "cancel")])
        self.call_after_refresh(self._note.scroll_to_cursor)

    def _choose(self, change: Callable[[Choices], None]) -> None:
        with errors_as_notices(self, "Could not change the note"):
            self._preview.choose(change)
            self._write()

    def _write(self) -> None:
        try:
            written = self._preview.write()
        except SkribblError as error:
            note = draft_note(self._snapshot, self._config)
            notices = [Notice("✗", f"Not written: {error}", "$alarm")]
        else:
            note = written.note
            notices = [Notice("✓", f"Wrote {home_path(written.path)}", "$good")]
            notices += [Notice("!", notice, "$warning") for notice in written.notices]
        self.query_one(NoticesPanel).show(notices)
        self._note.show_note(note.markdown(), note.items)
        self._show_keys()

    def _show_file(self, path: Path) -> None:
        with errors_as_notices(self, "Could not read the note"), naming_errors(path):
            text = path.read_text(encoding="utf-8", errors="replace")
            self._note.show_note(text, draft_note(self._snapshot, self._config).items)

    # Going on from it

    def action_start(self) -> None:
        self._start(self._snapshot.transcript.agent)

    def action_choose_agent(self) -> None:
        if agents := installed_agents(self._snapshot.transcript.agent):
            choices = [Choice(agent.name, agent.title, muted(agent.start_command[0])) for agent in agents]
            self.app.push_screen(PickerScreen("Start a fresh session in", choices), self._start)
        else:
            self.notify("No agent's client is on the PATH.", severity="error")

    def action_copy(self, name: str) -> None:
        text = self._texts()[name]
        copy(self.app, text)
        self.app.clear_notifications()
        self.notify(clip(text, 160), title="Copied", markup=False)

    def _start(self, agent: str | None) -> None:
        if not (agent and self._preview.path):
            return
        if self.app.is_demo:
            self.notify("Outside the demo, this starts a fresh session that reads the note.")
            return
        with errors_as_notices(self, "Fresh session"):
            launch = prepare_launch(agent_named(agent), self._snapshot, self._preview.path)
            if launch.to_paste:
                copy(self.app, launch.to_paste)
            if not in_tmux():
                self._in_terminal(partial(_run_client, launch))
            elif launch.to_paste:
                notice = f"{start_in_tmux(launch)} {launch.paste_notice}"
                self.app.notify(notice, timeout=PASTE_NOTICE_SECONDS, markup=False)
            else:
                self.app.notify(start_in_tmux(launch), markup=False)
            self.dismiss()

    def _in_terminal(self, job: Callable[[], None]) -> None:
        """An exception that left `App.suspend` would leave the app suspended, so it is raised afterwards."""
        failure = None
        try:
            with self.app.suspend():
                try:
                    job()
                except SkribblError as error:
                    failure = error
        except SuspendNotSupported:
            raise SkribblError("this terminal cannot be given to another program") from None
        if failure:
            raise failure

    def _show_keys(self) -> None:
        texts, written = self._texts(), self._preview.path is not None
        keys = (
            ("s", "start fresh", written),
            ("o", "other agent", written),
            ("a", "audit", True),
            ("1", "copy start line", "start" in texts),
            ("enter", "edit", True),
            ("d", "drop", True),
            ("b", "bring back", True),
            ("p", "pin rule", True),
            ("g", "goal", True),
            ("2", f"copy {self._snapshot.wording.compact.partition(' ')[0]}", "compact" in texts),
            ("3", "reasons", "reasons" in texts),
            ("e", "editor", written),
            ("u", "undo", written),
            ("esc", "back", True),
        )
        self.query_one(KeyBar).show([(key, label) for key, label, available in keys if available])

    def _texts(self) -> dict[str, str]:
        """What there is to copy."""
        texts = {"compact": reset.compact_command(self._snapshot)}
        if path := self._preview.path:
            texts["start"] = reset.start_line(self._snapshot, path)
            texts["reasons"] = reset.reasons_prompt(self._snapshot, path)
        return {name: text for name, text in texts.items() if text}


def _run_editor(path: Path) -> None:
    try:
        click.edit(filename=str(path))
    except click.ClickException as error:
        raise SkribblError(error.message) from None


def _run_client(launch: Launch) -> None:
    if launch.to_paste:
        click.echo(launch.paste_notice, err=True)
    run_here(launch)
