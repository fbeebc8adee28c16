"""The tool calls that a code-mode script spells out. The JavaScript is never run: only literals are understood."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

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


class Written(NamedTuple):
    """A call as the script has it. Whatever the script computes is None."""

    tool: str
    argument: object
    certain: bool  # no branch comes before it


def calls_in_script(script: str) -> list[Written]:
    return list(islice(_Scanner(script).calls(), MAX_CALLS))


class _Scanner:
    """One pass over the tokens, which never steps back."""

    def __init__(self, script: str) -> None:
        self._tokens = (token[0] for token in _TOKEN.finditer(script) if not token[0].startswith(("//", "/*")))
        self._next = next(self._tokens, "")
        self._constants: dict[str, str] = {}

    def calls(self) -> Iterator[Written]:
        certain = True
        while token := self._take():
            certain = certain and token not in _BRANCHES
            if token == "const" and self._next.isidentifier():
                self._constant(self._take())
            elif token.startswith("tools.") and self._accept("("):
                yield Written(token.removeprefix("tools."), {} if self._next == ")" else self._value(), certain)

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
            depth += (token in ("(", "[", "{")) - (token in _CLOSERS)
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
