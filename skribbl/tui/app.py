"""The app: how it starts, and the themes, stylesheet, help and command palette that every screen shares."""

import gc
import signal
import sys
import traceback
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec import structs
from rich.console import Console
from rich.text import Text
from textual.app import App, SystemCommand
from textual.binding import ActiveBinding, Binding
from textual.screen import Screen

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.redact import redact
from skribbl.text import clean
from skribbl.tui.audit import AuditRunner
from skribbl.tui.help_screen import HelpScreen
from skribbl.tui.themes import DEFAULT_THEME, FALLBACK_COLORS, load_themes

SWITCH_SECONDS = 0.001  # the screen releases the GIL at each write, and must soon get it back from the reader
GC_THRESHOLDS = (700, 10, 3)  # drawing leaves reference cycles, which must not pile up in a pane that runs all day


class SkribblApp(App[None]):
    TITLE = "skribbl"
    CSS_PATH = "skribbl.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-slim"), (24, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (12, "-short"), (26, "-medium"), (40, "-tall")]
    BINDINGS = [
        Binding("question_mark", "help", "Help"),
        Binding("ctrl+p,colon", "command_palette", "Commands and themes", show=False),
        Binding("q,ctrl+c", "quit", "Quit"),
    ]

    is_demo = False  # if so, no key starts a client or asks a model

    def __init__(self, config: Config, first_screen: Screen[Any]) -> None:
        """The app ends when its first screen is dismissed."""
        super().__init__()
        _hide_locals_in_tracebacks(self.console)
        self.config = config
        self.audits = AuditRunner(self, lambda: self.is_demo)
        self.animation_level = "none"
        self.first_screen = first_screen
        themes, self.theme_faults = load_themes()
        for theme in themes.values():
            self.register_theme(theme)
        known = config.theme in self.available_themes
        if not known:
            self.theme_faults.append(f"No theme is named {config.theme!r}; there are {', '.join(themes)}")
        self.theme = config.theme if known else DEFAULT_THEME

    def on_mount(self) -> None:
        self.push_screen(self.first_screen, lambda _: self.exit())
        for fault in self.theme_faults:
            self.notify(clean(fault), title="Theme", severity="warning", timeout=15, markup=False)

    def get_css_variables(self) -> dict[str, str]:
        variables = super().get_css_variables()
        for name, fallback in FALLBACK_COLORS.items():
            variables.setdefault(name, variables.get(fallback, variables["foreground"]))
        return variables

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        """Each action of the screen that has a key, then the choice of theme."""
        actions = {active.binding.action: active for active in reversed(self._own_bindings(screen))}
        for action, (node, binding, *_) in actions.items():
            if binding.show:
                explanation = f"{self.get_key_display(binding)}  {binding.tooltip}"
                yield SystemCommand(binding.description, explanation, partial(self.run_action, action, node))
        yield SystemCommand("Theme", "Try another theme", self.action_change_theme)

    def action_help(self) -> None:
        self.push_screen(HelpScreen([active.binding for active in self._own_bindings(self.screen)]))

    def write_to_terminal(self, sequence: str) -> None:
        """Send an escape sequence. It goes to the stream that Textual draws on, whose lock keeps each write whole."""
        terminal = sys.__stdout__ if sys.platform == "win32" else sys.__stderr__
        if terminal and not self.is_headless:
            terminal.buffer.write(sequence.encode())
            terminal.buffer.flush()

    def _own_bindings(self, screen: Screen[Any]) -> list[ActiveBinding]:
        """The active bindings, without those that Textual gives every screen and scrolling widget."""
        return [
            active
            for active in screen.active_bindings.values()
            if any(
                (active.binding.key, active.binding.action) == (binding.key, binding.action)
                for kind in type(active.node).__mro__
                if kind.__module__.startswith("skribbl.")
                for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ()))
            )
        ]


def run_app(screen: Screen[Any], config: Config, theme: str | None) -> int:
    """Returns the exit code."""
    app = SkribblApp(structs.replace(config, theme=theme or config.theme), screen)
    if theme and app.theme != theme:
        raise SkribblError("; ".join(app.theme_faults))
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(*GC_THRESHOLDS)
    signal.signal(signal.SIGTERM, _exit_on_signal)
    app.run()
    return app.return_code or 0


def _exit_on_signal(number: int, _frame: object) -> None:
    """Exit by an exception, so that Textual restores the terminal."""
    sys.exit(128 + number)


def _hide_locals_in_tracebacks(console: Console) -> None:
    """Textual's crash report prints local variables, which hold text from the transcript. It has no option for that."""
    render = console.render

    def render_without_locals(renderable: Any, options: Any = None) -> Any:
        if type(renderable).__module__ == "rich.traceback":  # importing it would cost 3 MB
            renderable = Text(redact(clean(traceback.format_exc())))
        return render(renderable, options)

    console.render = render_without_locals  # type: ignore[method-assign]
