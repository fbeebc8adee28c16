"""What a person means by a prompt: a task, a report of something broken, a go-ahead, a complaint."""

import re
from typing import Literal

from msgspec import Struct

from skribbl.parse.output.errors import Failure, find_failures, mask
from skribbl.parse.prose.sentences import is_question, sentences, split_pasted, terms
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.text import clip, digest

TEXT_KEPT = 1000
OWN_WORDS = 500  # a complaint comes first or last in a prompt; what lies further in is likely quoted
PASTED_LINES_KEPT = 40
PROMINENT = 50  # characters
LONG_BRIEF = 900
LONG_PASTE = 5  # lines

# "assent" accepts a proposal, "chore" only asks to commit or push, "report" says that something is broken.
Intent = Literal["task", "report", "question", "assent", "chore", "remark"]

_TROUBLE = re.compile(r"error|fail|panic|fatal|cannot|unable|unknown|missing|denied|invalid|\bnot? ", re.IGNORECASE)
_TYPED_COMMAND = re.compile(r"(?:\S{0,60} ?)[$❯➜%] ([a-z.][\w./-]{1,60}(?: .{1,140})?)$")
_CHOICE = re.compile(r"\b(?:\d|[a-d])\b")
_HEADING = re.compile(r"#+ *(?:(?:Implementation )?Plan: *)?")


class ParsedPrompt(Struct, frozen=True):
    text: str  # the person's own words, shortened; for a plan, its title and aim
    intent: Intent
    own_words: bool = True  # False if all of it was pasted
    failures: tuple[Failure, ...] = ()  # in pasted output
    excerpt: str = ""  # the most telling of the pasted lines
    command: str = ""  # that the person ran to get it
    pasted: tuple[int, ...] = ()  # fingerprints of pasted lines
    complaint: str = ""  # the sentence that says what is wrong
    again: bool = False  # "still", "the same error"
    told_before: bool = False  # "I told you"
    new_matter: bool = False  # "one more thing"
    already_done: bool = False
    confirms: bool = False  # "it works now"
    agrees: bool = False  # it opens with "yes", whatever follows
    rejects: bool = False  # "no, not like that"
    undoes: bool = False  # asks to take something back
    points_back: bool = False  # a short order about "them" or "that"
    permits: bool = False
    sets_aside: bool = False  # "that one fails offline, ignore it"


def parse_prompt(text: str, *, is_plan: bool = False) -> ParsedPrompt:
    if is_plan:
        return ParsedPrompt(_title_and_aim(text), "task")
    written, pasted = split_pasted(text)
    whole = " ".join(written)
    own = sentences([whole] if len(written) < 2 else written)
    own = own if len(whole) <= OWN_WORDS else list(dict.fromkeys([*own[:3], *own[-1:]]))
    phrase = Phrase(" ".join(own))
    failures = tuple(failure for failure in find_failures(text) if pasted or not failure.weak)[:3]
    again = next((sentence for sentence in own if _says_again(sentence)), "")
    told = next((sentence for sentence in own if Phrase(sentence).has("told_before")), "")
    complaint = again or told or next((sentence for sentence in own if _says_broken(sentence)), "")
    if len(whole) > LONG_BRIEF and not (pasted or again or told):  # a brief or a review, which may well name faults
        complaint = ""
    confirms = _asserts(phrase.without("not_confirms"), "confirms") and not again
    if Phrase(own[-1] if own else "").has("works_now") and not _says_broken(own[-1]) and complaint != own[-1]:
        complaint, again, confirms = "", "", True  # "still 404... oh wait, works now"
    return ParsedPrompt(
        clip(whole or text, TEXT_KEPT),
        "report"
        if failures or (complaint and complaint != told)
        else _intent(phrase, own, confirms, 0 if _is_diff(pasted) else len(pasted)),
        bool(written) or not pasted,
        failures,
        _excerpt(pasted),
        next((typed[1] for line in reversed(pasted) if (typed := _TYPED_COMMAND.match(line))), ""),
        tuple(dict.fromkeys(digest(mask(line[:300])) for line in pasted[-PASTED_LINES_KEPT:] if len(line) > 15)),
        clip(complaint, 200),
        again=bool(again),
        told_before=bool(told),
        new_matter=Phrase(whole[:80]).has("new_matter"),
        already_done=phrase.has("already_done") and len(whole) < 200 and not is_question(whole),
        confirms=confirms,
        agrees=phrase.starts("agrees"),
        rejects=phrase.starts("rejects"),
        undoes=phrase.has("undo"),
        sets_aside=phrase.has("sets_aside"),
        points_back=len(whole) < 2 * PROMINENT and phrase.has("points_back"),
        permits=phrase.has("permits"),
    )


def _is_diff(pasted: list[str]) -> bool:
    return sum(line.startswith(("+", "-", "@@")) for line in pasted) > len(pasted) / 2


def _excerpt(pasted: list[str]) -> str:
    telling = list(dict.fromkeys(clip(line, 130) for line in pasted if _TROUBLE.search(line, 0, 200)))
    return clip(" … ".join(telling[:1] + telling[1:][-2:] or pasted[-3:]), 300)


def _says_again(sentence: str) -> bool:
    """Deep in a long sentence, "still" is seldom a complaint."""
    phrase = Phrase(sentence).without("not_again")
    found = phrase.find("again")
    prominent = found is not None and (
        found.start() < PROMINENT or len(sentence) < 2 * PROMINENT or _says_broken(sentence[found.start() - 20 :][:80])
    )
    opening = Phrase(phrase.without("filler").text.lstrip(" ,"))
    return prominent and not (is_question(sentence) and opening.starts("asks") and not opening.starts("why"))


def _says_broken(sentence: str) -> bool:
    return _asserts(Phrase(sentence).without("not_broken"), "broken")


def _asserts(phrase: Phrase, name: str) -> bool:
    found = phrase.find(name)
    return found is not None and not phrase.up_to(found).has("supposes")


def _intent(phrase: Phrase, own: list[str], confirms: bool, pasted_lines: int) -> Intent:
    if not own and not pasted_lines:
        return "remark"  # only a picture
    if not own or (
        pasted_lines >= LONG_PASTE and not (phrase.has("requests") or confirms) and len(phrase.text) < 40 * pasted_lines
    ):
        return "report"  # output that is meant to speak for itself
    rest = phrase.without("assent").without("filler")
    if not re.search(r"[^\W_]", _CHOICE.sub("", rest.text)):
        return "remark" if confirms and not phrase.has("assent") else "assent"
    left = len(terms(rest.without("chore").without("confirms").text))
    if rest.has("chore") and left <= 1 and not any(map(phrase.has, ("forbids", "requires", "ask_first"))):
        return "chore"
    if phrase.has("requests") or len(phrase.text) > OWN_WORDS / 2:
        return "task"
    if is_question(own[-1]) or phrase.starts("asks"):
        return "question"
    states = Phrase(rest.text.lstrip(" ,.!")).starts("states") and not phrase.has("wishes")
    return "remark" if (confirms and left <= 3) or states else "task"


def _title_and_aim(plan: str) -> str:
    lines = [line.strip() for line in plan[:6000].split("\n") if line.strip() and not line.startswith(("---", "```"))]
    title = _HEADING.sub("", lines[0], count=1) if lines and lines[0].startswith("#") else ""
    aim = " ".join(sentences([line for line in lines if not line.startswith(("#", "|", "<"))][:4]))
    return clip(f"{title}: {aim}" if title and aim else title or aim, TEXT_KEPT // 2)
