"""What the person asked for and ruled, and what the agent last said."""

import re

from msgspec import Struct

from skribbl.events import Injected, Prompt
from skribbl.parse.paths import is_scratch
from skribbl.parse.prose.own_lines import note_named_by, without_own_lines
from skribbl.parse.prose.prompts import ParsedPrompt, parse_prompt
from skribbl.parse.prose.replies import ParsedReply
from skribbl.parse.prose.rule import Rule
from skribbl.parse.prose.rules import find_rules, find_summary_rules
from skribbl.parse.prose.sentences import is_question
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.state.request import Request
from skribbl.text import clip

MAX_REQUESTS = 40
MAX_RULES = 80
MAX_REMARKS = 10
MAX_FILES = 20
REMARK_CHARS = 1200
PAUSE_SECONDS = 20 * 60
REPORT_FADES_AFTER = 2  # prompts about other things
_PICK = re.compile(r"(?:[\w', ]{0,30}(?:option|do|with|try) )?([1-9A-Da-d])(?:\.?\s*$|, | pls| please)", re.IGNORECASE)


class StandingRule(Struct):
    at: Moment
    rule: Rule
    from_summary: bool = False  # the prompt that gave it is not in this transcript
    in_document: bool = False


class Remark(Struct):
    """A reply as one passage, with its middle cut if it is long."""

    at: Moment
    text: str
    closing: bool = False  # it ended a turn
    calls_after: int = 0


class Conversation(Struct):
    requests: list[Request] = []
    rules: list[StandingRule] = []
    remarks: list[Remark] = []
    opening: Request | None = None  # the first that said what to do; it outlasts its place in `requests`
    proposal: str = ""  # what the agent's last reply offered or asked
    options: dict[str, str] = {}  # and the choices that it gave

    def open_report(self, last_commit: int) -> Request | None:
        """The person's latest report of something broken, unless they have since been content or moved on."""
        later_tasks = 0
        for request in reversed(self.requests):
            if request.message.intent == "report":
                return None if later_tasks and last_commit > request.at.line else request
            if request.message.intent == "task":
                later_tasks += 1
            if request.message.confirms or request.message.intent == "chore" or later_tasks >= REPORT_FADES_AFTER:
                break
        return None

    def add_prompt(self, prompt: Prompt, at: Moment) -> Request:
        text = without_own_lines(prompt.text)
        message = parse_prompt(text, is_plan=prompt.via == "plan")
        request = Request(at, prompt.via, message, self._referent(prompt, message), note_named_by(prompt.text))
        if self.remarks:
            last = self.remarks[-1]
            request.after_question = is_question(self.proposal)
            request.after_pause = (at.time or 0) - (last.at.time or 0) > PAUSE_SECONDS
        if message.intent in ("task", "assent", "chore") and prompt.via != "queued":
            self.rules = [standing for standing in self.rules if not standing.rule.for_now]
        rules = find_rules(text, message)
        if prompt.question and not rules:
            rules = [Rule(f"{clip(prompt.question, 120)} → {clip(text, 200)}", "choice")]
        self._add_rules([StandingRule(at, rule, in_document=message.is_document) for rule in rules])
        self.requests = [*self.requests, request][-MAX_REQUESTS:]
        if not self.opening and request.says_what_to_do:
            self.opening = Request(at, prompt.via, message, request.refers_to, request.note)
        return request

    def lift(self, sentences: list[str]) -> None:
        self.rules = [standing for standing in self.rules if standing.rule.text not in sentences]

    def add_reply(self, reply: ParsedReply, at: Moment) -> None:
        self.proposal, self.options = reply.proposal, reply.options
        self.remarks = [*self.remarks, Remark(at, reply.passage(REMARK_CHARS))][-MAX_REMARKS:]
        if self.requests:
            request = self.requests[-1]
            request.answered, request.account, request.reply = True, clip(reply.gist, 300), self.remarks[-1].text

    def end_turn(self) -> None:
        """A transcript may stop, or be cut, at a reply such as "Let me fix that". That answers nothing."""
        if ParsedReply(self.remarks[-1].text).is_under_way:
            return
        self.remarks[-1].closing = True
        if self.requests:
            self.requests[-1].finished = self.remarks[-1].at.line

    def add_action(self, action: Action) -> None:
        if self.remarks:
            self.remarks[-1].calls_after += 1
        if not self.requests:
            return
        request = self.requests[-1]
        if action.changes and not request.calls:
            request.edited_at_once = True
        request.calls += 1
        request.edits += len(action.changes)
        request.finished = 0
        if action.changes:
            changed = (change.path for change in action.changes if not is_scratch(change.path))
            request.files = list(dict.fromkeys([*request.files, *changed]))[:MAX_FILES]
        if action.reads:
            request.reads = list(dict.fromkeys([*request.reads, *(read.path for read in action.reads)]))[:MAX_FILES]
        request.planned |= action.kind in ("plan", "ask")
        request.acted |= action.mutates or (action.kind == "shell" and not action.is_trivial)
        if action.command and action.verdict == "pass":
            request.committed |= not {"commit", "push", "pr-create", "pr-merge"}.isdisjoint(action.command.git)
            request.branched |= not {"checkout", "switch", "worktree", "fetch", "pull"}.isdisjoint(action.command.git)

    def add_instructions(self, injected: Injected) -> None:
        if injected.kind == "command" and self.requests and self.requests[-1].via == "command":
            self.requests[-1].refers_to = clip(parse_prompt(injected.text, is_plan=True).text, 200)

    def add_summary(self, text: str, at: Moment) -> None:
        """Where the transcript holds the prompts themselves, a summary's account of them is not needed."""
        if not self.requests:
            self._add_rules([StandingRule(at, rule, from_summary=True) for rule in find_summary_rules(text)])

    def _referent(self, prompt: Prompt, message: ParsedPrompt) -> str:
        if prompt.question:
            return clip(prompt.question, 160)
        picked = _PICK.match(prompt.text)
        if picked and picked[1].lower() in self.options:
            return self.options[picked[1].lower()]
        accepts = message.intent == "assent" or message.points_back or (message.agrees and len(message.text) < 150)
        return self.proposal if accepts and not picked and is_question(self.proposal) else ""

    def _add_rules(self, new: list[StandingRule]) -> None:
        repeated = [standing.rule for standing in new]
        self.rules = [standing for standing in self.rules if standing.rule not in repeated] + new
        while len(self.rules) > MAX_RULES:
            self.rules.remove(
                min(self.rules, key=lambda standing: (standing.rule.for_good, standing.rule.kind != "choice"))
            )
