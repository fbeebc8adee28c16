"""Sorts the text of Codex's user messages into prompts and what the client inserted."""

import re

from skribbl.agents.common.fields import between
from skribbl.events import Injected

RULES_HEADING = "# AGENTS.md instructions"
REQUEST_HEADING = "## My request for Codex:"
CONTEXT_STARTS = ("# ", "## Code review guidelines:")  # of what a client puts before that heading
SUMMARY_OPENING = "Another language model started to solve this problem"
# Some releases append their own guidance to the project's.
_CLIENTS_SECTIONS = re.compile(r"^## (?:Skills\n(?:A skill is|These skills)|JavaScript REPL \(Node\))", re.MULTILINE)
_WRAPPED = re.compile(r"\s*<([a-z_]{3,40})[ >]")


def injected(text: str) -> Injected | None:
    """What the client put into a user message, or None for the person's own words."""
    if text.startswith(RULES_HEADING):
        heading, _, body = text.partition("\n")
        folder = heading.removeprefix(RULES_HEADING).removeprefix(" for").strip()
        rules = _CLIENTS_SECTIONS.split(between(body, "INSTRUCTIONS") or body, maxsplit=1)[0].strip()
        return Injected("rules", rules, f"{folder}/AGENTS.md" if folder else "AGENTS.md")
    wrapped = _WRAPPED.match(text)
    tag = wrapped[1] if wrapped and text.rstrip().endswith(f"</{wrapped[1]}>") else ""
    if tag == "user_instructions":
        return Injected("rules", between(text, tag), "AGENTS.md")
    if tag == "skill":
        return Injected("command", between(text, tag), between(text, "name"))
    return Injected("other", text, tag) if tag else None


def typed(text: str) -> str:
    """A prompt without what an editor puts before it: open tabs, the selection, attached files."""
    context, heading, request = text.partition(REQUEST_HEADING)
    return (request if heading and context.lstrip().startswith(CONTEXT_STARTS) else text).strip() or "[image]"


def summary_in(message: str) -> str:
    return message.partition("\n")[2].strip() if message.startswith(SUMMARY_OPENING) else message


def folder_in(environment: str) -> str:
    return between(environment, "cwd") or environment.partition("Current working directory: ")[2].partition("\n")[0]
