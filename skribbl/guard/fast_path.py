"""Lets a hook around a tool call end at once, without loading the engine, when nothing could need saying.

The engine saves a baseline: where the transcript ends, and how far the failures and the fill are from a warning.
Later hooks skim their payload and what the transcript has gained, and load the engine only if that might cover the
distance. An import costs more than all this, so there are almost none.
"""

import json
import os
import sys
from collections.abc import Mapping
from zlib import crc32

from skribbl.agents.skim import Skim, may_show_failure

TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolBatch")
SHELLS = ("Bash", "PowerShell")
ERROR_START = 200  # characters of a result that is no command's output, and so reports an error only at its start
MAX_NEW_BYTES = 500_000
MAX_NEW_LINES = 200  # fewer than the engine always reads in one call
BYTES_PER_TOKEN = 2.5  # fewer than the engine's estimate takes
END_LENGTH = 256


def has_nothing_to_say(arguments: list[str], data: bytes) -> bool:
    """False if in doubt. The engine then answers, or reports what is wrong."""
    try:
        payload = json.loads(data)
        if payload["hook_event_name"] not in TOOL_EVENTS or _may_report_failure(payload):
            return False
        with open(baseline_path(arguments, payload), "rb") as file:
            baseline = json.load(file)
        if baseline["setting"] != setting(payload, baseline["watched"]):
            return False
        if payload["hook_event_name"] != "PreToolUse" and baseline["needs_results"]:
            return False
        if payload["hook_event_name"] == "PostToolUse" and len(data) > baseline["trim_above"]:
            return False
        added = b"".join(_read_after(*end) for end in baseline["ends"])
        lines = added.splitlines()
        if len(added) > MAX_NEW_BYTES or len(lines) > MAX_NEW_LINES:
            return False
        records = [Skim(line) for line in lines]
        reported = max([baseline["tokens"], *(record.tokens for record in records)])
        return bool(
            sum(record.may_fail for record in records) <= baseline["spare_failures"]
            and reported + (len(added) + len(data)) / BYTES_PER_TOKEN < baseline["warn_at"]
            and not any(record.may_compact or record.models - {baseline["model"]} for record in records)
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


def baselines_folder() -> str:
    """In `storage.cache_dir()`, which would take longer to import than all the rest."""
    if sys.platform == "win32":
        return os.path.join(os.environ["LOCALAPPDATA"], "skribbl", "Cache", "baselines")
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(default), "skribbl", "baselines")


def baseline_path(arguments: list[str], payload: Mapping[str, object]) -> str:
    """One for each agent or subagent."""
    return os.path.join(baselines_folder(), f"{crc32(json.dumps([arguments, _actor(payload)]).encode()):08x}")


def setting(payload: Mapping[str, object], watched: list[str]) -> str:
    """All that must stay the same for a baseline to hold, beside the transcript."""
    times = [os.stat(path).st_mtime_ns if os.path.exists(path) else None for path in watched]
    window = payload.get("context_window")
    size = window.get("context_window_size") if isinstance(window, dict) else None
    return json.dumps([_actor(payload), payload.get("model"), size, os.environ.get("TMUX_PANE"), times])


def end_mark(path: str, offset: int) -> int:
    """A checksum of the last bytes that were read, to notice that the file was cut or replaced."""
    with open(path, "rb") as file:
        start = file.seek(max(offset - END_LENGTH, 0))
        last = file.read(offset - start)
    if len(last) < offset - start:
        raise OSError("the file is shorter than what was read of it")
    return crc32(last)


def _read_after(path: str, offset: int, mark: int) -> bytes:
    if not os.path.isfile(path) or end_mark(path, offset) != mark:
        raise OSError("the file was replaced")
    with open(path, "rb") as file:
        file.seek(offset)
        return file.read(MAX_NEW_BYTES + 1)


def _actor(payload: Mapping[str, object]) -> list[object]:
    return [payload.get(name) for name in ("session_id", "transcript_path", "agent_id")]


def _may_report_failure(payload: Mapping[str, object]) -> bool:
    """The engine has to see such a result, since the transcript does not have it yet."""
    calls = payload.get("tool_calls")
    for call in calls if isinstance(calls, list) else [payload]:
        response = call.get("tool_response")
        if response is None:
            continue
        if call["tool_name"] in SHELLS:
            echoes_exit_code = "$?" in str(call["tool_input"])
            if echoes_exit_code or Skim(json.dumps({"output": response}).encode()).may_fail:
                return True
        elif may_show_failure(str(response)[:ERROR_START]):
            return True
    return False
