"""Putting untrusted text into a note so that it reads as a quotation, and as nothing else."""

import re
from collections.abc import Iterable

from skribbl.parse.paths import file_name
from skribbl.redact import redact
from skribbl.state.problem import Problem
from skribbl.text import clip

_MARKUP = re.compile(r"<(?=[!/?A-Za-z])|!(?=\[)")


def plain(text: str, width: int) -> str:
    """One line with no secrets, in which Markdown would load no image and hide no comment."""
    line = clip(redact(text[: width * 8]), width)
    parts = line.split("`") if line.count("`") % 2 == 0 else [line]
    parts[::2] = (_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2])
    return "`".join(parts)


def quote(text: str, width: int) -> str:
    return "“" + plain(text, width).replace("”", '"').replace("“", '"') + "”"


def code(text: str, width: int = 200) -> str:
    """A code span that the text cannot close."""
    line = clip(redact(text[: width * 8]), width)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"`{line}`" if fence == "`" else f"{fence} {line} {fence}"


def command_in(command: str, folder: str, width: int = 200) -> str:
    return code(command, width) + ("" if folder == "." or command.startswith("cd ") else f" in {code(folder)}")


def listed(items: Iterable[str], width: int) -> str:
    """As many as fit in `width`, and a count of the rest."""
    items = list(items)
    shown: list[str] = []
    for item in items:
        if shown and len(", ".join([*shown, item])) > width:
            break
        shown.append(item)
    return ", ".join(shown) + (f" and {len(items) - len(shown)} more" if len(shown) < len(items) else "")


def short_name(problem: Problem) -> str:
    """A test is known by its name, and any other error by what it says."""
    failure, of_test = problem.failures[0], problem.check is not None and problem.check.kind in ("test", "any")
    return code((failure.name.rpartition("::")[2] if of_test else "") or failure.detail, 90)


def file_code(path: str) -> str:
    return code(file_name(path), 60)
