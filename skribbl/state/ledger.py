"""The state of the work in one stream: what was asked, changed, checked, claimed, and what is still broken."""

from msgspec import Struct, field

from skribbl import events
from skribbl.events import Event, Todo, ToolCall, ToolResult
from skribbl.parse.paths import Place
from skribbl.parse.prose.prompts import parse_prompt
from skribbl.parse.prose.replies import ParsedReply
from skribbl.state.actions import Action, Calls
from skribbl.state.checks import Checks
from skribbl.state.claims import Facts, JudgedClaim, judge
from skribbl.state.clock import Moment
from skribbl.state.conversation import Conversation, Request
from skribbl.state.files import Files
from skribbl.state.problem import Problem
from skribbl.state.problems import Problems
from skribbl.state.repository import Repository
from skribbl.state.setbacks import Setbacks
from skribbl.text import clip

MAX_CLAIMS = 30
MAX_TODOS = 60
RECENT_CALLS = 20
EARLY_ACTIONS = 10


class JudgedReply(Struct):
    """A reply, with its claims judged."""

    at: Moment
    statement: ParsedReply
    claims: list[JudgedClaim]
    thinking: bool = False


class Remark(Struct, frozen=True):
    at: Moment
    text: str


class Trial(Struct, frozen=True):
    """A command that ran the work by hand, and how its output began."""

    at: Moment
    command: str
    folder: str
    output: str


class Echo(Struct, array_like=True):
    """A recent call, to notice it coming again."""

    key: int
    result: int
    line: int


# What the ledger makes of an event, for the signals.
Entry = Action | Request | JudgedReply | events.Compaction | events.Summary | events.Interrupt


