"""What reports, lists and statistics need of a whole session, where its state keeps only the latest."""

from collections.abc import Sequence

from msgspec import Struct, field

from skribbl.agents.base import Part
from skribbl.events import MAIN, Event, Inherited, Prompt, Rewind, ToolCall
from skribbl.parse.prose.own_lines import tokens_kept_out
from skribbl.session.stream import Stream
from skribbl.sources.base import Record
from skribbl.state.actions import Action
from skribbl.state.ledger import Entry, Ledger
from skribbl.state.receipt import Receipt
from skribbl.text import clip

MAX_PROMPTS = 200
PROMPT_WIDTH = 400


class Work(Struct):
    """Over every stream, turns that were undone included: they were paid for too."""

    tool_calls: int = 0
    edits: int = 0
    checks: int = 0  # calls that ran tests, a build, a linter or a type checker
    failed_checks: int = 0
    slips: int = 0
    repeated_calls: int = 0
    revisited_errors: int = 0  # calls that showed an error that had shown before

    def add_actions(self, actions: list[Action], ledger: Ledger) -> None:
        """The ledger has already taken in the last of them."""
        for action in actions:
            self.edits += len(action.changes)
            if action.slip:
                self.slips += 1
            if action.repeated:
                self.repeated_calls += 1
        problem = ledger.problem_shown_by(actions[-1])
        if problem and problem.id != problem.last.line:
            self.revisited_errors += 1
        outcomes = {run.status for run in ledger.runs_in(actions[-1])} - {"pending"}
        if outcomes:
            self.checks += 1
        if "fail" in outcomes:
            self.failed_checks += 1


class CallSample(Struct, array_like=True, gc=False):
    line: int
    model: str
    tokens: int  # the fill that the model saw when it made the call, so without the call's own output
    compacted: bool
    slip: bool
    repeated: bool


class Collector(Struct):
    """An observer. All but `work` and `kept_out` is of the main agent alone."""

    work: Work = field(default_factory=Work)
    receipts: list[Receipt] = []
    prompts: list[str] = []
    calls: list[CallSample] = []
    kept_out: int = 0  # tokens, by trimming

    def see(self, part: Part, record: Record, event: Event, entries: Sequence[Entry], stream: Stream) -> None:
        if isinstance(event, ToolCall):
            self.work.tool_calls += 1
        if entries:
            self._add_entries(entries, stream)
        if stream.name != MAIN:
            return
        if isinstance(event, Inherited):
            self.calls = []  # they are counted in the session that made them
        elif isinstance(event, Rewind):
            self.receipts = [receipt for receipt in self.receipts if receipt.at.line < event.to_line]
        elif isinstance(event, Prompt):
            self.prompts.append(clip(event.text, PROMPT_WIDTH))
            if len(self.prompts) > MAX_PROMPTS:
                del self.prompts[MAX_PROMPTS // 2]

    def restart(self) -> None:
        self.work, self.receipts, self.prompts, self.calls = Work(), [], [], []
        self.kept_out = 0

    def _add_entries(self, entries: Sequence[Entry], stream: Stream) -> None:
        actions = [entry for entry in entries if isinstance(entry, Action)]
        if actions:
            self.work.add_actions(actions, stream.state.ledger)
            self.kept_out += sum(tokens_kept_out(action.output) for action in actions if action.kind == "shell")
        if stream.name != MAIN:
            return
        self.receipts += (entry for entry in entries if isinstance(entry, Receipt))
        context = stream.state.context
        for action in actions:
            if context.measured and action.ran and not action.waits:
                compacted = context.compactions > 0
                sample = CallSample(
                    action.at.line, context.model, context.base, compacted, action.slip, action.repeated
                )
                self.calls.append(sample)
