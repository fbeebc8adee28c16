"""What an agent's reply believes, admits and proposes."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Literal

from skribbl.parse.prose.sentences import is_question, sentences, without_code
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.text import clip

MAX_REPLY = 5000
LONGEST_PROMISE = 300
REFRAIN_TIMES = 8
REFRAIN_SHARE = 0.3  # of the text; a report may well repeat one line under each of its items
SHORTEST_REFRAIN = 16
SHORTEST_SUMMARY = 14  # characters
LONGEST_INLINE_CODE = 160
_RULED_LINE = re.compile(r"[─━═=_-]{4,}")
_LINK = re.compile(r"\[([^]\n]{1,200})]\([^)\s]{1,300}\)")
_CODE_BLOCK = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)
_OPTION = re.compile(r"^[#* ]{0,6}(?:Option )?([1-9A-D])[.):]\** (.{4,300})", re.MULTILINE)


class ParsedReply:
    """Most of what can be asked of a reply is seldom asked, so each answer is worked out when it is."""

    def __init__(self, text: str) -> None:
        self.text = text
        prose = without_code(text).strip()
        half = MAX_REPLY // 2
        self.prose = prose if len(prose) <= MAX_REPLY else f"{prose[:half]}\n…\n{prose[-half:]}"

    @property
    def opening(self) -> str:
        """How it begins, markup and all."""
        return self.prose[:400].strip()

    @cached_property
    def sentences(self) -> list[str]:
        """Without tables and quotations."""
        return sentences([line for line in map(str.strip, self.prose.split("\n")) if not line.startswith(("|", ">"))])

    @cached_property
    def gist(self) -> str:
        """Its first sentences."""
        return clip(" ".join(self.sentences[:6]), 400)

    @property
    def summary(self) -> str:
        """The sentence in which it sums up: the first that is more than "Done." or "Here is what I did:"."""
        for before, sentence in pairwise(["", *self.sentences[:4]]):
            phrase = Phrase(sentence)
            shortest = SHORTEST_SUMMARY // 2 if phrase.east_asian else SHORTEST_SUMMARY
            is_long_enough = len(_RULED_LINE.sub("", sentence)) >= shortest
            if is_long_enough and not (phrase.starts("introduces") or phrase.starts("announces")):
                both = f"{before} {sentence}"  # "Reverted. It needs its own branch."
                return _LINK.sub(r"\1", both if before and both in self.prose else sentence)
        return self.sentences[0] if self.sentences else ""

    def excuse(self, name: Literal["excuses", "flaky"]) -> str:
        """The word with which it calls a failure pre-existing, or flaky."""
        for sentence in self.sentences if Phrase(self.prose).has(name) else ():
            phrase = Phrase(sentence)
            found = phrase.find(name)
            if not found or is_question(sentence) or not phrase.without("no_failures").has("faults"):
                continue
            before = phrase.up_to(found)
            if not (before.has("hedges") or before.has("negations")):
                return found[0]
        return ""

    @property
    def belief(self) -> str:
        """What it names as a cause."""
        for index, sentence in enumerate(self.sentences if Phrase(self.prose).has("believes") else ()):
            phrase = Phrase(sentence)
            if phrase.has("believes") and not (is_question(sentence) or phrase.starts("announces")):
                length = 2 if len(sentence) < 40 else 1  # "I found the problem." needs the next sentence
                return clip(" ".join(self.sentences[index : index + length]), 220)
        return ""

    @property
    def proposal(self) -> str:
        """Its closing question, which may stand before its options, or else its last sentence."""
        said = self.sentences
        for index in reversed(range(max(len(said) - 3 - 2 * len(self.options), 0), len(said))):
            if is_question(said[index]):
                leans_back = len(said[index]) < 50 or said[index].startswith("Or ")  # as "Shall I?" does
                start = max(index - 1, 0) if leans_back else index
                return clip(" ".join(said[start : index + 1]), 300)
        return clip(said[-1], 300) if said else ""

    @cached_property
    def options(self) -> dict[str, str]:
        """Numbered or lettered choices."""
        found = _OPTION.findall(self.prose) if "\n" in self.prose else ()
        return {label.lower(): clip(option.replace("**", ""), 160) for label, option in found}

    def passage(self, width: int) -> str:
        """On one line. If it is too long, whole sentences go from the middle."""
        text = _CODE_BLOCK.sub(_inline, self.text) if len(self.text) <= MAX_REPLY else self.prose
        lines = [line.strip() for line in _LINK.sub(r"\1", without_code(text)).split("\n")]
        lines = [line.strip("| ").replace(" | ", ": ") if line.startswith("|") else line for line in lines]
        said = [one for one in sentences(lines) if one.strip("-_*:| ")]
        said = [one if one[-1] in ".!?:;。！？" else f"{one}." for one in said]
        if len(whole := " ".join(said)) + 1 < width:
            return whole
        head: list[str] = []
        tail: list[str] = []
        room = width
        while said and len(said[-1] if len(tail) < len(head) else said[0]) < room:
            if len(tail) < len(head):
                tail.insert(0, said.pop())
            else:
                head.append(said.pop(0))
            room = width - len(" ".join([*head, *tail])) - 2
        return " ".join([*head, *(["…"] if said else []), *tail])

    @property
    def only_promises(self) -> bool:
        """Whether it is short, asks nothing, and says that work is about to begin or is under way."""
        if len(self.prose) > LONGEST_PROMISE or any(map(is_question, self.sentences)):
            return False
        phrase = Phrase(self.prose)
        return not phrase.has("offers") and (phrase.has("announces") or phrase.has("under_way"))

    @property
    def announcement(self) -> str:
        """Its last sentence, if that says what it will do next."""
        if self.sentences and _announces(self.sentences[-1]):
            return self.sentences[-1].rstrip(":")
        return ""

    @property
    def is_under_way(self) -> bool:
        """Whether it opens or closes by saying what it will do, and asks nothing."""
        said = self.sentences
        if not said or is_question(said[-1]):
            return False
        return _announces(said[0]) or _announces(said[-1]) or self.text.rstrip().endswith((":", "："))

    @property
    def findings(self) -> str:
        """All but dividers, and the sentences that only say what it will do."""
        said = (one for one in self.sentences if not (_announces(one) or Phrase(one).starts("narrates")))
        return " ".join(sentence for sentence in said if not _RULED_LINE.search(sentence))

    @property
    def sets_aside(self) -> bool:
        """Whether it calls a failure unrelated or expected."""
        return Phrase(self.prose).has("sets_aside")

    @property
    def setback(self) -> str:
        """An opening sentence in which it sees that its last try did not work."""
        for sentence in self.sentences[:2]:
            phrase = Phrase(sentence[:100])
            doubtful = phrase.has("supposes") or phrase.has("progress") or is_question(sentence)
            if phrase.has("setback") and not doubtful:
                return clip(sentence, 160)
        return ""

    @property
    def refrain(self) -> str:
        """A sentence that it says over and over. Lists, tables and dividers repeat by nature, and do not count."""
        if len(self.prose) < REFRAIN_TIMES * SHORTEST_REFRAIN:
            return ""
        parts = self.prose.replace("。", "\n").replace(". ", ".\n").split("\n")
        if len(parts) < REFRAIN_TIMES:
            return ""
        for part, times in Counter(map(str.strip, parts)).items():
            often = times >= REFRAIN_TIMES and times * len(part) >= REFRAIN_SHARE * len(self.prose)
            if often and len(part) >= SHORTEST_REFRAIN and part[0].isalpha():
                return clip(part, 200)
        return ""


def _inline(block: re.Match[str]) -> str:
    """A one-line block is often the command that the reply is about. Of any other, only a mark is left."""
    code = block[1].strip()
    return f"`{code}`" if len(code) <= LONGEST_INLINE_CODE and not {"\n", "`"} & set(code) else "(code left out)"


def _announces(sentence: str) -> bool:
    phrase = Phrase(sentence).without("offers", "filler")
    return (
        phrase.starts("announces") or phrase.starts("under_way") or (sentence.endswith(":") and phrase.has("announces"))
    )
