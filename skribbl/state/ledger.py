"""The state of the work in one stream, and the questions that other layers may ask of it."""

import msgspec
from msgspec import Struct, field

from skribbl import events
from skribbl.events import Event, Todo, ToolCall, ToolResult
from skribbl.parse.paths import Place
from skribbl.parse.prose.prompts import parse_prompt
from skribbl.parse.prose.replies import Claim, ParsedReply
from skribbl.state.actions import Action, Calls
from skribbl.state.checks import Checks, Run
from skribbl.state.claims import ClaimContext, JudgedClaim, judge
from skribbl.state.clock import Moment
from skribbl.state.conversation import Conversation, Request, StandingRule
from skribbl.state.files import Files, Mutation, TouchedFile
from skribbl.state.problem import Problem
from skribbl.state.problems import Problems
from skribbl.state.recent_calls import RecentCalls
from skribbl.state.repository import Commit, Repository
from skribbl.state.setbacks import Setback, Setbacks
from skribbl.text import clip

MAX_CLAIMS = 30
MAX_TODOS = 60
EARLY_ACTIONS = 10


class JudgedReply(Struct):
    """A reply, with its claims judged."""

    at: Moment
    statement: ParsedReply
    claims: list[JudgedClaim]
    thinking: bool = False


class Excerpt(Struct, frozen=True):
    at: Moment
    text: str


class ManualRun(Struct, frozen=True):
    """A command that ran the project's code without being a check, and how its output began."""

    at: Moment
    command: str
    folder: str
    output: str


# What the ledger makes of an event, for the signals.
Entry = Action | Request | JudgedReply | events.Compaction | events.Summary | events.Interrupt


