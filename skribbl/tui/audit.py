"""Audits from the screens: asking for consent, running in the background, and showing progress and spend.

The modules that ask a model are imported on first use, since most runs never need them.
"""

import time
from collections.abc import Callable, Iterator
from threading import Event
from typing import TYPE_CHECKING, Any

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.signal import Signal

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import PostponedError, SkribblError
from skribbl.session.audits import Audit
from skribbl.session.snapshot import Snapshot
from skribbl.text import short_duration
from skribbl.tui.background import Stop, in_thread, show_error
from skribbl.tui.drawing import BLANK, hanging, heading, muted, safe, wrap
from skribbl.tui.panels.bars import KeyBar, Notice, NoticesPanel
from skribbl.tui.panels.base import Panel

if TYPE_CHECKING:
    from skribbl.audit.plan import Plan

NOTICE_SECONDS = 15


class AuditRunner:
    """One for the app, so that an audit that is being paid for goes on when its screen is left."""

    def __init__(self, app: App[Any], is_demo: Callable[[], bool]) -> None:
        self.changed = Signal[None](app, "audit changed")
        self.stored = Signal[Transcript](app, "audit stored")
        self.progress = ""  # empty unless an audit is running
        self.postponed: dict[Transcript, str] = {}  # why the last live audit did not run
        self._app, self._is_demo, self._stopped = app, is_demo, Event()

    def toggle(self, transcript: Transcript, config: Config, at: int | None) -> None:
        """Start an audit up to this line, or stop the one that is running."""
        if self.progress:
            self._stopped.set()
        else:
            self.start(transcript, config, at, live=False)

    def start(self, transcript: Transcript, config: Config, at: int | None, *, live: bool) -> None:
        if self._is_demo():
            self._app.notify("Outside the demo, this has a fresh model read the session.")
            return
        self._stopped.clear()
        self.postponed.pop(transcript, None)
        self._show("Preparing the audit")
        self._app.run_worker(self._audit(transcript, config, at, live=live))

    async def _audit(self, transcript: Transcript, config: Config, at: int | None, *, live: bool) -> None:
        from skribbl.audit.plan import plan_audit
        from skribbl.audit.run import summary

        parts: list[Audit] = []
        try:
            plan = await in_thread(lambda _: plan_audit(transcript, config, at))
            if plan and not self._stopped.is_set() and await self._is_allowed(plan, live=live):
                await self._run(plan, parts, live=live)
            elif not (plan or live):
                self._app.notify("There is nothing new to audit.")
        except SkribblError as error:
            if self._stopped.is_set():
                self._app.notify("The audit was stopped.")
            elif live and isinstance(error, PostponedError):
                self.postponed[transcript] = str(error)
            else:
                show_error(self._app.screen, str(error), "Could not audit", NOTICE_SECONDS)
        self._show("")
        if parts:
            self.stored.publish(transcript)
            if not live:
                self._app.notify(summary(parts), title="Audited", timeout=NOTICE_SECONDS, markup=False)

    async def _is_allowed(self, plan: "Plan", *, live: bool) -> bool:
        """A key is easily pressed, so an audit of several calls is asked about each time."""
        from skribbl.audit.plan import has_consent, remember_consent

        if has_consent(plan.auditor) and (live or plan.calls == 1):
            return True
        if live:
            raise PostponedError("press a once, to agree to what is sent")
        agreed = await self._app.push_screen_wait(ConsentScreen(plan))
        if agreed:
            remember_consent(plan.auditor)
        return bool(agreed)

    async def _run(self, plan: "Plan", parts: list[Audit], *, live: bool) -> None:
        """Adds each part to the list as it is stored, since a later one may fail."""
        from skribbl.audit.run import run_audit

        calls, began = ["Preparing the audit"], time.monotonic()

        def job(is_cancelled: Stop) -> None:
            for part in run_audit(plan, calls.append, lambda: is_cancelled() or self._stopped.is_set(), live=live):
                parts.append(part)

        async def tick() -> None:
            self._show(f"{calls[-1]} · {short_duration(time.monotonic() - began)} · a stops it")

        await in_thread(job, tick)

    def _show(self, progress: str) -> None:
        self.progress = progress
        self.changed.publish(None)


class TermsPanel(Panel["Plan"]):
    def draw(self, shown: "Plan", width: int, height: int | None) -> list[Content]:
        lines = [heading("Audit", width), *wrap(safe("Send this session to a model?", "bold"), width), BLANK]
        for label, text in shown.terms:
            lines += hanging(muted(label.ljust(5)), safe(text), width)
        remark = "A yes is remembered for this recipient. To read the text first: skribbl audit --print-prompt"
        return [*lines, BLANK, *wrap(muted(remark), width)]


class ConsentScreen(ModalScreen[bool]):
    DEFAULT_CLASSES = "sheet"
    BINDINGS = [Binding("y", "dismiss(True)", "Send it"), Binding("n,escape,q", "dismiss(False)", "Cancel")]

    def __init__(self, plan: "Plan") -> None:
        super().__init__()
        self._plan = plan

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="page"):
            yield TermsPanel(self._plan)
            yield KeyBar([("y", "send it"), ("esc", "cancel")])


class AuditBar(NoticesPanel):
    """The running audit's progress. It tells its screen when an audit of a session was stored."""

    def __init__(self, runner: AuditRunner, on_stored: Callable[[Transcript], object] | None = None) -> None:
        super().__init__()
        self._runner, self._on_stored = runner, on_stored

    def on_mount(self) -> None:
        self._runner.changed.subscribe(self, lambda _: self._update())
        if self._on_stored:
            self._runner.stored.subscribe(self, self._on_stored)
        self._update()

    def _update(self) -> None:
        self.show(list(self._notices()))

    def _notices(self) -> Iterator[Notice]:
        if self._runner.progress:
            yield Notice("▸", self._runner.progress, "$accent")


class LiveAuditBar(AuditBar):
    """In live mode it also starts an audit after each turn of real work, and shows what those have cost."""

    def __init__(self, runner: AuditRunner, on_stored: Callable[[Transcript], object], config: Config) -> None:
        super().__init__(runner, on_stored)
        self._config = config
        self._transcript: Transcript | None = None
        self._handled = 0  # the line at which the last turn that was considered ended

    def follow(self, snapshot: Snapshot) -> None:
        """A turn that had ended before the pane saw the session is not audited: opening it must cost nothing."""
        if not self._config.audit.live:
            return
        receipt = snapshot.ledger.receipt
        if snapshot.transcript != self._transcript:
            self._transcript, self._handled = snapshot.transcript, receipt.at.line if receipt else 0
            self._update()
        is_busy = snapshot.status.state == "working" or bool(self._runner.progress)
        if not receipt or receipt.at.line <= self._handled or is_busy:
            return
        self._handled = receipt.at.line
        is_audited = any(audit.last_line >= receipt.at.line for audit in snapshot.audits)
        if receipt.shows_work and not is_audited:
            self._runner.start(snapshot.transcript, self._config, snapshot.line, live=True)

    def _notices(self) -> Iterator[Notice]:
        if self._runner.progress or not self._transcript:
            yield from super()._notices()
            return
        from skribbl.audit.budget import Budget

        try:
            text = f"Live audit: {Budget(self._transcript, self._config.audit).text}"
        except SkribblError as error:
            yield Notice("✗", str(error), "$alarm")
            return
        reason = self._runner.postponed.get(self._transcript)
        yield Notice("a", f"{text} · paused: {reason}" if reason else text, "$muted")
