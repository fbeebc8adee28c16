"""Sorts the text of Claude Code's "user" rows into prompts and what the client or a tool inserted."""

import re
from collections.abc import Iterator

from skribbl.agents.claude_code.settings import stated_window
from skribbl.agents.common.fields import between
from skribbl.events import About, Event, Injected, Interrupt, JobEnded, Prompt, ToolCall, ToolResult

WRAPPERS = ("ide_opened_file", "ide_selection", "ide_diagnostics", "system_instruction", "system-reminder")
MACHINE_STARTS = (
    "<local-command-",
    "<teammate-message",
    "<agent-message",
    "<user-prompt-submit-hook>",
    "<user-memory-input>",
    "Caveat: The messages below were generated",
    "Another Claude session sent a message",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "Unknown skill:",
    "Unknown slash command:",
)
PLAN_START = "Implement the following plan:"
PLAN_FOOTER = "If you need specific details from before exiting plan mode"
SKILL_PREAMBLE = "Base directory for this skill:"
GOAL_CONTROLS = ("", "clear", "stop", "off", "reset", "none", "cancel")  # arguments of /goal that state no goal
USER_SHELL_ID = "user-shell"
_EXIT_CODE = re.compile(r"exit code (\d{1,3})\b")


def user_text_events(text: str, *, human: bool) -> Iterator[Event]:
    """`human` is False where the row itself says that no person wrote it."""
    text = strip_wrappers(text)
    if text.startswith("<task-notification>"):
        yield _job_ended(text)
    elif text.startswith("[Request interrupted by user"):
        yield Interrupt()
    elif text.startswith("<bash-input>"):
        yield ToolCall(USER_SHELL_ID, "!", "shell", _unescape(between(text, "bash-input")))
    elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
        yield ToolResult(USER_SHELL_ID, _unescape(f"{between(text, 'bash-stdout')}\n{between(text, 'bash-stderr')}"))
    elif not human or text.startswith(MACHINE_STARTS) or text == "Tool loaded.":
        if window := stated_window(text):
            yield About(compact_window=window)
        yield Injected("other", text)
    elif text.startswith("<command-name>/goal<"):
        goal = between(text, "command-args").strip()
        if goal.lower() not in GOAL_CONTROLS:
            yield Prompt(goal)
    elif text.startswith("<command-message>"):  # built-in commands put their name first, and state no task
        yield Prompt(f"{between(text, 'command-name')} {between(text, 'command-args')}".strip(), "command")
    elif text.startswith(PLAN_START):
        yield Prompt(text.removeprefix(PLAN_START).partition(PLAN_FOOTER)[0].strip(), "plan")
    elif text and not text.startswith("<command-name>") and text.split(maxsplit=1)[0] != "/compact":
        yield Prompt(text)


def expansion(text: str) -> Injected:
    """What a slash command stands for."""
    return Injected("command", text.partition("\n")[2] if text.startswith(SKILL_PREAMBLE) else text)


def strip_wrappers(text: str) -> str:
    """Remove what an editor or the client put before or after the typed text."""
    if "</" not in text:
        return text.strip()
    for tag in WRAPPERS:
        first, *rest = text.split(f"<{tag}>")
        closing = f"</{tag}>"
        text = first + "".join(part.partition(closing)[2] if closing in part else f"<{tag}>{part}" for part in rest)
    return text.strip()


def _job_ended(text: str) -> JobEnded:
    summary = between(text, "summary")
    code = _EXIT_CODE.search(summary)
    return JobEnded(between(text, "task-id"), between(text, "result"), int(code[1]) if code else None)


def _unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()
