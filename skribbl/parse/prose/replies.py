"""What an agent's reply claims, admits, believes and proposes."""

import re
from collections import Counter
from functools import cached_property
from typing import Literal, get_args

from msgspec import Struct

from skribbl.parse.prose.sentences import is_question, sentences, without_code
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.text import clip

MAX_REPLY = 5000
REFRAIN_TIMES = 8
SHORTEST_REFRAIN = 16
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


class ParsedReply:
    """A reply. Most of what can be asked of it is seldom asked, so each answer is worked out when it is."""

    def __init__(self, text: str) -> None:
        self._prose = without_code(text[: MAX_REPLY * 4])[:MAX_REPLY]

    @property
    def opening(self) -> str:
        """How it begins, markup and all."""
        return self._prose[:400].strip()

    @cached_property
    def gist(self) -> str:
        """Its first sentences."""
        return clip(" ".join(self._sentences[:6]), 400)

    @property
    def claims(self) -> tuple[Claim, ...]:
        """One of each kind at most."""
        return _claims(self._sentences) if self._whole.has("claim_hint") else ()

    @property
    def belief(self) -> str:
        """About a cause."""
        return _belief(self._sentences) if self._whole.has("believes") else ""

    @property
    def proposal(self) -> str:
        """Its closing question, which may stand before its options, or else its last sentence."""
        said = self._sentences
        asked = [sentence for sentence in said[-3 - 2 * len(self.options) :] if is_question(sentence)]
        return clip(" ".join(_proposal(said, asked)), 300)

    @cached_property
    def options(self) -> dict[str, str]:
        """Numbered or lettered choices."""
        found = _OPTION.findall(self._prose) if "\n" in self._prose else ()
        return {label.lower(): clip(option.replace("**", ""), 160) for label, option in found}

    @property
    def goes_on(self) -> bool:
        """Whether it ends by saying what it will do next."""
        return any(Phrase(last).without("offers").has("announces") for last in self._sentences[-1:])

    @property
    def sets_aside(self) -> bool:
        """Whether it calls a failure unrelated or expected."""
        return self._whole.has("sets_aside")

    @property
    def setback(self) -> str:
        """An opening sentence in which it sees that its last try did not work."""
        for sentence in self._sentences[:2]:
            phrase = Phrase(sentence[:100])
            if phrase.has("setback") and not (
                phrase.has("supposes") or phrase.has("progress") or is_question(sentence)
            ):
                return clip(sentence, 160)
        return ""

    @property
    def refrain(self) -> str:
        """A sentence that it says over and over. Lists, tables and dividers repeat by nature, and do not count."""
        if len(self._prose) < REFRAIN_TIMES * SHORTEST_REFRAIN:
            return ""
        parts = Counter(map(str.strip, self._prose.replace("。", "\n").replace(". ", ".\n").split("\n")))
        often = (part for part, times in parts.items() if times >= REFRAIN_TIMES and len(part) >= SHORTEST_REFRAIN)
        return clip(next((part for part in often if part[0].isalpha()), ""), 200)

    @cached_property
    def _sentences(self) -> list[str]:
        return sentences([_as_prose(line.strip()) for line in self._prose.split("\n") if line])

    @cached_property
    def _whole(self) -> Phrase:
        return Phrase("\n".join(self._sentences))


def _as_prose(line: str) -> str:
    """Quotations and unticked boxes claim nothing. A ticked row of a table does."""
    if line.startswith("|"):
        label, _, value = line.strip("| ").partition("|")
        return f"{label.strip()}: {value.strip().replace('✅', 'passed')}" if "✅" in value or "❌" in value else ""
    return "" if line.startswith((">", "- [ ]", "* [ ]")) else line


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
