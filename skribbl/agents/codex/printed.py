"""What a code-mode script printed, shared out among the calls that it made."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from skribbl.agents.codex.tools import failure_in, finished, without_notice
from skribbl.agents.common.fields import text_in
from skribbl.events import ToolKind, ToolResult

PROCESS_KINDS = ("shell", "wait")
_CUT_JSON = re.compile(r'\{"chunk_id":[^\n]{0,120}?"(exit_code|session_id)":(-?\d{1,10}),[^\n]{0,80}?"output":"')
_STATED_EXIT = re.compile(r"\bexit(?:[_ ]?code)?[=: ] ?(-?\d{1,3})\b", re.IGNORECASE)


def share_out(pieces: list[str], kinds: list[ToolKind], states_exit: bool) -> list[ToolResult | None]:
    """For each call, what the script showed of its result, or None where that cannot be told.

    `states_exit` says that the script reads exit codes, so a line that names one is its own and not a command's.
    """
    results = [result for piece in pieces for result in _results_in(piece, states_exit)]
    if len(results) == len(kinds):
        return list(results)
    processes = [index for index, kind in enumerate(kinds) if kind in PROCESS_KINDS]
    whole = [result for result in results if result.exit_code is not None or result.job]
    if len(processes) == 1 or len(kinds) == 1:
        last = whole[-1] if whole else ToolResult("")
        output = "\n".join(result.output for result in results if result.output not in ("", "{}"))
        shares = {processes[0] if processes else 0: msgspec.structs.replace(last, output=output)}
    elif len(processes) == len(whole):
        shares = dict(zip(processes, whole, strict=True))
    else:
        shares = {}
    return [shares.get(index) for index in range(len(kinds))]


def _results_in(piece: str, states_exit: bool) -> list[ToolResult]:
    piece = without_notice(piece)
    if found := list(_objects_in(piece)):
        return [_from_object(value) for value in found]
    if piece.startswith('{"chunk_id":'):  # a long output is cut in its middle, and its pieces joined
        starts = list(_CUT_JSON.finditer(piece))
        ends = [*(start.start() for start in starts[1:]), len(piece)]
        return [
            _from_object({start[1]: int(start[2]), "output": _unescaped(piece[start.end() : end])})
            for start, end in zip(starts, ends, strict=False)
        ]
    if (failure := failure_in(piece)) and not piece.startswith("error:"):
        return [ToolResult("", piece, failure)]
    first, last = piece.lstrip().partition("\n")[0], piece.rstrip().rpartition("\n")[2]
    stated = _STATED_EXIT.search(f"{first[:200]}\n{last[-200:]}") if states_exit else None
    return [finished("", "shell", piece, int(stated[1]) if stated else None)]


def _objects_in(piece: str) -> Iterator[dict[str, Any]]:
    """The results of commands that were printed whole: alone, in a list, or as settled promises."""
    try:
        value = msgspec.json.decode(piece) if piece.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return
    for item in value if isinstance(value, list) else [value]:
        inner = item.get("value", item) if isinstance(item, dict) else None
        if isinstance(inner, dict) and "output" in inner and inner.keys() & {"exit_code", "session_id"}:
            yield inner


def _from_object(value: dict[str, Any]) -> ToolResult:
    result = finished("", "shell", text_in(value, "output"), value.get("exit_code"))
    if value.get("exit_code") is None and value.get("session_id") is not None:
        result.status, result.job = "running", str(value["session_id"])
    return result


def _unescaped(text: str) -> str:
    return text.rstrip().removesuffix('"}').replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')
