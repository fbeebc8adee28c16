"""Hides what differs between two runs of the same thing, and keeps what shows progress."""

import re
from functools import cache

# Each pattern starts at a word's edge or with a literal, so a long run is never rescanned from its middle.
_WITH_DIGITS = (
    r"\d{4}[-/]\d\d[-/]\d\d[T _]\d\d[:_-]\d\d(?:[:_-]\d\d)?(?:[.,_]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?",  # timestamp
    r"\d\d?:\d\d:\d\d(?:[.,]\d+)?|\d\d:\d\d\.\d+",  # time of day, stopwatch
    r"(?:\d++(?:\.\d++)? ?(?:[nuµμm]?s|secs?|(?:milli)?seconds?|mins?|minutes?)|(?:\d++[hm] ?){1,2}[\d.]++s)\b",
    r"0x[0-9a-fA-F]{6,}+",  # address; a short one is likelier a value
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",  # UUID
    r"(?=[a-f]{0,40}+\d)(?=\d{0,40}+[a-f])[0-9a-f]{7,}+\b",  # hash
    r"1[5-9]\d{8}(?:\d{3}){0,3}\b",  # seconds since 1970, or finer
)
_AFTER_A_LABEL = (
    r"(?:[Pp]id|PID|[Pp]rocess|[Ss]eed|goroutine|[Tt]hread|[Ll]ine|[Cc]ol(?:umn)?|node|duration_ms)[ :=#]{1,3}[\d.]++",
    r"(?:localhost|127\.0\.0\.1):[3-6]\d{4}\b",  # a port that the system chose
)
_ANYWHERE = (
    r"/(?:private/)?(?:tmp|var/folders/[^/\s]++/[^/\s]++/T)/(?>(?:[^/\s'\"]++/)*)(?:[\w-]++(?![\w.-])|tmp\w++)?",
    r"\\Temp\\(?>(?:[^\\\s'\"]++\\)*)",
    r":(?<=[A-Za-z)\]]:)(?<!localhost:)\d++(?::\d++)?",  # file:line:column
    r"[(\[](?<=[\w:].)\d++, ?\d++[)\]](?=:| [a-z])",  # file(line,column)
    r"\((?<=' \()\d++\)",  # a Rust thread's id
    r"\?[tv]=\w++",  # a dev server's cache buster
    r"==\d++==",  # a sanitizer's pid
)


@cache
def _volatile() -> tuple[re.Pattern[str], ...]:
    words = rf"\b(?:(?=[\da-fA-F])(?:{'|'.join(_WITH_DIGITS)})|(?=[PpSsgTtLlCcnd1])(?:{'|'.join(_AFTER_A_LABEL)}))"
    return re.compile(words), re.compile("|".join(_ANYWHERE))


def mask(text: str) -> str:
    """The text with times, durations, addresses, ids, temporary folders and line numbers replaced by one mark."""
    for pattern in _volatile():
        text = pattern.sub("#", text)
    return text
