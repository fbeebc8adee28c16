"""How likely a prompt is to have opened a new task. Nothing shows that for certain, so several signs are weighed.

The factors are rounded from a logistic regression on labelled prompts. Those of 20, for rare signs, are set by hand.
"""

import math
from collections.abc import Iterable, Set

from skribbl.parse.paths import file_name
from skribbl.parse.prose.bans import GIT_ACTS
from skribbl.parse.prose.sentences import terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.state.request import Request

BASE_ODDS = 0.21
TURNS_BEFORE = 4  # whose words are familiar
TURNS_AFTER = 2  # which show whether the subject lasted


def start_chance(request: Request, before: list[Request], after: list[Request]) -> float:
    if request.via in ("answer", "refusal") or request.message.intent == "chore":
        return 0
    if not (request.says_what_to_do or request.refers_to):
        return 0
    after = after[:TURNS_AFTER]
    signs = [*_signs_in_prompt(request, before), *_signs_in_turns(request, before, after)]
    odds = BASE_ODDS * _product(signs) * _novelty(request, before, after)
    # Some people say "please" every time.
    polite = sum(Phrase(turn.message.text).has("requests") for turn in (*before, *after))
    odds *= math.pow(0.4, polite / (len(before) + len(after) + 1))
    return odds / (1 + odds)


def _product(signs: list[tuple[bool, float]]) -> float:
    return math.prod(factor for holds, factor in signs if holds)


def _signs_in_prompt(request: Request, before: list[Request]) -> list[tuple[bool, float]]:
    message, phrase, words = request.message, Phrase(request.message.text), terms(request.message.text)
    return [
        (bool(request.note), 20),
        (request.via == "plan" and bool(before[-1].finished), 20),  # a turn that drew up the plan has no end
        (all(len(terms(earlier.message.text)) < 3 and earlier.calls < 3 for earlier in before), 20),  # only greetings
        (request.via == "command", 3.4),
        (message.new_matter or phrase.starts("moves_on"), 3.1),
        (phrase.has("requests"), 2.7),
        (phrase.has("new_work"), 1.8),
        (request.via != "command" and bool(request.refers_to), 1.9),  # it accepts a proposal
        (len(words) >= (16 if phrase.east_asian else 8), 2.1),  # there, every pair of characters is a term
        (message.intent == "question", 0.65),
        (_ships(request), 0.6),
        (bool(message.failures) or message.again, 0.5),
    ]


def _signs_in_turns(request: Request, before: list[Request], after: list[Request]) -> list[tuple[bool, float]]:
    last = before[-1]
    return [
        (Phrase(last.message.text[:120]).has("asks_what_next"), 8.4),
        (last.message.intent == "chore" or _ships(last), 2.1),
        (bool(last.finished) and not request.after_question, 2.1),
        (last.message.intent == "question", 1.5),
        (request.after_pause, 2.2),
        (request.planned, 2.9),
        (request.branched, 2.1),
        (request.calls >= 25, 1.6),
        (request.calls < 3, 0.55),
        (len(before) == 1, 0.65),
        (before[0].message.is_document, 0.4),  # a session that opens with a plan tends to stay on it
        (request.edited_at_once, 0.45),
        (request.committed and not request.edits, 0.35),  # a chore, in whatever words
        (bool(after) and _goes_ahead(after[0]), 1.9),
    ]


def _novelty(request: Request, before: list[Request], after: list[Request]) -> float:
    """The factor for how new the turn's files and words are."""
    edited = _union(earlier.files for earlier in before)
    opened = edited | _union(earlier.reads for earlier in before)
    opens = {*request.files, *request.reads}
    edits = _union(turn.files for turn in (request, *after))
    familiar, words, later_words = _subject(before[-TURNS_BEFORE:]), _subject([request]), _subject(after)
    signs = [
        (before[-1].committed and bool(request.files) and edited.isdisjoint(request.files), 2.4),
        (bool(after) and _share(later_words, words - familiar) < 0.05, 0.6),  # a side question
    ]
    shares = [  # these hold by degrees, from 0 to 1
        (_share(opens, opens - opened), 3.7),
        (_share(edits, edits - edited) if edited else 0, 2.5),
        (_share(terms(before[-1].message.text), words | later_words), 0.3),
        (_share(words, familiar), 0.014),
    ]
    return _product(signs) * math.prod(math.pow(factor, share) for share, factor in shares)


def _ships(request: Request) -> bool:
    """Whether it opens with a chore, such as "commit this and update the changelog"."""
    return Phrase(request.message.text[:40]).has_any("ships", *GIT_ACTS)


def _goes_ahead(request: Request) -> bool:
    return request.via == "answer" or request.message.intent == "assent" or request.message.agrees


def _subject(turns: list[Request]) -> set[str]:
    """The words of the prompts, of the replies, and of the files' names."""
    names = " ".join(file_name(path) for turn in turns for path in (*turn.files, *turn.reads))
    return _union(terms(turn.message.text) | terms(turn.reply) for turn in turns) | terms(names)


def _share(these: Set[str], among: Set[str]) -> float:
    """One is added to the count, so that a share of very few weighs less."""
    return len(these & among) / (len(these) + 1)


def _union(groups: Iterable[Iterable[str]]) -> set[str]:
    return {member for group in groups for member in group}
