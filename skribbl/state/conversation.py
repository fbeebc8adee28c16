"""What the person asked for, ruled and complained of."""

import re

from msgspec import Struct

from skribbl.events import Injected, Prompt
from skribbl.parse.output.errors import find_failures
from skribbl.parse.prose.prompts import parse_prompt
from skribbl.parse.prose.replies import ParsedReply
from skribbl.parse.prose.rules import DECIDED, Rule, decision, find_document_rules, find_rules
from skribbl.parse.prose.sentences import is_question
from skribbl.state.actions import Action
from skribbl.state.clock import Moment
from skribbl.state.request import Request
from skribbl.text import clip

MAX_REQUESTS = 40
MAX_RULES = 120
REPORT_FADES_AFTER = 3  # prompts about other things
SHORT_ANSWER = 600
_PICK = re.compile(r"(?:[\w', ]{0,30}option )?([1-9A-Da-d])(?:\.?\s*$|, )", re.IGNORECASE)


class StandingRule(Struct):
    at: Moment
    rule: Rule
    source: str = ""


class Conversation(Struct):
    requests: list[Request] = []
    rules: list[StandingRule] = []
    opening: Request | None = None  # the first that stated a task
    proposal: str = ""  # what the agent's last reply offered or asked
    options: dict[str, str] = {}  # and the choices that it gave

    @property
    def in_force(self) -> list[StandingRule]:
        return self.rules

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
        message = parse_prompt(prompt.text, is_plan=prompt.via == "plan")
        edited = any(earlier.edits for earlier in self.requests[-1:])
        proposal, picked = self.proposal, _PICK.match(prompt.text)
        choice = self.options.get(picked[1].lower(), "") if picked else ""
        accepts = message.intent == "assent" or (message.agrees and is_question(proposal) and len(message.text) < 150)
        refers_to = clip(prompt.question, 160) or choice or (proposal if accepts else "")
        if not refers_to and message.points_back and self.requests and not edited:
            refers_to = self.requests[-1].account
        request = Request(at, prompt.via, message, refers_to)
        if prompt.via == "answer" or choice:
            self._add(
                [decision(prompt.question, f"Chose: {choice}" if choice and not prompt.question else prompt.text)], at
            )
        if prompt.via == "plan":
            self._add(find_document_rules(prompt.text, most=DECIDED), at)
        elif prompt.via != "answer":
            discussing = is_question(proposal) and len(prompt.text) < SHORT_ANSWER and not edited
            self._add(
                find_rules(prompt.text, message, interjected=discussing or prompt.via in ("queued", "refusal")), at
            )
        self.requests = [*self.requests, request][-MAX_REQUESTS:]
        if not self.opening and message.intent in ("task", "report"):
            self.opening = Request(at, prompt.via, message)
        return request

    def add_reply(self, statement: ParsedReply) -> None:
        self.proposal, self.options = statement.proposal, statement.options
        if self.requests:
            request = self.requests[-1]
            request.answered, request.account = True, clip(statement.gist, 300)

    def add_action(self, action: Action) -> None:
        """Put an action down to the latest request."""
        for request in self.requests[-1:]:
            request.edits += len(action.changes)
            request.acted |= action.mutates or (action.kind == "shell" and not action.is_trivial)
            if action.waits and request.message.intent == "report":
                found = [failure for failure in find_failures(action.output) if not failure.weak]
                request.logged = clip(max((request.logged, *(failure.summary for failure in found[:1])), key=len), 300)

    def add_instructions(self, injected: Injected, at: Moment) -> None:
        if injected.kind == "command" and self.requests and self.requests[-1].via == "command":
            self.requests[-1].refers_to = clip(parse_prompt(injected.text, is_plan=True).text, 200)

    def _add(self, rules: list[Rule], at: Moment, source: str = "") -> None:
        if source:  # instruction files are loaded again after each compaction
            self.rules = [standing for standing in self.rules if standing.rule not in rules]
        self.rules += [StandingRule(at, rule, source) for rule in rules]
        while len(self.rules) > MAX_RULES:
            self.rules.remove(min(self.rules, key=lambda standing: standing.rule.weight))
