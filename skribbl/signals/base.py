"""What a signal is, and how it raises and clears findings."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal

from msgspec import Struct, structs

from skribbl.events import Compaction, Interrupt, Summary
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.state.ledger import AgentReply, Ledger
from skribbl.state.receipt import Receipt
from skribbl.state.request import Request
from skribbl.text import clip

Severity = Literal["note", "warning", "alarm"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "alarm")
MAX_EVIDENCE = 12
MAX_FINDINGS = 400
Said = AgentReply  # the name under which the first release offered it
_HANDLERS = {
    Action: "on_action",
    AgentReply: "on_reply",
    Request: "on_request",
    Receipt: "on_turn_end",
    Compaction: "on_compaction",
    Summary: "on_summary",
    Interrupt: "on_interrupt",
}


class Evidence(Struct, frozen=True):
    at: Moment
    text: str


class Finding(Struct, frozen=True):
    signal: str
    source: str  # the stream
    key: str  # tells this episode from the signal's others
    severity: Severity  # the highest that it reached
    message: str
    advice: str
    evidence: tuple[Evidence, ...]
    raised: Moment  # when it first became more than a note; for a note, when it was raised
    latest: Moment
    open: bool = True
    by: Literal["ledger", "audit"] = "ledger"
    opinion: str = ""  # an audit's, on one of the ledger's findings

    @property
    def id(self) -> str:
        return f"{self.source}/{self.signal}/{self.key}"

    @property
    def rank(self) -> int:
        return SEVERITIES.index(self.severity)

    @property
    def began(self) -> Moment:
        return self.evidence[0].at if self.evidence else self.raised


class Watch:
    """What one signal sees and can do, at one moment."""

    def __init__(
        self, signal: "Signal", source: str, threshold: int, ledger: Ledger, findings: dict[str, Finding]
    ) -> None:
        self.threshold = threshold
        self.ledger = ledger
        self.now = Moment()
        self._signal, self._source, self._findings = signal, source, findings

    def finding(self, key: object) -> Finding | None:
        return self._findings.get(f"{self._signal.name}/{key}")

    def is_open(self, signal: str) -> bool:
        """Whether another signal has an open finding, so that one episode is not reported twice."""
        return any(finding.open and finding.rank and finding.signal == signal for finding in self._findings.values())

    def flag(
        self, key: object, severity: Severity, message: str, evidence: Iterable[Evidence], advice: str = ""
    ) -> None:
        """Raise the episode's finding, or bring it up to date. Its severity never falls."""
        earlier = self.finding(key)
        by_line = {item.at.line: item for item in (*(earlier.evidence if earlier else ()), *evidence)}
        ordered = [Evidence(item.at, clip(item.text, 300)) for _, item in sorted(by_line.items())]
        del ordered[1 : 1 - MAX_EVIDENCE]  # the first and the latest are kept
        kept, advice = tuple(ordered), advice or self._signal.advice
        finding = Finding(
            self._signal.name, self._source, str(key), severity, message, advice, kept, self.now, self.now
        )
        if earlier and earlier.rank > finding.rank:
            finding = structs.replace(earlier, evidence=kept, latest=self.now, open=True)
        elif earlier and (earlier.rank or not finding.rank):
            finding = structs.replace(finding, raised=earlier.raised)
        self._findings[f"{finding.signal}/{key}"] = finding
        if len(self._findings) > MAX_FINDINGS:
            least = min(self._findings.values(), key=lambda one: (one.open, one.rank))
            del self._findings[f"{least.signal}/{least.key}"]

    def clear(self, key: object) -> None:
        if (finding := self.finding(key)) and finding.open:
            self._findings[f"{finding.signal}/{key}"] = structs.replace(finding, open=False)


class Signal(Struct):
    """One kind of rot. The class's docstring is its documentation; its fields are saved in checkpoints.

    The first paragraph under "What it is" gives the usual case, for docs/signals.md.
    Each method is called after the ledger has taken the entry in, and may use nothing that comes later.
    """

    name: ClassVar[str]
    advice: ClassVar[str]
    threshold: ClassVar[int] = 0  # 0: there is nothing to tune
    is_loop: ClassVar[bool] = False  # whether what it costs counts as spent in loops

    def handlers(self) -> dict[type, Callable[[Any, Watch], None]]:
        """By the kind of entry that each takes. Those that this signal leaves empty are left out."""
        methods = {kind: getattr(self, name) for kind, name in _HANDLERS.items()}
        return {kind: method for kind, method in methods.items() if method.__name__ in vars(type(self))}

    def on_action(self, action: Action, watch: Watch) -> None: ...

    def on_reply(self, said: AgentReply, watch: Watch) -> None: ...

    def on_request(self, request: Request, watch: Watch) -> None: ...

    def on_turn_end(self, receipt: Receipt, watch: Watch) -> None: ...

    def on_compaction(self, compaction: Compaction, watch: Watch) -> None: ...

    def on_summary(self, summary: Summary, watch: Watch) -> None: ...

    def on_interrupt(self, interrupt: Interrupt, watch: Watch) -> None: ...


def quoted(text: str, width: int = 70) -> str:
    return f"“{clip(text, width)}”"


def escalated(times: int, threshold: int) -> Severity:
    """A warning at the threshold, and an alarm two beyond it."""
    return "alarm" if times >= threshold + 2 else "warning"
