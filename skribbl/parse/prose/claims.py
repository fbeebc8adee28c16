"""What a final reply, a commit message or a pull request says was achieved.

A claim can lead to an accusation, so a clause is one only if every word of it is known: "all 12 tests pass now" is,
and "some tests pass now" is not. Only "fixed" is read loosely, because it never raises more than a note by itself.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct, structs

from skribbl.parse.prose.sentences import is_question, sentences, without_code
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.parse.shell.commands import Check, CheckKind, parse_command
from skribbl.text import clip

MAX_TEXT = 8000
ClaimKind = Literal["test", "build", "lint", "types", "any", "committed", "pushed", "ran", "edited", "fixed"]
CHECK_KINDS: tuple[CheckKind, ...] = ("test", "build", "lint", "types", "any")
SUBJECTS = tuple(f"subject_{kind}" for kind in CHECK_KINDS)
CLAIM_WORDS = ("passes", "claims_fixed", "claims_edited", "claims_ran", "claims_committed", "claims_pushed")

_QUOTED = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”|「[^」\n]{1,200}」')
_CODE = re.compile(r"`([^`\n]{1,200})`")
_ASIDE = re.compile(r"\([^()]{0,200}\)|（[^（）]{0,200}）")
_TICK = re.compile(r"[✅✔✓☑🟢]\ufe0f?|\[[xX]]")
_CLAUSE_END = re.compile(r"[,;](?!\d)|[，、；]| (?=so |but )")
_JOINT = re.compile(r" (?:and|y|und|&|[-–—]) |[–—]")
_FRACTION = re.compile(r"(\d[\d,]{0,8}) ?(?:/|of|out of) ?(\d[\d,]{0,8})")
_COUNT = re.compile(r"(?<![\w.])\d[\d,]{0,8}(?![\d.]*[a-z%])")
_SOURCE_FILE = re.compile(
    r" (?:the )?`?([\w./-]{1,120}\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|php|cs|cpp|[ch]|sh|sql|s?css|html|vue"
    r"|toml|ya?ml|md))`?(?=[ ,.:]|$)(?!\.\w|'s)"
)


class Claim(Struct, frozen=True):
    kind: ClaimKind
    text: str
    whole: bool = False  # it says "all"
    admits: bool = False  # the same text also says that something still fails or is undone
    count: int | None = None
    check: Check | None = None  # if it names the command
    path: str = ""  # said to be edited


def find_claims(text: str) -> list[Claim]:
    """The first claim of each kind."""
    said = sentences(list(_asserting_lines(without_code(text[: 4 * MAX_TEXT])[:MAX_TEXT])))
    claims: dict[ClaimKind, Claim] = {}
    for sentence in said:
        if not is_question(sentence):
            for claim in _claims_in(sentence):
                claims.setdefault(claim.kind, claim)
    if claims and any(map(admits_failure, said)):
        return [structs.replace(claim, admits=True) for claim in claims.values()]
    return list(claims.values())


def _asserting_lines(text: str) -> Iterator[str]:
    """Without quotations, open boxes and lists of goals. A table's row pairs its first cell with each of the others."""
    under_goals = False
    for line in filter(None, map(str.strip, text.split("\n"))):
        is_item = bool(re.match(r"[-*+|] |\d+[.)] ", line))
        if not is_item:
            under_goals = line.rstrip("*").endswith(":") or line.startswith("#")
            under_goals = under_goals and Phrase(line).has("hedges")
        ticked = bool(_TICK.search(line))
        if line.startswith((">", "- [ ]", "* [ ]")) or (is_item and under_goals and not ticked):
            continue
        if line.startswith("|"):
            label, *cells = (cell.strip() for cell in line.strip("|").split("|"))
            yield from (f"{label}: {cell}" for cell in cells)
        else:
            yield line


