"""The state of the work in one stream, and the questions that other layers may ask of it."""

from msgspec import Struct, field

from skribbl import events
from skribbl.events import Event, Todo, ToolCall, ToolResult
from skribbl.parse.paths import Place
from skribbl.parse.prose.claims import CHECK_KINDS, Claim, find_claims
from skribbl.parse.prose.own_lines import without_own_lines
from skribbl.parse.prose.prompts import parse_prompt
from skribbl.parse.prose.replies import ParsedReply
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.parse.shell.commands import Check
from skribbl.parse.shell.messages import published_text
from skribbl.state.actions import Action, Calls
from skribbl.state.bans import ActiveBan, Bans
from skribbl.state.checks import Checks, Run
from skribbl.state.claims import ClaimContext, JudgedClaim, judge
from skribbl.state.clock import Moment
from skribbl.state.contradictions import TurnContext
from skribbl.state.conversation import Conversation, Remark, StandingRule
from skribbl.state.facts import Fact
from skribbl.state.files import Files, Mutation, TouchedFile
from skribbl.state.problem import Problem
from skribbl.state.problems import Problems
from skribbl.state.receipt import Receipt
from skribbl.state.recent_calls import RecentCalls
from skribbl.state.repository import Commit, Repository
from skribbl.state.request import Request
from skribbl.state.setbacks import Setback, Setbacks
from skribbl.state.side_effects import SideEffects
from skribbl.state.stalls import Stall, Stalls
from skribbl.state.suite import fallen_count
from skribbl.state.task_list import TaskList
from skribbl.state.turn import Turn
from skribbl.state.turn_end import make_receipt, with_closing
from skribbl.text import clip, folder_name

MAX_TODOS = 60
EARLY_ACTIONS = 10
MAX_CLOSING = 6000
EXPERIMENT_CALLS = 8  # how long "just to see it fail" lasts


class AgentReply(Struct):
    at: Moment
    statement: ParsedReply
    thinking: bool = False


class Excerpt(Struct, frozen=True):
    at: Moment
    text: str


# What the ledger makes of an event, for the signals.
Entry = Action | Request | AgentReply | Receipt | events.Compaction | events.Summary | events.Interrupt


