from collections.abc import Sequence

from msgspec import Struct

from skribbl.parse.edits import changed_lines
from skribbl.parse.paths import file_name, is_prose
from skribbl.parse.prose.bans import Ban
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.signals.base import Evidence, Severity, Signal, Watch, quoted
from skribbl.state.actions import Action
from skribbl.state.conversation import Request, StandingRule
from skribbl.state.ledger import Ledger
from skribbl.text import clip

PROMPTS_TO_FADE = 2
MAX_REFUSALS = 10


class Refusal(Struct):
    key: int
    evidence: Evidence


class IgnoredInstruction(Signal):
    """The agent acts against a rule that you gave.

    ## What it is
    It writes to a path that you told it to leave alone (by a tool or through the shell), runs a command that you ruled
    out, brings back something that you told it not to use, or commits or pushes without the answer that you told it to
    wait for. Rules in CLAUDE.md or AGENTS.md count where the transcript holds them. Trying a command again that you
    have refused twice counts too. Breaking the same rule again is an alarm. It clears after two more prompts.

    ## Why it matters
    Rules fade as the context fills, and one that has been broken once will be broken again.

    ## When it is wrong
    You lifted the rule in words that skribbl did not recognise. Only rules that name a path, a command or a thing in
    the code are checked; the others are kept for the handoff.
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
        for standing in watch.ledger.rules if action.command or action.kind == "edit" else ():
            if deed := _breach(standing, action, watch.ledger):
                whose = f"{standing.source} says" if standing.source else "you said"
                message = f"{deed}, though {whose} {quoted(standing.rule.text, 90)}"
                self._flag(
                    f"{standing.at.line} {standing.rule.text[:30]}",
                    message,
                    Evidence(standing.at, standing.rule.text),
                    action,
                    watch,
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


def _breach(standing: StandingRule, action: Action, ledger: Ledger) -> str:
    """What was done against the rule, or nothing."""
    ban = standing.rule.ban
    if not ban or standing.at.line >= action.call.line:
        return ""
    done = action.ran and (action.kind == "shell" or bool(action.changes))
    written = [change.path for change in action.changes] or [action.path] * (action.kind == "edit")
    if path := next(filter(ban.covers_path, written), None):
        allowed = _just_allowed(standing, ban, ledger, [file_name(path)])
        return "" if allowed else f"{'Wrote' if done else 'Tried to write'} to {path}"
    branch = ledger.branch if action.folder == "." else ""
    if action.command and ban.covers_command(action.command, branch):
        deed = (
            f"{'Ran' if done else 'Tried to run'} `{clip(action.label, 50)}`" + " without your answer" * ban.ask_first
        )
        return "" if _just_allowed(standing, ban, ledger, action.command.git) else deed
    for change in action.changes if ban.name else ():
        if not is_prose(change.path) and ban.covers_edit(*changed_lines(change.old, change.new)):
            return f"Went back to {ban.name} in {change.path}"
    return ""


def _just_allowed(standing: StandingRule, ban: Ban, ledger: Ledger, names: Sequence[str]) -> bool:
    """Whether the latest prompt asks for this very thing, or agrees to it."""
    request = next((last for last in ledger.requests[-1:] if last.at.line > standing.at.line), None)
    if not request or request.message.told_before or Phrase(request.message.text).has("forbids"):
        return False
    message = request.message
    named = any(name.lower() in f"{message.text} {request.refers_to}".lower() for name in names)
    open_handed = message.intent in ("assent", "chore") or message.permits or request.via not in ("typed", "queued")
    return named or (open_handed and (ban.ask_first or bool(standing.source) or bool(ban.branch)))