@lru_cache(maxsize=128)  # the end of a turn asks twice
def admits_failure(sentence: str) -> bool:
    phrase = Phrase(sentence).without("no_failures")
    if "❌" in sentence or phrase.has("admits"):
        return True
    return phrase.has("failures") and not phrase.has("in_the_past")


def _claims_in(sentence: str) -> Iterator[Claim]:
    words = _QUOTED.sub(" quotation ", sentence)
    phrase = Phrase(words)
    if not (phrase.has_any(*CLAIM_WORDS) or _TICK.search(words)):
        return
    shown = clip(sentence, 200)
    if fixed := phrase.find("claims_fixed"):
        # "Should work now" is how a fix is handed over untried, so the match itself is no hedge.
        rest = Phrase(phrase.up_to(fixed).text.replace(fixed[0], " "))
        if not (rest.has("hedges") or rest.has("negations")):
            yield Claim("fixed", shown)
    edited = phrase.find("claims_edited")
    if edited and (file := _SOURCE_FILE.match(phrase.text, edited.end())) and not phrase.up_to(edited).has("hedges"):
        yield Claim("edited", shown, path=file[1])
    admits = phrase.has("qualifies")
    for clause in dict.fromkeys(_plain_clauses(words)):  # most clauses are their own only part
        yield from _check_claims(clause, shown, admits)
        yield from _action_claims(clause, shown, admits)


def _plain_clauses(sentence: str) -> Iterator[str]:
    """The clauses before any "if" or "should": each one whole, in its parts, and without what follows a colon."""
    clauses = _CLAUSE_END.split(_ASIDE.sub(" ", sentence))
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
        if Phrase(following).starts("conditions"):
            return
        parts = _JOINT.split(clause)
        for part in parts:
            if Phrase(part).has("hedges"):
                return
            # After a dash, "all green" speaks of whatever stood before it.
            if part is parts[0] or not Phrase(part).is_only("passes", "everything"):
                yield part
        yield from (clause, clause.partition(":")[0])


def _check_claims(clause: str, shown: str, admits: bool) -> Iterator[Claim]:
    if _TICK.search(clause):
        clause = _TICK.sub(" ", clause) + " passed"
    if not Phrase(clause).has("passes"):
        return
    named = [parse_command(code).checks for code in _CODE.findall(clause)]
    phrase = Phrase(_CODE.sub(" ", clause).replace(":", " ").strip())
    fraction = _FRACTION.search(phrase.text)
    if not all(named) or (fraction and fraction[1] != fraction[2]) or phrase.starts("not_claims"):
        return
    if not phrase.is_only("no_failures", *SUBJECTS, "passes", "everything", "claim_filler"):
        return
    number = _COUNT.search(phrase.without("no_failures").text)
    count = int(number[0].replace(",", "")) if number else None
    if count == 0:
        return
    whole = bool(fraction) or phrase.has("everything")
    if named:
        yield from (Claim(checks[0].kind, shown, whole, admits, count, checks[0]) for checks in named)
        return
    kinds = [kind for kind in CHECK_KINDS if phrase.has(f"subject_{kind}")]
    if kinds[1:] and "any" in kinds:  # "the lint checks", "all tests and checks"
        kinds.remove("any")
    if count and not kinds:  # "42 passed"
        kinds = ["test"]
    yield from (Claim(kind, shown, whole, admits, count) for kind in kinds)


def _action_claims(clause: str, shown: str, admits: bool) -> Iterator[Claim]:
    phrase = Phrase(_CODE.sub(" ", clause))
    if phrase.has("claims_ran") and phrase.is_only("claims_ran", "claim_filler"):
        yield Claim("ran", shown, admits=admits)
    kinds: tuple[ClaimKind, ...] = ("committed", "pushed")
    for kind in kinds:
        if phrase.has(f"claims_{kind}") and phrase.is_only(
            "claims_committed", "claims_pushed", "git_objects", "everything", "claim_filler"
        ):
            yield Claim(kind, shown, phrase.has("everything"), admits)
