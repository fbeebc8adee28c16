"""Shell text as a flat list of calls, in the order in which they are written.

The grammar attaches a redirection to a whole list, and puts the rest of a line inside its heredoc. So the walk ignores
the tree's nesting: a redirection or an operator belongs to the call before it.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from skribbl.parse.shell.arguments import Argv, is_literal, join_path, names

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_LENGTH = 100_000
MAX_CALLS = 300
MAX_PATH = 1000
_MAX_PIPES = 300
_SHORT = 1000  # text up to this length is parsed without a budget

CHANGE_FOLDER = names("cd pushd chdir set-location push-location")
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_SUBSTITUTIONS = names("command_substitution process_substitution")
_REDIRECTS = names("file_redirect herestring_redirect")
_PLAIN = names("word number raw_string")
# A backslash before a letter stays, because it is far more often a Windows path than an escape.
_BARE_ESCAPE = re.compile(r"\\([^\w.])")
_QUOTED_ESCAPE = re.compile(r'\\([$`"\\])')


class ShellCall(msgspec.Struct):
    """One simple command."""

    words: Argv
    folder: str | None = None
    variables: Argv = ()  # NAME=value words in front of it
    stdin: str | None = None  # a heredoc or here-string
    input_file: str | None = None  # after `<`
    outputs: list[tuple[str, str]] = []  # (operator, path), such as ("2>>", "log")
    next_operator: str = ";"  # the operator that follows it
    captured: bool = False  # inside $(...), so its output is not shown


def parse_script(text: str, folder: str | None = None) -> tuple[list[ShellCall], bool]:
    """The calls, and whether all of the text was understood."""
    source = text[:MAX_LENGTH]
    reader = _Reader(source)
    root = _parser().parse(reader.data if len(source) < _SHORT else reader.read).root_node
    walk = _Walk(source, folder)
    finished = walk.run(root)
    return walk.calls, finished and not root.has_error and reader.budget > 0 and len(source) == len(text)


class _Reader:
    """Feeds the parser, and ends the input early when it is read over and over, as happens on some broken text."""

    def __init__(self, text: str) -> None:
        self.data = _safe_bytes(text)
        self.budget = 500 + len(text) // 10

    def read(self, offset: int, _: object) -> bytes:
        self.budget -= 1
        return self.data[offset : offset + 256] if self.budget > 0 else b""


def _safe_bytes(text: str) -> bytes:
    """Works around faults of the grammar. Offsets do not change, and words are later cut from the original."""
    # Its scanner can crash on high code points.
    data = text.encode("ascii", "replace").replace(b"?", b"_")
    # It takes the first line of a heredoc for arguments if that starts with a backslash.
    data = data.replace(b"\n\\", b"\n_")
    # It takes quadratic time on a long pipeline.
    *pieces, rest = data.split(b"|", _MAX_PIPES)
    return b"|".join([*pieces, rest.replace(b"|", b";")]) + b"\n"


@cache
def _parser() -> Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


class _Walk:
    def __init__(self, text: str, folder: str | None) -> None:
        self.text = text
        self.folder = folder
        self.calls: list[ShellCall] = []
        self.last = ShellCall(())
        self.values: dict[str, str] = {}
        self.captured = False
        # Nodes to visit, calls whose substitutions come first, and the state to restore after a subshell.
        self.pending: list[Node | ShellCall | tuple[str | None, bool]] = []

    def run(self, root: Node) -> bool:
        self.pending.append(root)
        while self.pending and len(self.calls) < MAX_CALLS:
            item = self.pending.pop()
            if isinstance(item, tuple):
                self.folder, self.captured = item
            elif isinstance(item, ShellCall):
                self.add(item)
            else:
                self.visit(item)
        return not self.pending

    def visit(self, node: Node) -> None:
        kind = node.type
        if kind == "command":
            self.command(node)
        elif kind in _OPERATORS:
            self.last.next_operator = _OPERATORS[kind]
        elif kind in _REDIRECTS:
            self.redirect(node, self.last)
        elif kind == "heredoc_redirect":
            self.heredoc(node)
        elif kind == "test_command":
            self.add(ShellCall(("test", *self.slice(node).strip("[] ").split()), self.folder, captured=self.captured))
        elif kind != "function_definition":
            if kind == "variable_assignment":
                self.assign(node)
            elif kind == "subshell" or kind in _SUBSTITUTIONS:
                self.pending.append((self.folder, self.captured))
                self.captured = self.captured or kind in _SUBSTITUTIONS
            elif kind == "for_statement":
                self.loop(node)
            self.pending.extend(reversed(node.children))

    def command(self, node: Node) -> None:
        call = ShellCall((), self.folder, captured=self.captured)
        words, variables, nested = [], [], []
        for child in node.named_children:
            kind = child.type
            if kind in _REDIRECTS:
                self.redirect(child, call)
            elif kind == "variable_assignment":
                variables.append(self.slice(child))
            else:
                word = self.word(child)
                words.append(word)
                if kind not in _PLAIN and ("(" in word or "`" in word):
                    nested.append(child)
        call.words, call.variables = (*words, *call.words), tuple(variables)
        self.pending += [call, *reversed(nested)]

    def add(self, call: ShellCall) -> None:
        self.calls.append(call)
        self.last = call
        if call.words and call.words[0].lower() in CHANGE_FOLDER:
            target = call.words[-1] if len(call.words) > 1 else "~"
            self.folder = None if target == "-" else join_path(self.folder, target)[:MAX_PATH]
        elif call.words == ("popd",):
            self.folder = None

    def assign(self, node: Node) -> None:
        name, value = node.children[0], node.child_by_field_name("value")
        text = self.word(value) if value else ""
        self.values.pop(self.slice(name), None)
        if len(text) < MAX_PATH and is_literal(text):
            self.values[self.slice(name)] = text
        self.add(ShellCall(("export", f"{self.slice(name)}={text[:MAX_PATH]}"), self.folder, captured=self.captured))

    def loop(self, node: Node) -> None:
        values = [self.slice(value)[:MAX_PATH] for value in node.children_by_field_name("value")]
        self.add(ShellCall(("for", *values), self.folder, captured=self.captured))

    def redirect(self, node: Node, call: ShellCall) -> None:
        words = [self.word(child) for child in node.named_children if child.type != "file_descriptor"]
        if not words:
            return
        operator = "".join(
            self.slice(part) for part in node.children if part.type == "file_descriptor" or not part.is_named
        )
        if operator == "<<<":
            call.stdin = words[0]
        elif operator == "<":
            call.input_file = words[0]
        elif ">" in operator and not operator.endswith("&"):
            call.outputs.append((operator, words[0]))
        call.words += tuple(words[1:])

    def heredoc(self, node: Node) -> None:
        rest = [child for child in node.children if child.type not in ("heredoc_body", "heredoc_end")]
        # Cut by lines, because the body's node leaves out leading white space.
        start = self.text.find("\n", rest[-1].end_byte) + 1
        self.last.stdin = self.text[start : self.text.rfind("\n", 0, node.end_byte) + 1]
        self.pending.extend(reversed(rest))

    def word(self, node: Node, depth: int = 0) -> str:
        """A word as the program gets it: without quotes, and with the variables that this script has set."""
        kind, text = node.type, self.slice(node)
        if kind == "word" or (kind == "command_name" and text.isalnum()):
            return _BARE_ESCAPE.sub(r"\1", text) if "\\" in text else text
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n")
        if kind in ("simple_expansion", "expansion"):
            return self.values.get(text.strip(" ${}"), text)
        if kind == "string":
            return self.quoted(node)
        if kind in ("command_name", "concatenation") and depth < 2:
            return "".join([self.word(child, depth + 1) for child in node.children])
        return text

    def quoted(self, node: Node) -> str:
        parts, start = [], node.start_byte + 1
        for child in node.named_children if self.values else ():
            if child.type.endswith("expansion"):
                parts += [self.text[start : child.start_byte], self.word(child)]
                start = child.end_byte
        text = "".join(parts) + self.text[start : node.end_byte - 1]
        return _QUOTED_ESCAPE.sub(r"\1", text) if "\\" in text else text

    def slice(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]
