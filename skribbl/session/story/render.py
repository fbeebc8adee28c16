"""Steps as plain text, compact or in full. Every line begins with `L` and the transcript line that it comes from."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from rapidfuzz.distance import Prefix

from skribbl.agents.common.calls import task_list_gist
from skribbl.events import Change
from skribbl.parse.edits import changed_lines
from skribbl.session.story.details import input_detail, output_detail
from skribbl.state.feed import LEADING_CD, describe_result
from skribbl.state.steps import Step, StepResult
from skribbl.text import clip, count

LABELS = {
    "prompt": "USER",
    "brief": "BRIEF",
    "reply": "AGENT",
    "interrupt": "USER ACTION",
    "rewind": "USER ACTION",
    "api_error": "API ERROR",
    "compaction": "COMPACTION",
    "shell": "run",
    "delegate": "subagent",
}
# How many characters the compact story keeps.
WIDTHS = {"prompt": 8000, "brief": 8000, "reply": 320, "summary": 900, "plan": 1500, "delegate": 400}
USUAL_WIDTH = 200
FINAL_REPLY_WIDTH = 1800
REPORT_WIDTH = 700  # of a subagent
OUTPUT_WIDTH = 180
GIST_WIDTH = 70  # of one side of an edit, or of one folded read
FILES_NAMED = 5  # for one call
LOOKS_PER_LINE = 8


def full_lines(steps: Iterable[Step]) -> Iterator[str]:
    """Transcript text is indented, so that it cannot pass for a heading."""
    for step in steps:
        yield f"L{step.line} {_label(step)}:"
        yield from (f"L{step.line}   {line.text}" for line in input_detail(step))
        if step.result:
            yield f"L{step.result.line} -> {_verdict(step.result) or 'output'}:"
            yield from (f"L{step.result.line}   {line.text}" for line in output_detail(step.result))


def compact_lines(steps: Iterable[Step]) -> Iterator[str]:
    for purpose, group in groupby(_worth_showing(steps), _folded_as):
        run = list(group)
        if purpose == "look" and (len(run) > 1 or run[0].kind != "shell"):
            for start in range(0, len(run), LOOKS_PER_LINE):
                yield _folded_line(run[start : start + LOOKS_PER_LINE])
        elif purpose == "poll" and len(run) > 1:
            yield _folded_line(run, f"polled {len(run)} times: ")
            yield from _result_lines(run[-1])
        else:
            for step in run:
                yield f"L{step.line} {_label(step)}: {_gist(step)}"
                yield from _result_lines(step)


def _worth_showing(steps: Iterable[Step]) -> Iterator[Step]:
    """Text that the client injected is shown only after a final reply, where it explains why the agent went on."""
    after_final = False
    for step in steps:
        if step.kind != "thinking" and (step.kind != "injected" or after_final):
            yield step
            after_final = step.ends_turn


def _folded_as(step: Step) -> str:
    """A failure, a refusal and the end of a job always get their own lines."""
    if step.result and step.result.status in ("ok", "running", "unrecorded") and step.result.verdict != "fail":
        return "work" if step.ends_job else step.purpose
    return "work"


def _folded_line(steps: list[Step], lead: str = "") -> str:
    calls = Counter[str]()
    for step in steps:
        calls[f"{_label(step)} {_shorten(LEADING_CD.sub('', step.text), GIST_WIDTH)}{_span(step)}"] += 1
    listed = "; ".join(call if times == 1 else f"{call} ×{times}" for call, times in calls.items())
    end = f" (to L{steps[-1].last_line})" if steps[-1].line > steps[0].line else ""
    return f"L{steps[0].line} {lead}{listed}{end}"


def _label(step: Step) -> str:
    label = step.tool if step.kind in ("mcp", "web", "other") else LABELS.get(step.kind, step.kind)
    if step.subagent:
        label += f" {step.subagent}"
    if step.ends_turn:
        label += " (final)"
    if step.ends_job:
        label += " (ended in the background)"
    if step.tool and not step.result:
        label += " (no result)"
    return clip(label, USUAL_WIDTH)


def _gist(step: Step) -> str:
    width = FINAL_REPLY_WIDTH if step.ends_turn else WIDTHS.get(step.kind, USUAL_WIDTH)
    if step.kind == "edit" and step.changes:
        return _changes(step.changes)
    if step.kind == "shell" or step.ends_job:
        return _shorten(step.text, width)
    if tasks := task_list_gist(step.tool, step.context):
        return _shorten(tasks, width)
    if step.tool:
        target = "" if step.text in step.context else step.text  # some tools' target is taken from their other input
        return _shorten(f"{target}{_span(step)} {step.context}", width)
    if step.context:
        return f"[{_shorten(step.context, USUAL_WIDTH)}] {_shorten(step.text, width)}"
    return _shorten(step.text, width)


def _span(step: Step) -> str:
    return f":{step.span[0]}-{step.span[1] or ''}" if step.span else ""


def _changes(changes: tuple[Change, ...]) -> str:
    gists = [f"{_shorten(change.path, USUAL_WIDTH)} {_change_gist(change)}" for change in changes[:FILES_NAMED]]
    if len(changes) > FILES_NAMED:
        gists.append(count(len(changes) - FILES_NAMED, "more change"))
    return "; ".join(gists)


def _change_gist(change: Change) -> str:
    if change.how == "delete":
        return "(deleted)"
    if change.how == "write":
        return f"(written, {count(len(change.new.splitlines()), 'line')})"
    old, new = (" ".join(lines) for lines in changed_lines(change.old, change.new))
    alike = Prefix.similarity(old, new)
    if alike > GIST_WIDTH // 2:  # begin near the first difference, or both sides might look the same
        start = alike - GIST_WIDTH // 4
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return " ".join(f"{sign}«{clip(text, GIST_WIDTH)}»" for sign, text in (("-", old), ("+", new)) if text)


def _result_lines(step: Step) -> Iterator[str]:
    result = step.result
    if result is None:
        return
    verdict = _verdict(result)
    if result.error:
        excerpt = result.error
    elif result.status in ("refused", "running") or (result.is_check and result.verdict == "pass"):
        excerpt = ""
    elif result.status in ("ok", "unrecorded") and _is_only_confirmed(step):
        return
    else:
        excerpt = _shorten(result.output, REPORT_WIDTH if step.kind == "delegate" else OUTPUT_WIDTH)
    if verdict or excerpt:
        yield f"L{result.line} -> " + ": ".join(part for part in (verdict, excerpt) if part)


def _is_only_confirmed(step: Step) -> bool:
    """Whether the client answers this call with stock words."""
    return step.kind in ("edit", "plan", "ask") or bool(task_list_gist(step.tool, step.context))


def _verdict(result: StepResult) -> str:
    if result.status == "unrecorded":
        return "not recorded"
    words, _ = describe_result(result)
    if result.verdict == "fail":
        return f"FAILED ({result.summary})" if result.summary not in ("", "failed") else "FAILED"
    return words or result.summary


def _shorten(text: str, width: int) -> str:
    """On one line. The middle is cut, since the conclusion is at the end."""
    line = " ".join(text.split())
    if len(line) <= width:
        return line
    # Part of a word is dropped, unless it is long, as a path or a sentence in Chinese is.
    head = re.sub(r" \S{0,15}$", "", line[: width // 2])
    tail = re.sub(r"^\S{0,15} ", "", line[-(width // 2) :])
    return f"{head} … {tail}"
