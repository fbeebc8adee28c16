"""Telling sentences from what was pasted around them."""

import re
from functools import lru_cache

from skribbl.parse.prose.vocabulary import is_east_asian, word_set

MAX_PROSE = 12_000
MAX_SENTENCE = 600
_SENTENCE_END = re.compile(
    r"[.!?。！？；](?:(?<=[。！？；])|(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\.\.)(?<![ `]\?\?)(?=\s))"
)
_MARKUP = re.compile(  # an attachment's placeholder, a link's address, or a tag that a script put around a request
    r"\[(?:[Ii]mage|Pasted text)[^]\n]{0,30}] ?|\[([^]\n]{1,100})]\([^)\s]{1,300}\)"
    r"|</?(?:task|goal|objective|request|instructions?)>"
)
_MARKER = re.compile(r"(?:(?:[-*•+]|#{1,6}) +)?(?:\d{1,2}[.)] +)?(?:[✅✔✓🎉]\ufe0f? *)?")
_PASTED = re.compile(
    r"""\s{4}|\t|[$>❯%#+|{}<@=⏺⎿│├└╭╰✓✗×]|\[|-{2}(?!-*\ [A-Z][a-z]+\ [a-z])
    |at\ \S+\ ?\(|File\ "|E\ {3}|PS\ \w:|npm\ (?:ERR|error|WARN)
    |[\w./\\-]{1,200}:\d+|\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d|[A-Z][a-z]{2}\ +\d+\ \d\d:|(?:GET|POST|PUT)\ \S*/|Traceback
    |(?:Uncaught\ )?[\w.]{0,80}(?:Error|Exception|Warning)\b:|(?:error|fatal|warning|panic)(?:\[\w+\])?:|FAIL|ERROR""",
    re.VERBOSE,
)
_FENCE = re.compile(r"^ {0,8}```[^`\n]*$", re.MULTILINE)
_LIST_ITEM = re.compile(r" {0,6}(?:[-*]|\d{1,2}[.)]|#{1,4}) ")
_LINK = re.compile(r"(?<= )(?:https?://|[@~/])\S+")
_PLAIN_WORDS = re.compile(r"(?<!\S)(?:[^\W\d_]{1,20},? ){4}")
_EAST_ASIAN_WORDS = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{3}"
_WRAPPED = re.compile(r"(?<=[^\n]{59}[\w,`])\n {0,4}(?=[a-z`(])")
_LEADER = re.compile("[·─━]{8}")  # as in a shell's prompt or a table
_SYMBOLS = re.compile(r"[{}\[\]<>=|\\;_/\d]")
_SECTION = re.compile(r"^#{1,4} \S|^<[a-z_-]{3,40}>", re.MULTILINE)
_SUBSECTION = re.compile(r"^#{2,4} \S|^<[a-z_-]{3,40}>", re.MULTILINE)  # a single # also begins a comment in code
_URL = re.compile(r"https?://\S+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_EAST_ASIAN_RUN = "[\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}"


@lru_cache(maxsize=2)  # a prompt is read for its intent, its rules and its bans
def split_pasted(text: str) -> tuple[list[str], list[str]]:
    """The lines that a person wrote, and those that are code, logs or quotation."""
    half = MAX_PROSE // 2
    pieces = _FENCE.split(_MARKUP.sub(r"\1", text if len(text) <= MAX_PROSE else f"{text[:half]}\n{text[-half:]}"))
    pasted = [line for piece in pieces[1::2] for line in piece.split("\n")]
    paragraphs = [
        lines for piece in pieces[::2] for part in piece.split("\n\n") if (lines := part.strip("\n").split("\n"))[0]
    ]
    starts = [next((at for at, line in enumerate(lines) if _looks_pasted(line)), len(lines)) for lines in paragraphs]
    mixed = [index for index, lines in enumerate(paragraphs) if starts[index] < len(lines)]
    written: list[str] = []
    document = is_document(text)
    for index, (lines, start) in enumerate(zip(paragraphs, starts, strict=True)):
        if document:
            own = [line for line in lines if not _looks_pasted(line)]
        elif (
            len(mixed) > 2 and index <= mixed[-1] and (index > mixed[0] or not _has_plain_words(lines[0]))
        ):  # logs have blank lines and plain words too
            own = []
        else:
            own = lines[:start] + [
                line for line in lines[start + 1 :][-1:] if is_question(line) and not _looks_pasted(line)
            ]
        written += own
        pasted += [line for line in lines if line not in own]
    return [line.strip() for line in written if line.strip()], [line.strip() for line in pasted if line.strip()]


def _looks_pasted(line: str) -> bool:
    if _LIST_ITEM.match(line):
        return False
    if _PASTED.match(line) or _LEADER.search(line):
        return True
    if _has_plain_words(line[:80]):
        return False
    outside_code = _LINK.sub("", "".join(line.split("`")[::2]))
    return len(line) > 12 and len(_SYMBOLS.findall(outside_code)) > 0.16 * len(line)


def _has_plain_words(line: str) -> bool:
    return bool(_PLAIN_WORDS.search(line) or (is_east_asian(line) and re.search(_EAST_ASIAN_WORDS, line)))


def without_code(text: str) -> str:
    return "".join(text.split("```")[::2])


def unwrap(text: str) -> str:
    """Join lines that were broken only to fit a width."""
    return _WRAPPED.sub(" ", text)


def is_document(text: str) -> bool:
    """Headings or tagged sections mark a template, a plan or a pasted page, which nobody types into a prompt."""
    prose = without_code(text[:MAX_PROSE])
    return len(_SECTION.findall(prose)) > 1 and bool(_SUBSECTION.search(prose))


def sentences(lines: list[str]) -> list[str]:
    """Each line's sentences, without list markers and emphasis."""
    return [sentence for line in lines if line for sentence in _sentences_of(line)]


@lru_cache(maxsize=128)  # a prompt or a reply is read for several things in turn
def _sentences_of(marked: str) -> list[str]:
    line = marked.replace("**", "")
    marker = _MARKER.match(line)
    start, found = marker.end() if marker else 0, []
    for end in [stop.end() for stop in _SENTENCE_END.finditer(line, start)] + [len(line)]:
        if sentence := line[start:end].strip():
            found.append(sentence[:MAX_SENTENCE])
        start = end
    return found


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" )\"'").endswith(("?", "？"))


@lru_cache(maxsize=256)  # each prompt is held against several later ones
def terms(text: str) -> frozenset[str]:
    """The words that carry a text's subject, cut to their stems. Scripts without spaces give pairs of characters."""
    lowered, common = _URL.sub(" ", text[:MAX_PROSE].lower()), word_set("common")
    pairs = set()
    if is_east_asian(lowered):
        pairs = {run[at : at + 2] for run in re.findall(_EAST_ASIAN_RUN, lowered) for at in range(len(run) - 1)}
        lowered = re.sub(_EAST_ASIAN_RUN, " ", lowered)
    return frozenset(pairs.union(map(_stem, set(_WORD.findall(lowered)) - common)))


@lru_cache(maxsize=2048)
def _stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word[: -len(ending)][:7]
    return word[:7]


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of the smaller set that the other has too."""
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0
