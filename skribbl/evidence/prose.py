"""Telling sentences from what was pasted around them."""

import re

from skribbl.evidence.vocabulary import word_set

MAX_PROSE = 12_000
MAX_SENTENCE = 600
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\.\.)(?<!^\d\.)\s+|(?<=[。！？；])")
_MARKUP = re.compile(r"^(?:[-*•+]|#{1,6}|\d{1,2}[.)]) +|\*\*|__(?= |$)")
_PASTED = re.compile(
    r"""\s{4}|\t|[$>❯%#+|{}<@=⏺⎿│├└╭╰✓✗×]|\[(?!image)|-{2}|at\ \S+\ ?\(|File\ "|E\ {3}|PS\ \w:|npm\ (?:ERR|error|WARN)
    |[\w./\\-]{1,200}:\d+|\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d|[A-Z][a-z]{2}\ +\d+\ \d\d:|(?:GET|POST|PUT)\ \S*/|Traceback
    |(?:Uncaught\ )?[\w.]{0,80}(?:Error|Exception|Warning)\b:|(?:error|fatal|warning|panic)(?:\[\w+\])?:|FAIL|ERROR""",
    re.VERBOSE,
)
_SYMBOLS = re.compile(r"[{}\[\]<>=|\\;_/\d]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_EAST_ASIAN_RUN = re.compile("[\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")


def split_pasted(text: str) -> tuple[list[str], list[str]]:
    """The lines that a person wrote, and those that are code, logs or quotation."""
    written: list[str] = []
    pasted: list[str] = []
    fenced = False
    half = MAX_PROSE // 2
    for line in (text if len(text) <= MAX_PROSE else f"{text[:half]}\n{text[-half:]}").split("\n"):
        if line.lstrip().startswith("```"):
            fenced = fenced if line.count("```") > 1 else not fenced
        elif line.strip():
            (pasted if fenced or _looks_pasted(line) else written).append(line.strip())
    return written, pasted


def _looks_pasted(line: str) -> bool:
    if line.lstrip().startswith(("- ", "* ", "## ", "### ")):
        return False
    outside_code = "".join(line.split("`")[::2])
    return bool(_PASTED.match(line)) or (len(line) > 12 and len(_SYMBOLS.findall(outside_code)) > 0.16 * len(line))


def sentences(lines: list[str]) -> list[str]:
    """Each line's sentences, without list markers and emphasis."""
    parts = (part.strip() for line in lines for part in _SENTENCE_END.split(_MARKUP.sub("", line)))
    return [part[:MAX_SENTENCE] for part in parts if part]


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" )\"'").endswith(("?", "？"))


def terms(text: str) -> set[str]:
    """The words that carry a text's subject, cut to their stems. Scripts without spaces give pairs of characters."""
    lowered, common = text[:MAX_PROSE].lower(), word_set("common")
    pairs = {run[at : at + 2] for run in _EAST_ASIAN_RUN.findall(lowered) for at in range(len(run) - 1)}
    words = _WORD.findall(_EAST_ASIAN_RUN.sub(" ", lowered))
    return pairs | {_stem(word) for word in words if word not in common}


def _stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word[: -len(ending)][:7]
    return word[:7]


def overlap(one: set[str], other: set[str]) -> float:
    """The share of the smaller set that the other has too."""
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0
