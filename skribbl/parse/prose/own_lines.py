"""What skribbl gives a person to paste into an agent. When it comes back in a prompt, it is not the person's words."""

import re

START_LINE = (
    "Read {path} and carry on from its next step. "
    "Keep to its constraints, and do not repeat what it lists as tried and failed."
)
REASONS_PROMPT = (
    "At the end of {path}, below the line <!-- skribbl:end -->, add at most ten lines under "
    'the heading "Reasons": why you chose this approach, what you ruled out and on what evidence, and what you '
    "suspect but have not checked. Mark guesses as guesses. Change nothing else."
)
COMPACT_CLOSING = "Drop old tool output and finished work."
OWN_MARK = "skribbl:"  # begins whatever the guard says to an agent
KEPT_OUT = "[skribbl kept out ~{:,} tokens]"  # near the end of a trimmed output


def _pattern(template: str) -> str:
    """A terminal may have wrapped the line before it was copied."""
    return r"\s+".join(map(re.escape, template.split())).replace(r"\{path\}", r"(.{1,500}?)")


_START_LINE = _pattern(START_LINE)
_KEPT_OUT = re.compile(r"^\[skribbl kept out ~(\d[\d,]{0,9}) tokens\]$", re.MULTILINE)
_OTHERS = (
    rf"(?m){_pattern(REASONS_PROMPT)}|^.*{_pattern(COMPACT_CLOSING)}|^{OWN_MARK} .*"
    r"|<!-- skribbl:begin (?s:.*?)(?:<!-- skribbl:end -->|\Z)"
)


def note_named_by(prompt: str) -> str:
    """The path in a start line, if the prompt holds one."""
    found = re.search(_START_LINE, prompt) if "constraints," in prompt else None
    return found[1] if found else ""


def tokens_kept_out(output: str) -> int:
    """What a trimmed output says was left out of it."""
    end = output[-1000:]
    found = _KEPT_OUT.search(end) if "[skribbl" in end else None
    return int(found[1].replace(",", "")) if found else 0


def without_own_lines(prompt: str) -> str:
    if note_named_by(prompt):
        prompt = re.sub(_START_LINE, "", prompt)
    if "skribbl:" in prompt or "Drop" in prompt:  # the pattern is slow, and few prompts need it
        prompt = re.sub(_OTHERS, "", prompt)
    return prompt.strip()
