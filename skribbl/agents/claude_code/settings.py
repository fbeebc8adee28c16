"""Claude Code's settings, and the context size at which they make a session compact.

Only named keys are ever used: the settings files can hold secrets.
"""

import os
import re
from pathlib import Path
from typing import Any

from skribbl.agents.base import Limit, WindowFacts, home_folder
from skribbl.agents.common.fields import Given, object_in, whole_number
from skribbl.agents.common.settings import read_json
from skribbl.text import short_tokens

MERGED_TABLES = ("env", "modelSettings")
STANDARD_WINDOW = 200_000
LARGE_WINDOW = 1_000_000
LARGE_SUFFIX = "[1m]"  # on a model's id, asks for the large window
DEFAULT_COMPACT_WINDOW = 400_000  # of models that always have the large window
RESERVE = 33_000  # the client compacts this far short of a window
DEFAULT = "the default"
_NATIVE_LARGE = re.compile(r"opus-4-[7-9]\b|(opus|sonnet|haiku)-[5-9]\b|fable|mythos")
_NO_RESERVE = re.compile(r"(haiku|sonnet)-4-5\b")  # these compact only when the API refuses the prompt
_STATED = re.compile(
    r"(?:\*\*Tokens:\*\* \S{1,9} /|[Aa]uto-compact window[^\n]{0,120}? to) (\d{1,4}(?:\.\d)?)([km])\b", re.IGNORECASE
)


def config_folder() -> Path:
    return home_folder("CLAUDE_CONFIG_DIR", ".claude")


def settings_for(folder: str) -> Given:
    """The project's settings override the user's, and the real environment overrides the `env` of both."""
    project = [Path(folder, ".claude", name) for name in ("settings.json", "settings.local.json") if folder]
    merged: dict[str, Any] = {}
    for layer in (*map(read_json, [config_folder() / "settings.json", *project]), {"env": dict(os.environ)}):
        merged |= layer | {key: {**object_in(merged, key), **object_in(layer, key)} for key in MERGED_TABLES}
    return merged


def stated_window(text: str) -> int | None:
    """The auto-compact window, from the report of /context or /autocompact, or the client's own notice."""
    stated = _STATED.search(text, 0, 600)
    if not stated:
        return None
    return round(float(stated[1]) * (1e3 if stated[2] in "kK" else 1e6))


def compaction_point(facts: WindowFacts) -> Limit:
    settings = settings_for(facts.folder)
    native = bool(_NATIVE_LARGE.search(facts.model)) and not _is_set(settings, "CLAUDE_CODE_DISABLE_1M_CONTEXT")
    whole = _model_window(facts, settings, native)
    if settings.get("autoCompactEnabled") is False or _is_set(settings, "DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"):
        return Limit(whole.tokens, f"{whole.origin}; auto-compact is off", whole.guessed)

    chosen = _auto_compact_window(facts, settings, native)
    large_on_request = whole.tokens > STANDARD_WINDOW and not native
    if chosen and chosen.tokens < whole.tokens:
        return _lowered(_less_reserve(chosen, chosen.origin), chosen.tokens, settings)
    if _NO_RESERVE.search(facts.model) or (large_on_request and not chosen):
        return _lowered(whole, whole.tokens, settings)
    return _lowered(_less_reserve(whole, f"{whole.origin} less the client's reserve"), whole.tokens, settings)


def _model_window(facts: WindowFacts, settings: Given, native: bool) -> Limit:
    declared = facts.window or _size(settings["env"].get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    window = declared or (LARGE_WINDOW if native else STANDARD_WINDOW)
    proven = facts.peak > window
    if proven:
        window = max(LARGE_WINDOW, facts.peak)
    return Limit(window, f"the {short_tokens(window)} window", guessed=not (declared or proven or native))


def _auto_compact_window(facts: WindowFacts, settings: Given, native: bool) -> Limit | None:
    by_precedence = [
        (facts.compact_window, "stated by the client"),
        (_size(settings["env"].get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")), "CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
        (_size(object_in(settings, "modelSettings", facts.model).get("autoCompactWindow")), "your settings"),
        (_size(settings.get("autoCompactWindow")), "your settings"),
        (DEFAULT_COMPACT_WINDOW if native else None, DEFAULT),
    ]
    for size, source in by_precedence:
        # A session that went past a window without compacting was started with another one.
        if size and size >= facts.peak:
            return Limit(size, f"{short_tokens(size)} auto-compact window, {source}", guessed=source == DEFAULT)
    return None


def _less_reserve(window: Limit, origin: str) -> Limit:
    return Limit(max(window.tokens - RESERVE, window.tokens // 2), origin, window.guessed)


def _lowered(limit: Limit, window: int, settings: Given) -> Limit:
    """The override is a share of the window, and can only bring the compaction forward."""
    percent = whole_number(settings["env"].get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
    if percent and (lowered := window * percent // 100) < limit.tokens:
        return Limit(lowered, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", limit.guessed)
    return limit


def _size(setting: object) -> int | None:
    size = whole_number(setting)
    return size if size and 2 * RESERVE <= size < 10**8 else None


def _is_set(settings: Given, *variables: str) -> bool:
    return any(str(settings["env"].get(name, "")).lower() in ("1", "true") for name in variables)
