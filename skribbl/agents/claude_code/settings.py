"""Claude Code's settings, and the context size at which they make a session compact.

Only named keys are ever used: the settings files can hold secrets.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from skribbl.agents.base import Limit, WindowFacts, home_folder
from skribbl.agents.common.fields import Given, whole_number
from skribbl.agents.common.limits import first_not_passed, whole_window
from skribbl.agents.common.settings import first_setting, read_json
from skribbl.projects import checkout_of, main_checkout
from skribbl.text import short_tokens

STANDARD_WINDOW = 200_000
LARGE_WINDOW = 1_000_000
LARGE_SUFFIX = "[1m]"  # on a model's id, asks for the large window
MIN_COMPACT_WINDOW = 100_000
REDUCED_COMPACT_WINDOW = 400_000  # the default in a terminal that fetches no flags from the server
RESERVE = 33_000  # the client compacts this far short of a window
_NATIVE_LARGE = re.compile(r"opus-4-[7-9]\b|(opus|sonnet|haiku)-[5-9]\b|fable|mythos")
_NO_RESERVE = re.compile(r"(haiku|sonnet)-4-5\b")  # these compact only when the API refuses the prompt
_STATED = re.compile(
    r"(?:\*\*Tokens:\*\* \S{1,9} /|[Aa]uto-compact window[^\n]{0,120}? to) (\d{1,4}(?:\.\d)?)([km])\b", re.IGNORECASE
)


def config_folder() -> Path:
    return home_folder("CLAUDE_CONFIG_DIR", ".claude")


class Settings:
    """The settings of a session that was started in a folder. The `env` of a file overrides the shell's."""

    def __init__(self, folder: str) -> None:
        files = [*_project_files(Path(folder)), config_folder() / "settings.json"]
        self._layers: list[Given] = [*map(read_json, files), {"env": dict(os.environ)}]

    def get(self, *path: str) -> object:
        return first_setting(self._layers, *path)

    def is_on(self, variable: str) -> bool:
        return str(self.get("env", variable)).lower() in ("1", "true", "yes", "on")


def stated_window(text: str) -> int | None:
    """The auto-compact window, from the report of /context or /autocompact, or the client's own notice."""
    stated = _STATED.search(text, 0, 600)
    if not stated:
        return None
    return round(float(stated[1]) * (1e3 if stated[2] in "kK" else 1e6))


def compaction_point(facts: WindowFacts) -> Limit | None:
    settings = Settings(facts.folder)
    native = bool(_NATIVE_LARGE.search(facts.model)) and not settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT")
    whole = _model_window(facts, settings, native)
    if whole is None:
        return None
    disabled = settings.is_on("DISABLE_AUTO_COMPACT") or settings.is_on("DISABLE_COMPACT")
    if disabled or settings.get("autoCompactEnabled") is False:
        return Limit(whole.tokens, f"{whole.origin}; auto-compact is off", whole.guessed)

    chosen = list(_chosen_windows(facts, settings))
    windows = [window if window.tokens < whole.tokens else whole for window in chosen]
    windows.append(_default_window(facts, settings, whole) if native else whole)
    windows.append(whole)
    large_on_request = whole.tokens > STANDARD_WINDOW and not native and not chosen
    has_no_reserve = bool(_NO_RESERVE.search(facts.model)) or (large_on_request and _is_claude(facts.model))
    points = [window if window == whole and has_no_reserve else _less_reserve(window, whole) for window in windows]
    expected = _lowered(points[0], windows[0].tokens, settings)
    return first_not_passed(facts.peak, expected, *points, whole)


def _model_window(facts: WindowFacts, settings: Settings, native: bool) -> Limit | None:
    declared = facts.window
    if not declared and (not _is_claude(facts.model) or settings.is_on("DISABLE_COMPACT")):
        declared = whole_number(settings.get("env", "CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    if declared and declared >= facts.peak:
        return whole_window(declared)
    if not native and facts.peak <= STANDARD_WINDOW:
        return whole_window(STANDARD_WINDOW, guessed=True)
    if facts.peak <= LARGE_WINDOW:
        return whole_window(LARGE_WINDOW, guessed=not _is_claude(facts.model))  # Claude has only these two sizes
    return None


def _chosen_windows(facts: WindowFacts, settings: Settings) -> Iterator[Limit]:
    """The auto-compact windows that the client stated or the user set, by precedence."""
    if facts.compact_window:
        yield _compact_window(facts.compact_window, "stated by the client")
    if size := whole_number(settings.get("env", "CLAUDE_CODE_AUTO_COMPACT_WINDOW")):
        yield _compact_window(max(size, MIN_COMPACT_WINDOW), "CLAUDE_CODE_AUTO_COMPACT_WINDOW")
    # A model's "auto" asks for the default, and so hides the top-level size.
    for_model = settings.get("modelSettings", facts.model, "autoCompactWindow")
    size = whole_number(for_model or settings.get("autoCompactWindow"))
    if size and size >= MIN_COMPACT_WINDOW:
        yield _compact_window(size, "your settings")


def _default_window(facts: WindowFacts, settings: Settings, whole: Limit) -> Limit:
    """For a model that always has the large window. In a terminal it depends on flags from the server."""
    may_be_terminal = facts.entrypoint in ("cli", "")
    if not may_be_terminal or whole.tokens <= REDUCED_COMPACT_WINDOW:
        return whole
    if settings.is_on("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"):
        return _compact_window(REDUCED_COMPACT_WINDOW, "the default", guessed=True)
    return whole_window(whole.tokens, guessed=True)


def _compact_window(size: int, source: str, guessed: bool = False) -> Limit:
    return Limit(size, f"{short_tokens(size)} auto-compact window, {source}", guessed)


def _less_reserve(window: Limit, whole: Limit) -> Limit:
    tokens = max(window.tokens - RESERVE, window.tokens // 2, 1)
    origin = f"{window.origin} less a reserve" if window.tokens == whole.tokens else window.origin
    return Limit(tokens, origin, window.guessed)


def _lowered(limit: Limit, window: int, settings: Settings) -> Limit:
    """The override is a share of the window, and can only bring the compaction forward."""
    with suppress(ValueError):
        lowered = window * float(str(settings.get("env", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))) / 100
        if 1 <= lowered < limit.tokens:
            return Limit(int(lowered), "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", limit.guessed)
    return limit


def _is_claude(model: str) -> bool:
    return "claude" in model.lower() or bool(_NATIVE_LARGE.search(model))


def _project_files(folder: Path) -> list[Path]:
    """By precedence. The local file is kept at the repository's root; older releases kept it in the folder."""
    if not folder.is_absolute():
        return []
    files = [folder / ".claude/settings.local.json", folder / ".claude/settings.json"]
    checkout = checkout_of(folder)
    root = checkout and main_checkout(checkout)
    if root and root not in (folder, Path.home()):
        files.insert(0, root / ".claude/settings.local.json")
    return files