class Ledger(Struct):
    place: Place = field(default_factory=Place)
    calls: Calls = field(default_factory=Calls)
    conversation: Conversation = field(default_factory=Conversation)
    files: Files = field(default_factory=Files)
    checks: Checks = field(default_factory=Checks)
    problems: Problems = field(default_factory=Problems)
    repository: Repository = field(default_factory=Repository)
    setbacks: Setbacks = field(default_factory=Setbacks)
    claims: list[JudgedClaim] = []
    todos: tuple[Todo, ...] = ()
    todos_at: int = 0
    plan: Remark | None = None  # the last that was approved
    belief: Remark | None = None  # the agent's latest word on a cause
    last_said: Remark | None = None
    delegated: Remark | None = None  # how the latest report of a subagent began
    trial: Trial | None = None
    compacted: Moment | None = None
    last_exercise: int = 0
    last_unseen: int = 0
    recent: list[Echo] = []
    early_reads: list[Remark] = []  # the paths that the first actions read, which may include a handoff note
    actions: int = 0
    repeats: int = 0

    @property
    def turn_start(self) -> int:
        return self.conversation.requests[-1].at.line if self.conversation.requests else 0

    @property
    def facts(self) -> Facts:
        return Facts(self.checks, self.files, self.repository, self.turn_start, self.last_exercise, self.last_unseen)

    def problem_shown_by(self, action: Action) -> Problem | None:
        latest = self.problems.items[-1] if action.failures and self.problems.items else None
        return latest if latest and latest.last == action.at else None

    def apply(self, event: Event, at: Moment) -> list[Entry]:
        match event:
            case ToolCall():
                self.calls.begin(event)
            case ToolResult():
                return [self._record(action) for action in self.calls.finish(event, at, self.place)]
            case events.Reply():
                return [self._listen(event, at)]
            case events.Prompt():
                if event.via not in ("queued", "refusal"):
                    self.setbacks.begin_anew(at.line)
                return [self.conversation.hear(event, at)]
            case events.JobEnded():
                return [self._record(action) for action in self.calls.end_job(event, at, self.place)]
            case events.About(folder=folder, branch=branch):
                self.place = self.place.moved_to(folder) if folder else self.place
                self.repository.branch = branch or self.repository.branch
            case events.Injected():
                self.conversation.read(event, at)
            case events.Todos():
                self.todos = tuple(Todo(clip(todo.text, 160), todo.status) for todo in event.items[-MAX_TODOS:])
                self.todos_at = at.line
            case events.Rewind():
                self._rewind(event.to_line)
            case events.Inherited():
                self.conversation.prompts = 0
            case events.Compaction():
                self.compacted, self.recent = at, []
                return [event]
            case events.Summary() | events.Interrupt():
                return [event]
        return []

    def _record(self, action: Action) -> Action:
        self.actions += 1
        self._notice_repeat(action)
        self.files.apply(action)
        runs = self.checks.apply(action)
        self.problems.apply(action, runs, self.files, self._fresh_belief())
        for request in self.conversation.requests[-5:] if action.failures else ():
            if request.message.sets_aside:
                self.problems.set_named_aside(request.message.text)
        self.repository.apply(action)
        self.conversation.credit(action)
        if action.ran and (action.kind == "delegate" or action.status == "unrecorded"):
            self.last_unseen = action.at.line
        elif action.exercises and action.verdict != "fail" and not runs:
            self.last_exercise = action.at.line
            if action.outcome:
                self.trial = Trial(action.at, action.label, action.folder, clip(action.output, 160))
        if action.status in ("ok", "unrecorded"):
            self._keep_words(action)
        return action

    def _keep_words(self, action: Action) -> None:
        if self.actions <= EARLY_ACTIONS and action.verdict != "fail":
            self.early_reads += [Remark(action.at, read.path) for read in action.reads[:EARLY_ACTIONS]]
        if action.kind == "delegate" and action.output:
            self.delegated = Remark(action.at, clip(ParsedReply(action.output).opening.replace("**", ""), 400))
        elif action.kind == "plan" and action.call.arguments:
            self.plan = Remark(action.at, parse_prompt(action.call.arguments, is_plan=True).text)

    def _fresh_belief(self) -> str:
        """What the agent has said of a cause since the last failure."""
        failed = self.problems.items[-1].last.line if self.problems.items else 0
        return self.belief.text if self.belief and self.belief.at.line > failed else ""

    def _notice_repeat(self, action: Action) -> None:
        if action.changes:
            self.recent = []
        elif action.ran and not action.waits and action.status != "unrecorded":
            earlier = next((echo for echo in reversed(self.recent) if echo.key == action.key), None)
            echo = Echo(action.key, action.result_key, action.at.line)
            action.repeated = bool(earlier and earlier.result == echo.result and not self._moved_since(earlier, action))
            self.repeats += action.repeated
            self.recent = [*self.recent[1 - RECENT_CALLS :], echo]

    def _moved_since(self, earlier: Echo, action: Action) -> bool:
        lines = {echo.line for echo in self.recent if echo.key == action.key}
        return any(mutation.at.line not in lines for mutation in self.files.mutations_since(earlier.line))

    def _listen(self, reply: events.Reply, at: Moment) -> JudgedReply:
        statement = ParsedReply(reply.text)
        if reply.thinking:  # which is tentative, and so claims nothing
            return JudgedReply(at, statement, [], thinking=True)
        if self.problems.open or any(asked.message.intent != "task" for asked in self.conversation.requests[-1:]):
            self._hear_diagnosis(statement, at)
        self.last_said = Remark(at, statement.gist)
        self.conversation.listen(statement)
        judged = [judge(claim, at, self.facts) for claim in statement.claims]
        self.claims = [*self.claims, *judged][-MAX_CLAIMS:] if judged else self.claims
        if any(one.claim.kind in ("fixed", "test") and one.standing == "supported" for one in judged):
            self.setbacks.begin_anew(at.line)
        else:
            self.setbacks.listen(statement, at, self.files)
        return JudgedReply(at, statement, judged)

    def _hear_diagnosis(self, statement: ParsedReply, at: Moment) -> None:
        if belief := statement.belief:
            self.belief = Remark(at, belief)
            for request in self.conversation.requests[-1:]:
                request.belief = belief
        if self.problems.open and statement.sets_aside:
            self.problems.set_latest_aside()

    def _rewind(self, line: int) -> None:
        for book in (self.conversation, self.files, self.checks, self.problems, self.repository, self.setbacks):
            book.rewind(line)
        self.claims = [judged for judged in self.claims if judged.at.line < line]
        for name in ("plan", "belief", "last_said", "delegated", "trial"):
            if (kept := getattr(self, name)) and kept.at.line >= line:
                setattr(self, name, None)
        self.todos = self.todos if self.todos_at < line else ()
        self.last_exercise, self.last_unseen = (kept * (kept < line) for kept in (self.last_exercise, self.last_unseen))
        self.recent, self.calls.open = [], {}
