"""A session's story: the redacted steps of each stream, in order and uncut."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from skribbl.agents.base import Part, Transcript
from skribbl.config import Config
from skribbl.events import MAIN, Event, Prompt, ToolCall, TurnEnd
from skribbl.secrets.known import KnownSecrets
from skribbl.session.session import Session, read_session
from skribbl.session.story.subagents import SubagentMatcher
from skribbl.session.stream import Stream
from skribbl.sources.base import Record
from skribbl.state.actions import Action
from skribbl.state.ledger import Entry
from skribbl.state.steps import Step, action_step, call_step, event_step, redacted
from skribbl.text import count


class Story(Struct):
    """One stream's steps. A subagent with a file of its own has that file's line numbers."""

    steps: list[Step] = []
    last_line: int = 0
    notices: list[str] = []  # about what could not be read

    def between(self, first: int, last: int) -> list[Step]:
        """The steps that begin or end on these lines."""
        return [step for step in self.steps if first <= step.line <= last or first <= step.last_line <= last]


class StoryObserver:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._stories: dict[str, Story] = defaultdict(Story, {MAIN: Story()})
        self._open_calls: dict[tuple[str, str], int] = {}  # by stream and call id, the index of its step
        self._replies: dict[str, list[Step]] = defaultdict(list)  # by stream, since the last call of this turn
        self._delegations: list[tuple[str, Step]] = []
        self._matcher = SubagentMatcher()

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        story, replies = self._stories[stream.name], self._replies[stream.name]
        story.last_line = record.line
        self._matcher.add(event, entries)
        if isinstance(event, ToolCall):
            self._open_calls[stream.name, event.id] = len(story.steps)
            story.steps.append(call_step(event))
            for reply in replies:
                reply.ends_turn = event.kind in ("ask", "plan")  # these calls wait for the person
        if isinstance(event, ToolCall | Prompt | TurnEnd):
            replies.clear()
        step = event_step(event)
        if step and (step.text.strip() or step.kind == "prompt"):
            story.steps.append(step)
            if step.kind == "reply":
                step.ends_turn = True
                replies.append(step)
        for entry in entries:
            if isinstance(entry, Action):
                self._add_action(entry, stream.name)

    def stories(self, secrets: KnownSecrets) -> dict[str, Story]:
        """By stream, for all that has been read."""
        subagents = self._matcher.streams_by_call()
        for call_id, step in self._delegations:
            step.subagent = subagents.get(call_id, "")
        return {
            name: Story([redacted(step, secrets) for step in story.steps], story.last_line)
            for name, story in self._stories.items()
            if story.steps or name == MAIN
        }

    def _add_action(self, action: Action, stream: str) -> None:
        steps, step = self._stories[stream].steps, action_step(action)
        index = self._open_calls.pop((stream, action.call.id), None)
        if index is None:
            step.line, step.ends_job = step.last_line, True
            steps.append(step)
        else:
            steps[index] = step
        if step.kind == "delegate":
            self._delegations.append((action.call.id, step))


def read_stories(transcript: Transcript, config: Config) -> dict[str, Story]:
    observer = StoryObserver()
    session = read_session(transcript, config, observer=observer)
    stories = observer.stories(session.secrets)
    stories[MAIN].last_line = session.readers[MAIN].cursor.line  # the last lines may hold no event
    stories[MAIN].notices = missing_notices(session)
    return stories


def missing_notices(session: Session) -> list[str]:
    """What could not be read, and so is missing from the story."""
    notices = list(session.troubles.values())
    skipped = sum(reader.skipped for reader in session.readers.values())
    if skipped:
        notices.append(f"{count(skipped, 'damaged line')} skipped.")
    return notices
