"""What a project's sessions keep having to learn again."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from skribbl.agents.base import Listing
from skribbl.agents.locator import project_folders
from skribbl.config import Config
from skribbl.handoff.destination import NOTE_NAME
from skribbl.handoff.journal import read_journal
from skribbl.handoff.markers import session_label
from skribbl.history.index.index import Index, Progress
from skribbl.history.lessons.collect import COLLECT, Collected
from skribbl.history.lessons.commands import Workaround, command_lessons
from skribbl.history.lessons.instructions import Instructions
from skribbl.history.lessons.lesson import Lesson, Occurrence
from skribbl.history.lessons.rules import GivenRule, rule_lessons
from skribbl.projects import worktrees

Found = TypeVar("Found", GivenRule, Workaround)


def find_lessons(
    listings: Sequence[Listing], folder: Path, config: Config, on_progress: Progress | None = None
) -> tuple[list[Lesson], list[str]]:
    """The lessons of these sessions for the project in `folder`, and what could not be read."""
    index = Index(COLLECT, Collected, config)
    index.update(listings, on_progress)
    sessions = {}
    for listing in sorted(listings, key=lambda listing: listing.modified):
        if session := index.summaries.get(listing.transcript):
            sessions[session.session_id or listing.id] = session
    folders = [spellings[0] for spellings in project_folders(folder)]
    instructions = Instructions(folders)
    rules = _without_copies({name: session.rules for name, session in sessions.items()})
    workarounds = _without_copies({name: session.workarounds for name, session in sessions.items()})
    pinned = _pinned_rules(dict.fromkeys([*folders, *worktrees(folder)]), sessions)
    lessons = [*rule_lessons([*pinned, *rules], instructions), *command_lessons(workarounds, instructions)]
    lessons.sort(key=lambda lesson: (lesson.kind != "pinned", -lesson.sessions, -lesson.tokens))
    return lessons, list(index.troubles(listings))


def _without_copies(by_session: dict[str, list[Found]]) -> Iterator[Found]:
    """Each with its session's id. A fork or a resume may copy rows without saying so, but they keep their time."""
    owners: dict[tuple[object, str], str] = {}
    for session_id, found in by_session.items():
        for one in found:
            if owners.setdefault((one.at.time or one.at.line, one.at.text), session_id) == session_id:
                yield replace(one, at=replace(one.at, session_id=session_id))


def _pinned_rules(folders: Iterable[Path], sessions: dict[str, Collected]) -> Iterator[GivenRule]:
    """A rule that was dropped from any note is no longer wanted. A pinned correction cost the work until its repeat."""
    ids = {session_label(session_id): session_id for session_id in sessions}
    for folder in folders:
        journal = read_journal(folder)
        journal.sync_file(folder / NOTE_NAME)
        dropped = {key for choices in journal.choices.values() for key in choices.dropped}
        for label, choices in journal.choices.items():
            for item in choices.added:
                if item.kind != "rule" or item.key in dropped:
                    continue
                session_id = ids.get(item.session or label, item.session or label)
                at = Occurrence(item.text, session_id, line=max(item.lines, default=None))
                prompts = sessions[session_id].prompts if session_id in sessions else {}
                if moments := [prompts[line] for line in item.lines if line in prompts]:
                    at = at.costing(moments[0], moments[-1])
                yield GivenRule(at, pinned=True)
