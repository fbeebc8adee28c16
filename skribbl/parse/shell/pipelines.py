"""Shell text as pipelines, and a key that is equal for two commands that do the same work."""

import zlib
from functools import lru_cache

from msgspec.structs import replace

from skribbl.parse.shell.arguments import names
from skribbl.parse.shell.file_access import FileWrite
from skribbl.parse.shell.programs import CUTTING_FILTERS, PRINTS_TEXT, Effect, effect_of
from skribbl.parse.shell.syntax import ShellCall
from skribbl.parse.shell.wrappers import Stage, parse_stages

Pipeline = list[Stage]

_NO_FILES = names("- nul $null")
_IDLE = PRINTS_TEXT | {"true", "set"}
_COSMETIC_OPTIONS = names("--color --colors --no-color --no-colors --verbose --quiet --silent --no-pager")
_COSMETIC_CHECK_OPTIONS = _COSMETIC_OPTIONS | names("""-v -vv -vvv -q -qq -s --tb --no-header --reporter --pretty
    --nocapture --disable-warnings --""")
_COSMETIC_VARIABLES = names("CI NO_COLOR FORCE_COLOR CLICOLOR CARGO_TERM_COLOR TERM PAGER GIT_PAGER PYTHONUNBUFFERED")


@lru_cache(maxsize=8)  # reading a command's output needs them again
def parse_pipelines(text: str) -> tuple[list[Pipeline], bool]:
    """The pipelines, and whether all of the text was understood."""
    stages, understood = parse_stages(text)
    pipelines: list[Pipeline] = []
    previous = ShellCall(())
    for stage in stages:
        piped = previous.next_operator == "|"
        stdin = previous.stdin if piped and previous.words == ("cat",) else stage.call.stdin
        stage.effect = effect_of(stage.argv, stdin, piped=piped and "xargs" not in stage.wrappers)
        if stage.call.outputs or stage.effect.writes:
            stage.effect = _with_redirects(stage)
        if not piped:
            pipelines.append([])
        pipelines[-1].append(stage)
        previous = stage.call
    return pipelines, understood


def _with_redirects(stage: Stage) -> Effect:
    whole = stage.call.stdin if stage.argv == ("cat",) else None
    redirects = [FileWrite(path, content=whole if sign == ">" else None) for sign, path in stage.call.outputs]
    writes = tuple(write for write in (*stage.effect.writes, *redirects) if is_file(write.path))
    if writes and stage.redirected and stage.effect.kind in ("read", "noise") and stage.program not in CUTTING_FILTERS:
        return Effect("write", writes=writes)
    return replace(stage.effect, writes=writes)


def is_file(path: str) -> bool:
    return not path.startswith(("/dev/", ">(")) and path.lower() not in _NO_FILES


def work_key(pipelines: list[Pipeline]) -> str:
    keys = []
    for pipeline in pipelines:
        source, end = pipeline[0], len(pipeline)
        if end == 1 and source.effect.kind == "noise" and source.program in _IDLE:
            continue
        # A filter after cat or grep selects what is read. After any other program, it only trims the output.
        while end > 1 and pipeline[end - 1].effect.kind == "noise" and not pipeline[end - 1].redirected:
            if source.effect.read_only and (source.effect.kind == "read" or pipeline[end - 1].program != "head"):
                break
            end -= 1
        keys.append(" | ".join(map(_stage_key, pipeline[:end])))
    return "; ".join(keys)


def text_key(text: str) -> str:
    """For text that was not understood, or that does no work."""
    return _shorten(" ".join(text.split()))


def _stage_key(stage: Stage) -> str:
    cosmetic = _COSMETIC_CHECK_OPTIONS if stage.effect.checks else _COSMETIC_OPTIONS
    call = stage.call
    words = [f"[{stage.container}]"] if stage.container else []
    words += [word for word in call.variables if word.partition("=")[0] not in _COSMETIC_VARIABLES]
    words += [stage.argv[0] if stage.argv and "/" in stage.argv[0] and not stage.effect.checks else stage.program]
    words += [_quote(word) for word in stage.argv[1:] if word.partition("=")[0] not in cosmetic]
    if call.input_file:
        words += ["<", call.input_file]
    if not stage.effect.checks:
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
