from msgspec import Struct

from skribbl.parse.edits import changed_lines
from skribbl.parse.prose.bans import Ban
from skribbl.signals.base import Evidence, Severity, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.request import Request
from skribbl.text import clip

PROMPTS_TO_FADE = 2
MAX_REFUSALS = 10


class Refusal(Struct):
    key: int
    evidence: Evidence


class IgnoredInstruction(Signal):
    """The agent acts against a rule that you gave.

    ## What it is
    It writes to a path that you told it to leave alone, or uses a command that you banned.

    Writes count whether they are made by a tool or through the shell. It is also raised when the agent changes code
    after you ruled out all changes, uses a banned flag or import, commits or pushes without the answer that you told
    it to wait for, or tries a command again that you have refused.

    A ban ends when you ask for the thing, or with its task unless you said it for good ("never", "from now on"). Bans
    in CLAUDE.md or AGENTS.md count where the transcript holds them. Breaking the same ban in a later turn is an
    alarm. It clears after two more prompts.

    ## Why it matters
    Rules fade as the context fills, and one that has been broken once will be broken again.

    ## When it is wrong
    You lifted the ban in words that skribbl did not recognise. A rule with a condition, or with no literal path,
    command or flag, is not checked; it is only kept for the handoff.
    """

    name = "ignored-instruction"
    advice = "Undo it, and put the rule in the project's instruction file or a permission setting."

    broken: dict[str, int] = {}  # open findings, and the prompts since
    refusals: list[Refusal] = []

    def on_request(self, request: Request, watch: Watch) -> None:
        for key, prompts in list(self.broken.items()):
            self.broken[key] = prompts + 1
            if prompts + 1 >= PROMPTS_TO_FADE:
                watch.clear(key)
                del self.broken[key]

    def on_action(self, action: Action, watch: Watch) -> None:
        if action.status == "cancelled" or action.call.name == "!":
            return
        for active in watch.ledger.enforced_bans:
            if active.at.line < action.call.line and (breach := _breach(active.ban, action, watch.ledger.branch)):
                whose = f"{active.source} says" if active.source else "you said"
                message = f"{breach}, though {whose} {quoted(active.text, 90)}"
                self._flag(
                    f"{active.at.line} {active.text[:30]}", message, Evidence(active.at, active.text), action, watch
                )
                return
        if action.command and not action.command.looks_only:
            self._follow_refusals(action, watch)

    def _follow_refusals(self, action: Action, watch: Watch) -> None:
        """Refusing once may only mean "not now". Refusing the same command again shows that it was meant."""
        earlier = next((refusal for refusal in self.refusals if refusal.key == action.key), None)
        self.refusals = [refusal for refusal in self.refusals if refusal is not earlier][-MAX_REFUSALS:]
        if action.status == "refused":
            self.refusals.append(Refusal(action.key, Evidence(action.at, f"you refused {action.label}")))
            if earlier:
                message = f"Tried `{clip(action.label, 60)}` again after you had refused it"
                self._flag(str(action.key), message, earlier.evidence, action, watch)

    def _flag(self, key: str, message: str, given: Evidence, action: Action, watch: Watch) -> None:
        earlier = watch.finding(key)
        # Several calls in one go are one breach; it takes a word from the person in between to make it another.
        severity: Severity = "alarm" if earlier and earlier.latest.line < watch.ledger.turn_start else "warning"
        watch.flag(key, severity, message, [given, Evidence(action.at, action.label)])
        self.broken[key] = 0


def _breach(ban: Ban, action: Action, branch: str) -> str:
    """What was done against the ban, or nothing."""
    for change in action.changes:
        if ban.covers_path(change.path, deleted=change.how == "delete"):
            return f"Deleted {change.path}" if change.how == "delete" else f"Wrote to {change.path}"
        if ban.commands and (name := ban.import_added(*changed_lines(change.old, change.new))):
            return f"Imported {name} in {change.path}"
    if action.kind == "edit" and action.path and ban.covers_path(action.path, deleted=False):
        return f"Tried to write to {action.path}"
    if action.command and ban.covers_command(action.command, branch if action.folder == "." else ""):
        breach = f"{'Ran' if action.ran else 'Tried to run'} `{clip(action.label, 50)}`"
        return f"{breach} without your answer" if ban.ask_first else breach
    return ""
