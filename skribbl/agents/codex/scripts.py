"""The tool calls in a code-mode script, and the output of each. The JavaScript is never run: only literals are read."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from skribbl.agents.codex.tools import failure_in, finished, without_notice
from skribbl.agents.common.fields import text_in
from skribbl.events import ToolKind, ToolResult

MAX_CALLS = 100
_TOKEN = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)
    |"(?>(?:[^"\\\n]++|\\.)*)"?|'(?>(?:[^'\\\n]++|\\.)*)'?|(?:String\.raw)?`(?>(?:[^`\\]++|\\.)*)`?
    |tools\.\w++|[\w$]++|&&|\|\||\?[.?]|\S""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_BRANCHES = frozenset({"if", "switch", "catch", "function", "for", "while", "?", "&&", "||"})
_CLOSERS = frozenset({")", "]", "}", ""})
_KEYWORDS: dict[str, object] = {"true": True, "false": False}
PROCESS_KINDS = ("shell", "wait")
_CUT_JSON = re.compile(r'\{"chunk_id":[^\n]{0,120}?"(exit_code|session_id)":(-?\d{1,10}),[^\n]{0,80}?"output":"')
_STATED_EXIT = re.compile(r"\bexit(?:[_ ]?code)?[=: ] ?(-?\d{1,3})\b", re.IGNORECASE)


class ScriptCall(NamedTuple):
    """A call as the script has it. Whatever the script computes is None."""

    tool: str
    argument: object
    certain: bool  # no branch comes before it


def calls_in_script(script: str) -> list[ScriptCall]:
    return list(islice(_Scanner(script).calls(), MAX_CALLS))


class _Scanner:
    """One pass over the tokens, which never steps back."""

    def __init__(self, script: str) -> None:
        self._tokens = (token[0] for token in _TOKEN.finditer(script) if not token[0].startswith(("//", "/*")))
        self._next = next(self._tokens, "")
        self._constants: dict[str, str] = {}

    def calls(self) -> Iterator[ScriptCall]:
        certain = True
        while token := self._take():
            certain = certain and token not in _BRANCHES
            if token == "const" and self._next.isidentifier():
                self._constant(self._take())
            elif token.startswith("tools.") and self._accept("("):
                yield ScriptCall(token.removeprefix("tools."), {} if self._next == ")" else self._value(), certain)

    def _constant(self, name: str) -> None:
        self._constants.pop(name, None)
        if self._accept("=") and (text := _string(self._next)) is not None:
            self._take()
            if self._next not in ("+", ".", "["):
                self._constants[name] = text

    def _value(self) -> object:
        """The expression up to the next comma or closing bracket, if it is a literal."""
        value: object = None
        if self._accept("{"):
            value = dict(self._member() for _ in self._elements())
        elif self._accept("["):
            value = [self._value() for _ in self._elements()]
        elif self._next not in _CLOSERS and self._next not in ("(", ","):
            value = self._atom(self._take())
        return None if self._skip_expression() else value

    def _elements(self) -> Iterator[None]:
        while self._next not in _CLOSERS:
            yield
            self._accept(",")
        self._take()

    def _member(self) -> tuple[str, object]:
        key = self._take()
        if self._accept(":"):
            return _string(key) or key, self._value()
        return key, None if self._skip_expression() else self._constants.get(key)

    def _atom(self, token: str) -> object:
        if token.isdecimal() and len(token) < 20:
            return int(token)
        return _KEYWORDS.get(token, self._constants.get(token, _string(token)))

    def _skip_expression(self) -> bool:
        """Go to the end of the expression, and say whether anything was left of it."""
        depth, skipped = 0, False
        while self._next and (depth or not (self._next in _CLOSERS or self._next == ",")):
            token, skipped = self._take(), True
            if token in ("(", "[", "{"):
                depth += 1
            elif token in _CLOSERS:
                depth -= 1
        return skipped

    def _accept(self, token: str) -> bool:
        return self._next == token and bool(self._take())

    def _take(self) -> str:
        token, self._next = self._next, next(self._tokens, "")
        return token


def _string(token: str) -> str | None:
    quoted = token.removeprefix("String.raw")
    if len(quoted) < 2 or quoted[0] not in "\"'`" or quoted[-1] != quoted[0]:
        return None
    if quoted[0] == "`" and "${" in quoted.replace("\\$", ""):
        return None
    if quoted != token:
        return quoted[1:-1]
    return _ESCAPE.sub(_unescape, quoted[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])


def results_by_call(pieces: list[str], kinds: list[ToolKind], states_exit: bool) -> list[ToolResult | None]:
    """For each call, the result that the script printed, or None if no output can be traced to it.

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
    failure = failure_in(piece)
    if failure and not piece.startswith("error:"):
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
