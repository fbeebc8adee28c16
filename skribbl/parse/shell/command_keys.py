"""A key that is equal for two commands that do the same work."""

import zlib

from skribbl.parse.shell.arguments import names
from skribbl.parse.shell.pipelines import Part, Pipeline, is_file
from skribbl.parse.shell.programs import PRINTS_TEXT

_IDLE = PRINTS_TEXT | {"true", "set"}
_COSMETIC_OPTIONS = names("--color --colors --no-color --no-colors --verbose --quiet --silent --no-pager")
_COSMETIC_CHECK_OPTIONS = _COSMETIC_OPTIONS | names("""-v -vv -vvv -q -qq -s --tb --no-header --reporter --pretty
    --nocapture --disable-warnings --""")
_COSMETIC_VARIABLES = names("CI NO_COLOR FORCE_COLOR CLICOLOR CARGO_TERM_COLOR TERM PAGER GIT_PAGER PYTHONUNBUFFERED")


def work_key(pipelines: list[Pipeline]) -> str:
    keys = []
    for pipeline in pipelines:
        source, end = pipeline[0], len(pipeline)
        if end == 1 and source.effect.kind == "noise" and source.program in _IDLE:
            continue
        # What follows a look chooses what is looked at; what follows anything else only trims its output.
        while end > 1 and pipeline[end - 1].effect.kind == "noise" and not pipeline[end - 1].redirected:
            if source.effect.looks and (source.effect.kind == "read" or pipeline[end - 1].program != "head"):
                break
            end -= 1
        keys.append(" | ".join(map(_step_key, pipeline[:end])))
    return "; ".join(keys)


def text_key(text: str) -> str:
    """For text that was not understood, or that does no work."""
    return _shorten(" ".join(text.split()))


def _step_key(part: Part) -> str:
    cosmetic = _COSMETIC_CHECK_OPTIONS if part.effect.checks else _COSMETIC_OPTIONS
    call = part.call
    words = [f"[{part.container}]"] if part.container else []
    words += [word for word in call.variables if word.partition("=")[0] not in _COSMETIC_VARIABLES]
    words += [part.argv[0] if part.argv and "/" in part.argv[0] and not part.effect.checks else part.program]
    words += [_quote(word) for word in part.argv[1:] if word.partition("=")[0] not in cosmetic]
    if call.source:
        words += ["<", call.source]
    if not part.effect.checks:
        words += [f"{operator} {path}" for operator, path in call.outputs if is_file(path)]
    if call.stdin is not None:
        words.append(f"<<{_digest(call.stdin)}")
    return " ".join(words)


def _quote(word: str) -> str:
    return f"'{_shorten(word)}'" if " " in word or "\n" in word else word


def _shorten(text: str) -> str:
    return text if len(text) <= 120 and "\n" not in text else f"{' '.join(text[:80].split())}…{_digest(text)}"


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'surrogatepass')):08x}"
