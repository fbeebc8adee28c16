"""Putting untrusted text into a note so that it reads as a quotation, and as nothing else."""

import re
import shlex
from collections.abc import Iterable

from skribbl.parse.paths import file_name, is_scratch
from skribbl.parse.shell.commands import Check, parse_command
from skribbl.redact import excerpt, redact
from skribbl.state.problem import Problem
from skribbl.text import clip_middle

REMOTE = ("ssh", "kubectl", "sudo")
_MARKUP = re.compile(r"<(?=[!/?A-Za-z])|!(?=\[)")


def plain(text: str, width: int) -> str:
    """One line with no secrets, in which Markdown would load no image and hide no comment."""
    line = clip_middle(redact(text), width)
    parts = line.split("`") if line.count("`") % 2 == 0 else [line]
    parts[::2] = (_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2])
    return "`".join(parts)


def quote(text: str, width: int) -> str:
    return "“" + plain(text, width).replace("”", '"').replace("“", '"') + "”"


def code(text: str, width: int = 200) -> str:
    """A code span that the text cannot close."""
    line = excerpt(text, width)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"`{line}`" if fence == "`" else f"{fence} {line} {fence}"


def command_in(command: str, folder: str, check: Check | None = None) -> str:
    """A reader may run what a note shows, so of a command that is not safe to rerun only the check is named."""
    if not check or is_safe_to_rerun(command):
        return code(command) + ("" if folder == "." or command.startswith("cd ") else f" in {code(folder)}")
    if step := _step_of(check, command):
        return f"{code(step)} (within a longer command)"
    return {"test": "the tests", "build": "the build", "lint": "the linter"}.get(check.kind, "a check")


def names_its_command(command: str, check: Check) -> bool:
    return is_safe_to_rerun(command) or bool(_step_of(check, command))


def _step_of(check: Check, command: str) -> str:
    for step in (shlex.join(step.argv) for step in parse_command(command).steps if step.kind == "check"):
        if is_safe_to_rerun(step) and any(found.key == check.key for found in parse_command(step).checks):
            return step
    return ""


def is_safe_to_rerun(text: str) -> bool:
    """Whether it is whole, needs nothing from the old shell, and does no more than check and look."""
    if len(text) > 200 or any(mark in text for mark in ("…", "$", "`", "<<")) or redact(text) != text:
        return False
    command = parse_command(text)
    harmless = all(step.kind in ("check", "read", "search", "noise") for step in command.steps)
    remote = any(program in REMOTE for step in command.steps for program in (*step.wrappers, *step.argv[:1]))
    return harmless and not remote and all(is_scratch(write.path) for write in command.writes)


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


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