class Ledger(Struct):
    # The parts. Only this package reads them; a test holds that.
    place: Place = field(default_factory=Place)
    calls: Calls = field(default_factory=Calls)
    recent_calls: RecentCalls = field(default_factory=RecentCalls)
    conversation: Conversation = field(default_factory=Conversation)
    bans: Bans = field(default_factory=Bans)
    files: Files = field(default_factory=Files)
    checks: Checks = field(default_factory=Checks)
    problems: Problems = field(default_factory=Problems)
    stalls: Stalls = field(default_factory=Stalls)
    repository: Repository = field(default_factory=Repository)
    setbacks: Setbacks = field(default_factory=Setbacks)
    effects: SideEffects = field(default_factory=SideEffects)
    turn: Turn = field(default_factory=Turn)
    task_list: TaskList = field(default_factory=TaskList)
    # Single facts, which anyone may read.
    actions: int = 0
    todos: tuple[Todo, ...] = ()
    todos_at: int = 0
    actions_at_todos: int = 0
    plan: Excerpt | None = None  # the last that the agent put forward and the person did not refuse
    belief: Excerpt | None = None  # what the agent last named as a cause
    closing: Excerpt | None = None  # what the agent has said since its last call, until its turn ends
    receipt: Receipt | None = None  # of the last turn that ended
    experiment_until: int = 0  # in actions
    stopped_call: Excerpt | None = None  # the last call, if the person refused it and has not spoken since
    compacted: Moment | None = None
    last_exercise: int = 0  # line of the last command or tool that ran the project's code without being a check
    last_unseen: int = 0  # line of the last subagent or unrecorded call, which may have done anything
    last_injected: int = 0  # line of the last message from the client itself, such as a scheduled prompt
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
        return self.conversation.rules

    @property
    def remarks(self) -> list[Remark]:
        """The agent's latest replies, oldest first."""
        return self.conversation.remarks

    @property
    def enforced_bans(self) -> list[ActiveBan]:
        return [active for active in self.bans.items if not active.waived]

    @property
    def proposal(self) -> str:
        """What the agent's last reply offered or asked."""
        return self.conversation.proposal

    @property
    def open_report(self) -> Request | None:
        return self.conversation.open_report(self.last_commit)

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

    def is_restored(self, path: str) -> bool:
        return self.files.is_restored(path)

    def mutations_since(self, line: int) -> list[Mutation]:
        return self.files.mutations_since(line)

    @property
    def branch(self) -> str:
        return self.repository.branch

    @property
    def commits(self) -> list[Commit]:
        return self.repository.commits

    @property
    def last_commit(self) -> int:
        """Its line, or 0."""
        return self.commits[-1].at.line if self.commits else 0

    @property
    def unpushed_commits(self) -> list[Commit]:
        return self.repository.unpushed

    def pull_request_since(self, line: int) -> str:
        """The address of the last one that was opened, unless it was seen to be merged."""
        opened = self.repository.pull_request_at
        return self.repository.pull_request if opened >= max(line, self.repository.merged_at + 1) else ""

    @property
    def modified_files(self) -> list[str]:
        """Tracked files that the last `git status` listed as modified."""
        return self.repository.dirty

    @property
    def side_effects(self) -> list[Fact]:
        """The latest notable facts of every kind, oldest first, without those that were since undone."""
        return self.effects.standing

    # What was run, and what fails

    @property
    def runs(self) -> list[Run]:
        """The latest runs of checks, oldest first."""
        return self.checks.runs

    @property
    def latest_results(self) -> list[Run]:
        return self.checks.latest

    def has_rerun(self, check: Check, folder: str) -> bool:
        return self.checks.has_rerun(check, folder)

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

    def stall_of(self, problem: Problem) -> Stall | None:
        """None if another version of the code was checked out since it last showed."""
        return self.stalls.by_problem.get(problem.id)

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

    @property
    def is_experimenting(self) -> bool:
        """Whether the agent has just said that it breaks or undoes something only to see the result."""
        return 0 < self.actions <= self.experiment_until

    # What the agent says it achieved

    def closing_claims(self) -> list[JudgedClaim]:
        """Those of its latest words in this turn, whether or not the turn is known to have ended."""
        if not self.closing:
            return list(self.receipt.claims) if self.receipt and self.receipt.at.line > self.turn_start else []
        return [self.judge(claim, self.closing.at) for claim in find_claims(self.closing.text)]

    def claims_published_by(self, action: Action) -> list[JudgedClaim]:
        """About checks, in a commit message or a pull request. Work from before this session was not seen."""
        if not (action.command and action.command.git and action.verdict == "pass" and self.last_code_change):
            return []
        claims = find_claims(published_text(action.command))
        return [self.judge(claim, action.at) for claim in claims if claim.kind in CHECK_KINDS]

    def judge(self, claim: Claim, at: Moment) -> JudgedClaim:
        lines = self.turn_start, self.last_exercise, self.last_unseen
        return judge(claim, at, ClaimContext(self.checks, self.files, self.repository, *lines))

    # Taking events in

    def apply(self, event: Event, at: Moment) -> list[Entry]:
        match event:
            case ToolCall():
                self.calls.begin(event, self.place)
                self.turn.begin(at)
                self.closing = None
            case ToolResult():
                return [self._add_action(action) for action in self.calls.finish(event, at, self.place)]
            case events.JobEnded():
                return [self._add_action(action) for action in self.calls.end_job(event, at, self.place)]
            case events.Reply():
                return [self._add_reply(event, at)]
            case events.Prompt():
                return [self._add_prompt(event, at)]
            case events.TurnEnd():
                return self._end_turn(at)
            case events.About():
                if event.folder:
                    self.place = self.place.moved_to(event.folder)
                self.repository.branch = event.branch or self.repository.branch
            case events.Injected():
                self.conversation.add_instructions(event)
                if event.kind == "rules":
                    source = folder_name(event.name) or "the project's instructions"
                    self.bans.add_instructions(event.text, at, source)
                else:
                    self.last_injected = at.line
            case events.Todos():
                if _done(event.items[-MAX_TODOS:]) > _done(self.todos):
                    self.stalls.add_progress()
                self.todos = tuple(Todo(clip(todo.text, 160), todo.status) for todo in event.items[-MAX_TODOS:])
                self.todos_at, self.actions_at_todos = at.line, self.actions
                self.effects.drop("todo-open")
                self.effects.add(self.task_list.update(self.todos, at))
            case events.Compaction():
                self.compacted, self.recent_calls = at, RecentCalls()
                return [event]
            case events.Summary():
                self.conversation.add_summary(event.text, at)
                if not self.actions:  # a session that goes on from another, whose runs only the summary knows
                    self.checks.last_possible_result = at.line
                return [event]
            case events.Interrupt():
                self.closing = None
                return [event, *self._end_turn(at, interrupted=True)]
        return []

    def _add_action(self, action: Action) -> Action:
        self.actions += 1
        self.stopped_call = Excerpt(action.at, action.label) if action.status == "refused" else None
        action.repeated = self.recent_calls.add(action, self.actions, self.files)
        self.files.add_action(action, experiment=self.is_experimenting)
        runs = self.checks.add_action(action, expected=self.is_experimenting)
        self.problems.add_action(action, runs, self.files, self._belief_since_last_failure())
        self.stalls.add_action(action, self.problem_shown_by(action), self.runs, self.files)
        if action.failures:
            for request in self.requests[-5:]:
                if request.message.sets_aside:
                    self.problems.set_named_aside(request.message.text)
        self.turn.add_action(action, self.files)
        self.task_list.add_action(action)
        self.effects.add_action(action, self.turn, self.branch)
        for run in runs:
            self.effects.add(fallen_count(run, self.runs, self.files))
        self.repository.add_action(action)
        self.conversation.add_action(action)
        is_unrecorded_work = action.status == "unrecorded" and action.kind != "web"
        if action.ran and (action.kind == "delegate" or is_unrecorded_work):
            self.last_unseen = action.at.line
        elif action.exercises and action.verdict != "fail" and not runs:
            self.last_exercise = action.at.line
        if action.status in ("ok", "unrecorded"):
            self._keep_excerpts(action)
        return action

    def _keep_excerpts(self, action: Action) -> None:
        if self.actions <= EARLY_ACTIONS and action.verdict != "fail":
            self.early_reads += [Excerpt(action.at, read.path) for read in action.reads[:EARLY_ACTIONS]]
        if action.kind == "plan" and action.call.arguments:
            self.bans.approve_plan()
            self.plan = Excerpt(action.at, parse_prompt(action.call.arguments, is_plan=True).text)

    def _belief_since_last_failure(self) -> str:
        failed = self.known_problems[-1].last.line if self.known_problems else 0
        return self.belief.text if self.belief and self.belief.at.line > failed else ""

    def _add_prompt(self, prompt: events.Prompt, at: Moment) -> Request:
        self.turn.begin(at)
        self.stopped_call = None
        if prompt.via not in ("queued", "refusal"):
            self.setbacks.reset(at.line)
        request, text = self.conversation.add_prompt(prompt, at), without_own_lines(prompt.text)
        lifted = self.bans.add_prompt(request, text)
        if request.message.permits or request.message.intent == "chore":  # a mere mention ends only the checking
            self.conversation.lift(lifted)
        if not request.message.is_document and request.message.intent != "task":
            self.checks.add_text(text, at.line)
        self.closing = None
        return request

    def _add_reply(self, reply: events.Reply, at: Moment) -> AgentReply:
        statement = ParsedReply(reply.text)
        if reply.thinking or not reply.text.strip():
            return AgentReply(at, statement, reply.thinking)
        if self.open_problems or (self.latest_request and self.latest_request.message.intent != "task"):
            self._add_diagnosis(statement, at)
        if Phrase(statement.gist).has("deliberate"):
            self.experiment_until = self.actions + EXPERIMENT_CALLS
        earlier = f"{self.closing.text}\n" if self.closing else ""
        self.closing = Excerpt(at, (earlier + statement.prose)[-MAX_CLOSING:])
        self.conversation.add_reply(statement, at)
        self.turn.add_reply(statement, at)
        self.setbacks.add_reply(statement, at, self.files)
        return AgentReply(at, statement)

    def _end_turn(self, now: Moment, *, interrupted: bool = False) -> list[Entry]:
        turn, closing = self.turn, self.closing
        if not (closing or turn.calls):
            self.turn = Turn()
            return []
        if not interrupted:
            self.effects.add(self.task_list.left_open(turn.began.line))
        self.effects.add(turn.unshown_excuses(self.runs, self.files))
        context = TurnContext(turn, self.files, self.runs, self.known_problems, self.requests)
        receipt = make_receipt(context, self.side_effects, closing.at if closing else now, interrupted=interrupted)
        if closing:
            receipt = with_closing(receipt, closing.text, self.closing_claims(), context)
            self.conversation.end_turn()
        self.receipt, self.closing, self.turn = receipt, None, Turn()
        return [receipt]

    def _add_diagnosis(self, statement: ParsedReply, at: Moment) -> None:
        if belief := statement.belief:
            self.belief = Excerpt(at, belief)
        if self.open_problems and statement.sets_aside:
            self.problems.set_latest_aside()


def _done(todos: tuple[Todo, ...]) -> int:
    return sum(1 for todo in todos if todo.status == "done")
