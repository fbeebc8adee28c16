"""What a person means by a prompt: a task, a report of something broken, a go-ahead.

Only their own words are read for that. Pasted output is compared, and a document or template is only ever a task.
"""

import re
from typing import Literal

from msgspec import Struct

from skribbl.parse.output.errors import Failure, find_failures, mask
from skribbl.parse.prose.sentences import is_document, is_question, sentences, split_pasted, terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.text import clip, clip_middle, digest

TEXT_KEPT = 1000
OWN_WORDS = 500  # characters; in a longer prompt, a complaint comes first or last
LONG_BRIEF = 900  # characters of prose; anything longer is a brief or a review, which may well name faults
SHORT_PROMPT = 100
PASTED_LINES_KEPT = 40

# "assent" accepts a proposal, "chore" only asks to commit or push, "report" says that something is broken.
Intent = Literal["task", "report", "question", "assent", "chore", "remark"]

_TROUBLE = re.compile(r"error|fail|panic|fatal|cannot|unable|unknown|missing|denied|invalid|\bnot? ", re.IGNORECASE)
_TYPED_COMMAND = re.compile(r"(?:\S{0,60} ?)[$❯➜%] ([a-z.][\w./-]{1,60}(?: .{1,140})?)$")
_OPTION = re.compile(r"\b[a-d]\b")
_HEADING = re.compile(r"#+ *(?:(?:Implementation )?Plan: *)?")
_REVIEW_ITEM = re.compile(r"(?im)^\W{0,6}(?:\d+\W{1,4})?(?:high|medium|low|nit|p[0-3])(?: severity|\W{0,2}[:\]])")


class ParsedPrompt(Struct, frozen=True):
    text: str  # the person's own words, shortened; for a plan, its title and aim
    intent: Intent
    own_words: bool = True  # False if all of it was pasted
    is_document: bool = False  # a template, brief, plan or review
    failures: tuple[Failure, ...] = ()  # in pasted output
    excerpt: str = ""  # the most telling of the pasted lines
    command: str = ""  # that the person ran to get it
    pasted: tuple[int, ...] = ()  # fingerprints of pasted lines
    complaint: str = ""  # the sentence that says what is wrong
    again: bool = False  # "still broken", "the same error"
    still: str = ""  # a sentence with a "still" that may or may not be a complaint
    told_before: bool = False  # "I told you"
    new_matter: bool = False  # "one more thing"
    already_done: bool = False  # "that was already fixed"
    confirms: bool = False  # "it works now"
    agrees: bool = False  # it opens with "yes", whatever follows
    rejects: bool = False  # "no, not like that"
    undoes: bool = False  # asks to take something back
    points_back: bool = False  # a short order about "them" or "that"
    permits: bool = False  # "you may"
    sets_aside: bool = False  # "that one fails offline, ignore it"


def parse_prompt(text: str, *, is_plan: bool = False) -> ParsedPrompt:
    if is_plan:
        return ParsedPrompt(_title_and_aim(text), "task", is_document=True)
    written, pasted = split_pasted(text)
    whole = " ".join(written)
    if is_document(text) or _REVIEW_ITEM.search(text, 0, LONG_BRIEF) or (len(whole) > LONG_BRIEF and not pasted):
        return ParsedPrompt(clip_middle(whole or text, TEXT_KEPT), "task", is_document=True)
    own = sentences(written)
    if len(whole) > OWN_WORDS:
        own = list(dict.fromkeys([*own[:3], own[-1]]))
    phrase = Phrase(" ".join(own))
    failures = tuple(failure for failure in find_failures(text) if pasted or not failure.weak)[:3]
    if own and Phrase(own[-1]).has("works_now") and not _says(own[-1], "broken"):
        return ParsedPrompt(clip(whole, TEXT_KEPT), "remark", confirms=True)  # "still 404... oh wait, works now"
    again, broken, still = (_sentence_that_says(name, own) for name in ("again", "broken", "still"))
    told = next((sentence for sentence in own if Phrase(sentence).has("told_before")), "")
    confirms = not again and any(_says(one, "confirms") and not Phrase(one).has("not_confirms") for one in own)
    return ParsedPrompt(
        clip_middle(whole or text, TEXT_KEPT),
        "report" if failures or again or broken else _intent(phrase, own, confirms),
        own_words=bool(written) or not pasted,
        failures=failures,
        excerpt=_excerpt(pasted),
        command=next((typed[1] for typed in map(_TYPED_COMMAND.match, reversed(pasted)) if typed), ""),
        pasted=tuple(dict.fromkeys(digest(mask(line[:300])) for line in pasted[-PASTED_LINES_KEPT:] if len(line) > 15)),
        complaint=clip(again or told or broken, 200),
        again=bool(again),
        still=clip(still, 200),
        told_before=bool(told),
        new_matter=Phrase(whole[:80]).has("new_matter"),
        already_done=phrase.has("already_done") and len(whole) < 2 * SHORT_PROMPT and not is_question(whole),
        confirms=confirms,
        agrees=phrase.starts("agrees"),
        rejects=phrase.starts("rejects"),
        undoes=phrase.has("undo"),
        points_back=len(whole) < SHORT_PROMPT and phrase.has("points_back"),
        permits=phrase.has("permits"),
        sets_aside=phrase.has("sets_aside"),
    )


def _excerpt(pasted: list[str]) -> str:
    """The first and last lines that speak of trouble, or else the end."""
    telling = list(dict.fromkeys(clip(line, 130) for line in pasted if _TROUBLE.search(line, 0, 200)))
    del telling[1:-2]
    return clip(" … ".join(telling or pasted[-3:]), 300)


def _sentence_that_says(name: str, own: list[str]) -> str:
    return next((sentence for sentence in own if _says(sentence, name)), "")


def _says(sentence: str, name: str) -> bool:
    """Whether it states this as a fact, and does not suppose, wish or ask it. "Why is it broken?" states it too."""
    phrase = Phrase(sentence)
    found = phrase.find(name)
    if not found or phrase.up_to(found).has("supposes"):
        return False
    opening = phrase.without("filler")
    return opening.starts("why") or not (is_question(sentence) and opening.starts("asks"))


def _intent(phrase: Phrase, own: list[str], confirms: bool) -> Intent:
    if not own:
        return "remark"  # only a picture, or output with no error in it
    rest = Phrase(_OPTION.sub("", phrase.text)).without("assent", "filler")
    if rest.is_only():
        return "remark" if confirms and not phrase.has("assent") else "assent"
    left = len(terms(rest.without("chore", "confirms").text))
    if rest.has("chore") and left <= 1 and not any(map(phrase.has, ("forbids", "requires", "ask_first"))):
        return "chore"
    if phrase.has("requests"):
        return "task"
    if is_question(own[-1]) or phrase.starts("asks"):
        return "question"
    states = rest.starts("states") and not phrase.has("wishes") and len(phrase.text) < OWN_WORDS / 2
    return "remark" if (confirms and left <= 3) or states else "task"


def _title_and_aim(plan: str) -> str:
    lines = [line.strip() for line in plan[:6000].split("\n") if line.strip() and not line.startswith(("---", "```"))]
    title = _HEADING.sub("", lines[0], count=1) if lines and lines[0].startswith("#") else ""
    aim = " ".join(sentences([line for line in lines if not line.startswith(("#", "|", "<"))][:4]))
    return clip(": ".join(filter(None, (title, aim))), TEXT_KEPT // 2)