class Ledger(Struct):
    # The parts. Only this package reads them; a test holds that.
    place: Place = field(default_factory=Place)
    calls: Calls = field(default_factory=Calls)
    recent_calls: RecentCalls = field(default_factory=RecentCalls)
    conversation: Conversation = field(default_factory=Conversation)
    files: Files = field(default_factory=Files)
    checks: Checks = field(default_factory=Checks)
    problems: Problems = field(default_factory=Problems)
    repository: Repository = field(default_factory=Repository)
    setbacks: Setbacks = field(default_factory=Setbacks)
    # Single facts, which anyone may read.
    actions: int = 0
    claims: list[JudgedClaim] = []
    todos: tuple[Todo, ...] = ()
    todos_at: int = 0
    plan: Excerpt | None = None  # the last that was approved
    belief: Excerpt | None = None  # what the agent last named as a cause
    last_reply: Excerpt | None = None
    subagent_report: Excerpt | None = None
    manual_run: ManualRun | None = None
    compacted: Moment | None = None
    last_exercise: int = 0  # line of the last command or tool that ran the project's code without being a check
    last_unseen: int = 0  # line of the last subagent or unrecorded call, which may have done anything
    early_reads: list[Excerpt] = []  # the paths that the first actions read, which may include a handoff note

    # What the person asked for

    @property
    def requests(self) -> list[Request]:
        """The latest prompts, oldest first."""
        return self.conversation.requests

    @property
    def latest_request(self) -> Request | None:
        return self.requests[-1] if self.requests else None

    @property
    def opening_request(self) -> Request | None:
        return self.conversation.opening

    @property
    def turn_start(self) -> int:
        return self.requests[-1].at.line if self.requests else 0

    @property
    def rules(self) -> list[StandingRule]:
        """Those that have not been lifted."""
        return self.conversation.in_force

    @property
    def proposal(self) -> str:
        """What the agent's last reply offered or asked."""
        return self.conversation.proposal

    @property
    def open_report(self) -> Request | None:
        return self.conversation.open_report(self.commits[-1].at.line if self.commits else 0)

    # What was changed

    @property
    def project(self) -> str:
        return self.place.project

    @property
    def touched_files(self) -> dict[str, TouchedFile]:
        """By path, with the latest edited last."""
        return self.files.touched

    @property
    def last_code_change(self) -> int:
        return self.files.last_code_change

    def code_changed_since(self, line: int) -> list[str]:
        return self.files.code_changed_since(line)

    def mutations_since(self, line: int) -> list[Mutation]:
        return self.files.mutations_since(line)

    @property
    def branch(self) -> str:
        return self.repository.branch

    @property
    def commits(self) -> list[Commit]:
        return self.repository.commits

    @property
    def unpushed_commits(self) -> list[Commit]:
        return self.repository.unpushed

    @property
    def pull_request(self) -> str:
        return self.repository.pull_request

    @property
    def modified_files(self) -> list[str]:
        """Tracked files that the last `git status` listed as modified."""
        return self.repository.dirty

    # What was run, and what fails

    @property
    def runs(self) -> list[Run]:
        """The latest runs of checks, oldest first."""
        return self.checks.runs

    @property
    def latest_results(self) -> list[Run]:
        return self.checks.latest_results()

    def runs_in(self, action: Action) -> list[Run]:
        """For the action that was just taken in. Two results on one line have equal moments, hence `is`."""
        return [run for run in self.runs if run.at is action.at]

    @property
    def unchecked_files(self) -> list[str]:
        """Code that was edited after the last run of any check, latest first."""
        return self.code_changed_since(self.runs[-1].at.line if self.runs else 0)

    @property
    def known_problems(self) -> list[Problem]:
        """Open and closed ones, by when each last showed."""
        return self.problems.items

    @property
    def open_problems(self) -> list[Problem]:
        return self.problems.open

    @property
    def pressing_problems(self) -> list[Problem]:
        return self.problems.pressing

    def problem_shown_by(self, action: Action) -> Problem | None:
        if action.failures and self.known_problems and self.known_problems[-1].last == action.at:
            return self.known_problems[-1]
        return None

    @property
    def admitted_setbacks(self) -> list[Setback]:
        return self.setbacks.items

    def identical_calls_in_a_row(self) -> list[int]:
        return self.recent_calls.identical_in_a_row()

    @property
    def pending_calls(self) -> dict[str, ToolCall]:
        """By id: calls that have no result yet."""
        return self.calls.open

    def has_result(self, call_id: str) -> bool:
        """Known for recent calls only."""
        return call_id in self.calls.closed

    @property
    def running_jobs(self) -> list[ToolCall]:
        return [job.call for job in self.calls.jobs.values()]

    def judge(self, claim: Claim, at: Moment) -> JudgedClaim:
        lines = self.turn_start, self.last_exercise, self.last_unseen
        return judge(claim, at, ClaimContext(self.checks, self.files, self.repository, *lines))

    def copy(self) -> "Ledger":
        """Many times faster than `copy.deepcopy`."""
        return msgspec.msgpack.decode(msgspec.msgpack.encode(self), type=Ledger)

    # Taking events in

    def apply(self, event: Event, at: Moment) -> list[Entry]:
        match event:
            case ToolCall():
                self.calls.begin(event)
            case ToolResult():
                return [self._add_action(action) for action in self.calls.finish(event, at, self.place)]
            case events.JobEnded():
                return [self._add_action(action) for action in self.calls.end_job(event, at, self.place)]
            case events.Reply():
                return [self._add_reply(event, at)]
            case events.Prompt():
                if event.via not in ("queued", "refusal"):
                    self.setbacks.reset(at.line)
                return [self.conversation.add_prompt(event, at)]
            case events.About():
                if event.folder:
                    self.place = self.place.moved_to(event.folder)
                self.repository.branch = event.branch or self.repository.branch
            case events.Injected():
                self.conversation.add_instructions(event, at)
            case events.Todos():
                self.todos = tuple(Todo(clip(todo.text, 160), todo.status) for todo in event.items[-MAX_TODOS:])
                self.todos_at = at.line
            case events.Compaction():
                self.compacted, self.recent_calls = at, RecentCalls()
                return [event]
            case events.Summary() | events.Interrupt():
                return [event]
        return []

    def _add_action(self, action: Action) -> Action:
        self.actions += 1
        action.repeated = self.recent_calls.add(action, self.actions, self.files)
        self.files.add_action(action)
        runs = self.checks.add_action(action)
        self.problems.add_action(action, runs, self.files, self._belief_since_last_failure())
        if action.failures:
            for request in self.requests[-5:]:
                if request.message.sets_aside:
                    self.problems.set_named_aside(request.message.text)
        self.repository.add_action(action)
        self.conversation.add_action(action)
        if action.ran and (action.kind == "delegate" or action.status == "unrecorded"):
            self.last_unseen = action.at.line
        elif action.exercises and action.verdict != "fail" and not runs:
            self.last_exercise = action.at.line
            if action.outcome:
                self.manual_run = ManualRun(action.at, action.label, action.folder, clip(action.output, 160))
        if action.status in ("ok", "unrecorded"):
            self._keep_excerpts(action)
        return action

    def _keep_excerpts(self, action: Action) -> None:
        if self.actions <= EARLY_ACTIONS and action.verdict != "fail":
            self.early_reads += [Excerpt(action.at, read.path) for read in action.reads[:EARLY_ACTIONS]]
        if action.kind == "delegate" and action.output:
            self.subagent_report = Excerpt(action.at, clip(ParsedReply(action.output).opening.replace("**", ""), 400))
        elif action.kind == "plan" and action.call.arguments:
            self.plan = Excerpt(action.at, parse_prompt(action.call.arguments, is_plan=True).text)

    def _belief_since_last_failure(self) -> str:
        failed = self.known_problems[-1].last.line if self.known_problems else 0
        return self.belief.text if self.belief and self.belief.at.line > failed else ""

    def _add_reply(self, reply: events.Reply, at: Moment) -> JudgedReply:
        statement = ParsedReply(reply.text)
        if reply.thinking:  # tentative, so it claims nothing
            return JudgedReply(at, statement, [], thinking=True)
        if self.open_problems or (self.latest_request and self.latest_request.message.intent != "task"):
            self._add_diagnosis(statement, at)
        self.last_reply = Excerpt(at, statement.gist)
        self.conversation.add_reply(statement)
        judged = [self.judge(claim, at) for claim in statement.claims]
        self.claims = [*self.claims, *judged][-MAX_CLAIMS:]
        if any(one.claim.kind in ("fixed", "test") and one.support == "supported" for one in judged):
            self.setbacks.reset(at.line)
        else:
            self.setbacks.add_reply(statement, at, self.files)
        return JudgedReply(at, statement, judged)

    def _add_diagnosis(self, statement: ParsedReply, at: Moment) -> None:
        if belief := statement.belief:
            self.belief = Excerpt(at, belief)
            if self.latest_request:
                self.latest_request.belief = belief
        if self.open_problems and statement.sets_aside:
            self.problems.set_latest_aside()
