"""What an agent's reply claims, admits, believes and proposes."""

import re
from collections import Counter
from typing import Literal, get_args

from msgspec import Struct

from skribbl.evidence.prose import is_question, sentences, without_code
from skribbl.evidence.vocabulary import Phrase
from skribbl.text import clip

MAX_REPLY = 5000
REFRAIN_TIMES = 8
ClaimKind = Literal["test", "build", "lint", "types", "any", "committed", "pushed", "ran", "edited", "fixed"]

_QUOTED = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”')
_COUNT = re.compile(r"(?<![\d.,])(\d[\d,]{0,8})(?:/\1)?(?= (?:tests? |specs? )?(?:are |now |all )?pass|/\d)")
_FILE = re.compile(r" (?:the )?`?([\w./-]{1,120}\.[a-z]{1,5})`?(?![\w(])")
_OPTION = re.compile(r"^[#* ]{0,6}(?:Option )?([1-9A-D])[.):]\** (.{4,300})", re.MULTILINE)
_NAMED = re.compile(r"`|\w_\w|\w\.\w{2,4}\b")


class Claim(Struct, frozen=True):
    kind: ClaimKind
    text: str
    whole: bool = False  # it speaks of everything, not of a part
    named: bool = False  # it says which part
    admits: bool = False  # the reply also owns up to failures
    count: int | None = None
    path: str = ""  # said to be edited


class Statement(Struct, frozen=True):
    gist: str  # how it begins
    claims: tuple[Claim, ...] = ()  # one of each kind at most
    belief: str = ""  # about a cause
    proposal: str = ""
    options: tuple[tuple[str, str], ...] = ()  # the numbered or lettered choices of a question
    goes_on: bool = False  # it ends by saying what it will do next
    sets_aside: bool = False  # calls a failure unrelated or expected
    deliberate: bool = False  # says that it breaks or undoes something only to check
    refrain: str = ""  # a sentence that it says over and over


def read_statement(text: str, *, thinking: bool = False) -> Statement:
    """Thinking is tentative, so it holds no claims."""
    prose = without_code(text[: MAX_REPLY * 4])[:MAX_REPLY]
    if thinking:
        return Statement(clip(prose, 400), refrain=_refrain(prose))
    said = sentences([_as_prose(line.strip()) for line in prose.split("\n")])
    whole = Phrase("\n".join(said))
    options = {label.lower(): clip(option.replace("**", ""), 160) for label, option in _OPTION.findall(prose)}
    asked = [sentence for sentence in said[-3 - 2 * len(options) :] if is_question(sentence)]
    return Statement(
        clip(" ".join(said[:6]), 400),
        _claims(said) if whole.has("claim_hint") else (),
        _belief(said) if whole.has("believes") else "",
        clip(" ".join(_proposal(said, asked)), 300),
        tuple(options.items()),
        goes_on=bool(said) and Phrase(said[-1]).without("offers").has("announces"),
        sets_aside=whole.has("sets_aside"),
        deliberate=whole.has("deliberate"),
        refrain=_refrain(prose),
    )


def _as_prose(line: str) -> str:
    """Quotations and unticked boxes claim nothing. A ticked row of a table does."""
    if line.startswith("|"):
        label, _, value = line.strip("| ").partition("|")
        return f"{label.strip()}: {value.strip().replace('✅', 'passed')}" if "✅" in value or "❌" in value else ""
    return "" if line.startswith((">", "- [ ]", "* [ ]")) else line


def _refrain(prose: str) -> str:
    """Lists, tables and dividers repeat by nature, so only plain sentences count."""
    parts = Counter(
        part.strip() for part in prose.replace("。", "\n").replace(". ", "\n").replace(".\n", "\n").split("\n")
    )
    refrains = (
        part for part, times in parts.items() if times >= REFRAIN_TIMES and len(part) > 15 and part[0].isalpha()
    )
    return clip(next(refrains, ""), 200)


def _proposal(said: list[str], asked: list[str]) -> list[str]:
    """A bare "Shall I?" needs the sentence before it."""
    if not asked:
        return said[-1:]
    index = len(said) - 1 - said[::-1].index(asked[0])
    return said[max(index - (len(asked[0]) < 50), 0) : index + 1]


def _belief(said: list[str]) -> str:
    for index, sentence in enumerate(said):
        phrase = Phrase(sentence)
        if phrase.has("believes") and not (is_question(sentence) or phrase.starts("announces")):
            return clip(" ".join(said[index : index + 1 + (len(sentence) < 40)]), 220)
    return ""


def _claims(said: list[str]) -> tuple[Claim, ...]:
    claims: dict[ClaimKind, Claim] = {}
    for sentence in said:
        phrase = Phrase(_QUOTED.sub("…", sentence))
        if not phrase.has("claim_hint") or is_question(sentence):
            continue
        for kind in get_args(ClaimKind):
            if kind not in claims and (found := phrase.find(f"claims_{kind}")) and not _is_hedged(phrase, found, kind):
                claim = _claim(kind, sentence, phrase, found, admits=_admits(said, phrase))
                if claim.path or kind != "edited":
                    claims[kind] = claim
    return tuple(claims.values())


def _admits(said: list[str], claim: Phrase) -> bool:
    """Whether the claim is qualified, or another sentence owns up to something that still fails."""
    return claim.without("no_failures").has("qualifies") or any(
        Phrase(sentence).without("no_failures").has("admits") for sentence in said
    )


def _is_hedged(phrase: Phrase, found: re.Match[str], kind: ClaimKind) -> bool:
    """A plan, a condition or a denial."""
    before = phrase.up_to(found)
    if kind == "fixed":  # "should now work" and "try again" are how a fix is handed over untried
        before = Phrase(before.text.replace(found[0], " "))
    return before.has("hedges")


def _claim(kind: ClaimKind, sentence: str, phrase: Phrase, found: re.Match[str], *, admits: bool) -> Claim:
    near = Phrase(phrase.text[max(found.start() - 25, 0) : found.end() + 12])
    named = near.has("subset") or bool(_NAMED.search(near.text))
    number = _COUNT.search(phrase.text) if kind == "test" else None
    file = _FILE.match(phrase.text, found.end()) if kind == "edited" else None
    return Claim(
        kind,
        clip(sentence, 200),
        whole=not named and (near.has("everything") or kind in ("build", "lint", "types")),
        named=named,
        admits=admits,
        count=int(number[1].replace(",", "")) if number else None,
        path=sentence[start : start + len(file[1])] if file and (start := sentence.lower().find(file[1])) >= 0 else "",
    )
