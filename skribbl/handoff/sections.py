"""Everything that a note could say, by section, before any of it is cut."""

from msgspec import Struct

from skribbl.handoff import asked, dead_ends, files, work
from skribbl.handoff.budget import Line
from skribbl.handoff.carrying import Carried
from skribbl.handoff.disk import Disk
from skribbl.handoff.goal import open_thread
from skribbl.handoff.next_step import next_lines
from skribbl.handoff.wording import plain
from skribbl.session.snapshot import Snapshot

GOAL, CONSTRAINTS, BROKEN, TRIED, DONE = "Goal", "Constraints", "Still broken", "Tried and failed", "Done"
EARLIER, NEXT = "Earlier requests (already worked on)", "Next step"
BRIEF_NEED = 50  # lines that are needed less are left out of a brief


class Brief(Struct, frozen=True):
    """The heart of a note, for a compaction or a hook. Each entry is one redacted line."""

    goal: str
    rules: list[str]
    broken: list[str]
    dead_ends: list[str]
    verified: list[str]
    claimed: list[str]


def all_sections(
    snapshot: Snapshot, *, goal: str = "", disk: Disk | None = None, carried: Carried | None = None
) -> dict[str, list[Line]]:
    ledger = snapshot.ledger
    thread = open_thread(ledger)
    goals = list(asked.goal_lines(thread, ledger))
    tried, steps = list(dead_ends.tried_lines(ledger)), list(next_lines(ledger))
    earlier: list[Line] = []
    if carried and carried.goal:
        inherited = Line(plain(carried.goal, 700), 100)
        if thread.task is None or "NOTES.md" in thread.task.message.text or thread.task.message.intent == "assent":
            goals = [inherited, *goals[1:]]  # this session's first prompt only points at the note
        else:
            earlier.append(Line(f"The session before this one: {inherited.text}", 70))
    if goal:
        tried = [Line(f"The earlier direction, now dropped: {line.text}", 79) for line in goals[:1]] + tried
        goals, steps = (
            [Line(plain(goal, 700), 100)],
            [Line("Start on the goal above; do not resume the earlier direction.", 88)],
        )
    said = " ".join(line.text for line in goals)
    rules = list(asked.rule_lines(thread, ledger, said))
    if carried:
        rules = [*(Line(plain(rule, 1100), 89) for rule in carried.rules), *rules]
        tried = [*(Line(plain(end, 700), 63) for end in carried.dead_ends), *tried]
    earlier += asked.earlier_lines(thread, ledger, " ".join([said, *(line.text for line in rules)]))
    sections = {
        GOAL: goals,
        CONSTRAINTS: rules,
        BROKEN: list(work.broken_lines(ledger)),
        TRIED: tried,
        DONE: list(work.done_lines(ledger)),
        "Known for sure": list(work.known_lines(ledger)),
        "Files": list(files.file_lines(snapshot, disk)),
        EARLIER: earlier,
        NEXT: steps,
    }
    return {name: _tidy(lines, snapshot.project) for name, lines in sections.items() if lines}


def _tidy(lines: list[Line], project: str) -> list[Line]:
    """Each line once, with paths that start at the project."""
    prefix = f"{project.rstrip('/')}/" if project.count("/") > 1 else "\0"
    by_text = {line.text.replace(f"`{prefix}", "`").replace(f" {prefix}", " "): line for line in lines}
    return [Line(text, line.need, line.kind) for text, line in by_text.items()]


def brief(snapshot: Snapshot) -> Brief:
    sections = all_sections(snapshot)
    texts = {name: [line.text for line in lines if line.need >= BRIEF_NEED] for name, lines in sections.items()}
    done = [line for line in sections.get(DONE, []) if line.need >= BRIEF_NEED]
    return Brief(
        goal=" ".join(texts.get(GOAL, [])),
        rules=texts.get(CONSTRAINTS, []),
        broken=texts.get(BROKEN, []),
        dead_ends=texts.get(TRIED, []),
        verified=[line.text for line in done if line.kind == "verified"],
        claimed=[line.text for line in done if line.kind == "claimed"],
    )
