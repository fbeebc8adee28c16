"""Where a Claude Code session compacts: well short of the model's window, and not at a fixed share of it."""

import os
import re
from pathlib import Path
from typing import Any

from skribbl.agents.base import Limit, WindowFacts, home_folder
from skribbl.sources.repair import parse_object
from skribbl.text import short_tokens

STANDARD_WINDOW = 200_000
LARGE_WINDOW = 1_000_000
DEFAULT_COMPACT_WINDOW = 400_000  # of models that have the large window by nature
BUFFER = 33_000
_NATIVE_LARGE = re.compile(r"opus-4-[7-9]\b|(opus|sonnet|haiku)-[5-9]\b|fable|mythos")
_NO_BUFFER = re.compile(r"(haiku|sonnet)-4-5\b")  # these compact only when the API refuses the prompt
_STATED = re.compile(
    r"(?:\*\*Tokens:\*\* \S{1,9} /|[Aa]uto-compact window[^\n]{0,120}? to) (\d{1,4}(?:\.\d)?)([km])\b", re.IGNORECASE
)


def stated_window(text: str) -> int | None:
    """The auto-compact window, from the report of /context or /autocompact, or the client's own notice."""
    stated = _STATED.search(text, 0, 600)
    return round(float(stated[1]) * (1e3 if stated[2] in "kK" else 1e6)) if stated else None


def compaction_point(facts: WindowFacts) -> Limit:
    model, settings = facts.model, _settings(facts.folder)
    variables = {**_table(settings, "env"), **os.environ}
    native = bool(_NATIVE_LARGE.search(model)) and not _is_set(variables, "CLAUDE_CODE_DISABLE_1M_CONTEXT")
    declared = facts.window or _number(variables.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    window = declared or (LARGE_WINDOW if native else STANDARD_WINDOW)
    if proven := facts.peak > window:
        window = max(LARGE_WINDOW, facts.peak)
    whole = Limit(window, f"the {short_tokens(window)} window", guessed=not (declared or proven or native))

    if settings.get("autoCompactEnabled") is False or _is_set(variables, "DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"):
        return Limit(window, f"{whole.origin}; auto-compact is off", whole.guessed)
    chosen = [
        (facts.compact_window, "stated by the client"),
        (_number(variables.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")), "CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
        (_number(_table(_table(settings, "modelSettings"), model).get("autoCompactWindow")), "your settings"),
        (_number(settings.get("autoCompactWindow")), "your settings"),
        (DEFAULT_COMPACT_WINDOW if native else None, "the default"),
    ]
    # A session that went past a window without compacting was started with another one.
    size, source = next(((size, source) for size, source in chosen if size and size >= facts.peak), (None, ""))
    if size and size < window:
        limit = Limit(size - BUFFER, f"{short_tokens(size)} auto-compact window, {source}", source == "the default")
    elif _NO_BUFFER.search(model) or (window > STANDARD_WINDOW and not native and not size):
        limit = whole
    else:
        limit = Limit(max(window - BUFFER, window // 2), f"{whole.origin} less the client's reserve", whole.guessed)
    percent = _number(variables.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"), least=1)
    if percent and (lowered := min(size or window, window) * percent // 100) < limit.tokens:
        return Limit(lowered, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", limit.guessed)
    return limit


def config_folder() -> Path:
    return home_folder("CLAUDE_CONFIG_DIR", ".claude")


def _settings(folder: str) -> dict[str, Any]:
    """The user's settings under the project's. Only named keys are ever used: these files can hold secrets."""
    project = [Path(folder, ".claude", name) for name in ("settings.json", "settings.local.json") if folder]
    merged: dict[str, Any] = {}
    for path in [config_folder() / "settings.json", *project]:
        try:
            layer = (parse_object(path.read_bytes()) if path.is_file() else None) or {}
        except OSError:
            continue
        merged |= layer | {key: _table(merged, key) | _table(layer, key) for key in ("env", "modelSettings")}
    return merged


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    value = settings.get(key)
    return value if isinstance(value, dict) else {}


def _number(value: object, least: int = 2 * BUFFER) -> int | None:
    return int(str(value)) if re.fullmatch(r"[0-9]{1,8}", str(value)) and int(str(value)) >= least else None


def _is_set(variables: dict[str, Any], *names: str) -> bool:
    return any(str(variables.get(name, "")).lower() in ("1", "true") for name in names)
