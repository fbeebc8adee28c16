"""A quick look at a record or a result, for hooks that cannot afford to load a parser.

It errs on one side only: it may suspect a failure where there is none, and overstate the fill. It knows the agents
that have hooks, and imports only the standard library.
"""

import json
import re

# In lower case. Any output that `skribbl.parse.output` calls a failure has one of these; a test holds that.
FAILURE_WORDS = (
    "error", "fail", "exception", "fatal", "panic", "traceback", "critical", "abort", "segmentation", "core dumped",
    "sanitizer", "timed out", "denied", "blocked", "conflict", "gateway", "unavailable", "not ok", "not found",
    "no such", "no module", "no matches found", "can't open", "not permitted", "not recognized", "a directory",
    "undefined reference", "multiple definition", "reformat", "diff in", " issue", " offense", "[warn]", "npm err",
    "err_", "rejected", "curl: (", "***", "** (", "--> ", "^-", "$?", "[x]", "━━", "●", "✗", "✘", "✕", "×", "✖",
    "❌", "⨯", "stdout ----", "___ ", "#test_", "rspec ./", " › ",
)  # fmt: skip
FAILURE_SHAPES = (
    r"[a-z]:\d+:\d|:in [`']|\.go:\d+: .*\)|line +\S+\.php",  # a place in a file
    r"\d\) (?:test |doctest |property |\S+::)",  # a numbered list of tests
    r"exit(?:ed with)?[ _](?:code|status)\W{1,3}[1-9]",
    r"http/\S+ 5\d\d",
    r"\be(?:no|is|ac|ex|pe|ad|co|bu|mf)[a-z]+: |elifecycle",  # an errno
    r"[fe][.sx]* +\[[ \d]+%\]",  # pytest's progress
    r"\b(\d+) ?(?:/|of|out of) ?(?!\1\b)\d+ (?:[a-z]+ ){0,2}(?:pass|ok|succ)",
    r"pass[a-z]*:? +(\d+) ?(?:/|of|out of) ?(?!\1\b)\d",
)
NO_FAILURE = r"\b(?:0|no) (?:error|fail|issue)|(?:error|fail)[a-z]*[:=] *0\b"
PLACE_KEYS = ("cwd", "gitBranch", "slug")  # in every record, and may well have a word such as "error"
USAGE_KEYS = ("usage", "last_token_usage")
EXIT_CODE_KEYS = ("exit_code", "exitCode")
ERROR_FLAGS = ("is_error", "isError")


class Skim:
    """What one JSON value may mean. Raises ValueError if it is not JSON."""

    def __init__(self, data: bytes) -> None:
        self.may_fail = False
        self.tokens = 0  # at least the fill that it reports
        self.models: set[str] = set()
        self.may_compact = b"ompact" in data
        self._is_reply = False  # and so holds no result
        self._texts: list[str] = []
        json.loads(data, object_hook=self._add_object)
        if not self._is_reply and may_show_failure("\n".join(self._texts)):
            self.may_fail = True

    def _add_object(self, fields: dict[str, object]) -> dict[str, object]:
        if fields.get("role") == "assistant":
            self._is_reply = True
        for key, value in fields.items():
            if key == "model" and isinstance(value, str):
                self.models.add(value)
            elif isinstance(value, str) and key not in PLACE_KEYS:
                self._texts.append(value)
            elif key in USAGE_KEYS and isinstance(value, dict):
                total = value.get("total_tokens") or sum(count for count in value.values() if isinstance(count, int))
                self.tokens = max(self.tokens, total)
            elif key == "tokens" and isinstance(value, int):
                self.tokens = max(self.tokens, value)
            elif value and key in ERROR_FLAGS + EXIT_CODE_KEYS:
                self.may_fail = True
        return fields


def may_show_failure(output: str) -> bool:
    text = re.sub(r"\x1b\[[\d;]*m", "", output.lower())
    if "error" in text or "fail" in text or "issue" in text:
        text = re.sub(NO_FAILURE, "", text)
    return any(word in text for word in FAILURE_WORDS) or any(re.search(shape, text) for shape in FAILURE_SHAPES)
