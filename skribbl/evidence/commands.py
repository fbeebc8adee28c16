"""What a shell command does, judged from its text alone."""

import zlib
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from skribbl.evidence.arguments import Argv, has_flag, is_literal, join_path, names, program_name
from skribbl.evidence.checkers import CheckKind
from skribbl.evidence.checks import Check
from skribbl.evidence.programs import CUTTING_FILTERS, PRINTS_TEXT, Effect, StepKind, effect_of
from skribbl.evidence.shell import CHANGE_FOLDER, Call
from skribbl.evidence.shell_files import FileRead, FileWrite, narrow, shown_lines
from skribbl.evidence.wrappers import invocations

__all__ = ["Check", "CheckKind", "Command", "FileRead", "FileWrite", "Step", "StepKind", "parse_command"]

_MAX_RANGES = 20
_STDOUT = names("> >> >| 1> 1>> &> &>>")
_NO_FILES = names("- nul $null")
_COSMETIC_OPTIONS = names("--color --colors --no-color --no-colors --verbose --quiet --silent --no-pager")
_COSMETIC_CHECK_OPTIONS = _COSMETIC_OPTIONS | names("""-v -vv -vvv -q -qq -s --tb --no-header --reporter --pretty
    --nocapture --disable-warnings --""")
_COSMETIC_VARIABLES = names("CI NO_COLOR FORCE_COLOR CLICOLOR CARGO_TERM_COLOR TERM PAGER GIT_PAGER PYTHONUNBUFFERED")


class Step(msgspec.Struct, frozen=True):
    """One simple command, without wrappers such as `timeout` and `uv run`."""

    argv: tuple[str, ...]
    kind: StepKind


class Command(msgspec.Struct, frozen=True):
    text: str
    key: str  # equal for two commands that do the same work
    folder: str | None = None  # of a leading `cd`
    steps: tuple[Step, ...] = ()
    checks: tuple[Check, ...] = ()
    reads: tuple[FileRead, ...] = ()
    writes: tuple[FileWrite, ...] = ()
    may_write: bool = False  # may change the project or its environment in ways that `writes` does not list
    waits: bool = False  # sleeps or polls, and neither checks nor writes
    background: bool = False
    hides_exit: bool = False  # the exit code may not be that of the main step
    filtered: bool = False  # part of the output was cut, so a summary may be missing
    looks_only: bool = False  # error text in its output is content, and exit 1 is an answer
    git: tuple[str, ...] = ()  # git subcommands in order, and "pr-create" or "pr-merge" for gh


class _Part(msgspec.Struct):
    """A step, with all that is known about it."""

    call: Call
    argv: Argv
    program: str
    effect: Effect
    wrappers: Argv
    container: str | None

    @property
    def redirected(self) -> bool:
        return any(operator in _STDOUT for operator, _ in self.call.outputs)


_Pipeline = list[_Part]


@lru_cache(maxsize=128)
def parse_command(text: str) -> Command:
    """Never raises. Text that is not understood counts as something that may write."""
    pipelines, understood = _pipelines(text)
    parts = [part for pipeline in pipelines for part in pipeline]
    effects = [part.effect for part in parts]
    checks = tuple(replace(check, folder=part.call.folder) for part in parts for check in part.effect.checks)
    changes = [(part, write) for part in parts for write in part.effect.writes]
    writes = tuple(
        replace(write, path=join_path(part.call.folder, write.path))
        for part, write in changes
        if is_literal(write.path) and not part.container
    )
    may_write = len(writes) < len(changes) or any(effect.may_write for effect in effects)
    working = [part for part in parts if part.effect.kind != "noise"]
    return Command(
        text=text,
        key=(understood and _key(pipelines)) or _shorten(" ".join(text.split())),
        folder=_leading_folder(parts),
        steps=tuple(Step(part.argv, part.effect.kind) for part in parts),
        checks=checks,
        reads=tuple(read for pipeline in pipelines for read in _reads(pipeline)),
        writes=writes,
        may_write=may_write or not understood,
        waits=any(effect.waits for effect in effects) and not checks and all(e.kind != "write" for e in effects),
        background=_in_background(parts),
        hides_exit=_hides_exit(parts),
        filtered=any(part.program in CUTTING_FILTERS for pipeline in pipelines for part in _shown(pipeline)[1:])
        or any(part.redirected and part.effect.kind in ("check", "run") for part in working),
        looks_only=bool(parts) and not changes and all(effect.looks for effect in effects),
        git=tuple(effect.git for effect in effects if effect.git),
    )


def _pipelines(text: str) -> tuple[list[_Pipeline], bool]:
    found, understood = invocations(text)
    pipelines: list[_Pipeline] = []
    previous = Call(())
    for each in found:
        call = each.call
        piped = previous.then == "|"
        stdin = previous.stdin if piped and previous.words == ("cat",) else call.stdin
        program = program_name(each.argv[0]) if each.argv else ""
        effect = effect_of(each.argv, stdin, piped=piped and "xargs" not in each.wrappers)
        part = _Part(call, each.argv, program, effect, each.wrappers, each.container)
        if call.outputs or effect.writes:
            part.effect = _with_redirects(part)
        if not piped:
            pipelines.append([])
        pipelines[-1].append(part)
        previous = call
    return pipelines, understood


def _with_redirects(part: _Part) -> Effect:
    whole = part.call.stdin if part.argv == ("cat",) else None
    redirects = [FileWrite(path, content=whole if sign == ">" else None) for sign, path in part.call.outputs]
    writes = tuple(write for write in (*part.effect.writes, *redirects) if _is_file(write.path))
    if writes and part.redirected and part.effect.kind in ("read", "noise") and part.program not in CUTTING_FILTERS:
        return Effect("write", writes=writes)
    return replace(part.effect, writes=writes)


def _is_file(path: str) -> bool:
    return not path.startswith(("/dev/", ">(")) and path.lower() not in _NO_FILES


def _shown(pipeline: _Pipeline) -> _Pipeline:
    return [] if pipeline[0].call.captured else pipeline


def _leading_folder(parts: list[_Part]) -> str | None:
    folder = None
    for part in parts:
        if part.program in CHANGE_FOLDER and len(part.argv) > 1:
            folder = join_path(part.call.folder, part.argv[-1])
        elif part.effect.kind != "noise" and not part.call.captured:
            break
    return folder


def _reads(pipeline: _Pipeline) -> Iterator[FileRead]:
    """The lines that a pipeline shows, if it prints files and at most narrows them to a range."""
    source, last = pipeline[0], pipeline[-1]
    if not source.effect.looks or source.container or source.call.captured or last.redirected:
        return
    paths, ranges = shown_lines(source.program, source.argv[1:])
    for part in pipeline[1:]:
        inner = shown_lines(part.program, part.argv[1:])[1]
        ranges = [narrow(outer, each) for outer in ranges[:_MAX_RANGES] for each in inner[:_MAX_RANGES]]
    for path in paths or [source.call.source or ""]:
        if is_literal(path) and _is_file(path):
            yield from (FileRead(join_path(source.call.folder, path), *lines) for lines in ranges[:_MAX_RANGES])


def _in_background(parts: list[_Part]) -> bool:
    """Whether something is still running when the command returns."""
    running = False
    for part in parts:
        if part.call.then == "&" or "nohup" in part.wrappers or part.program in ("start-process", "start-job"):
            running = True
        elif part.program in ("wait", "kill"):
            running = False
    return running


def _hides_exit(parts: list[_Part]) -> bool:
    """The main steps are the checks, or else the last step that does anything."""
    main = [index for index, part in enumerate(parts) if part.effect.checks]
    main = main or [index for index, part in enumerate(parts) if part.effect.kind != "noise"][-1:]
    if not main:
        return False
    settings = [word for part in parts[: main[0]] if part.program == "set" for word in part.argv]
    if "pipefail" not in settings and any(parts[index].call.then == "|" for index in main):
        return True
    hiding = ("||", "&") if has_flag(settings, "e") else ("||", "&", ";")
    rest = parts[main[0] :]
    return rest[-1].call.then == "&" or any(
        part.call.then in hiding and not (part.call.then == "||" and following.program in ("exit", "false"))
        for part, following in zip(rest, rest[1:], strict=False)
    )


def _key(pipelines: list[_Pipeline]) -> str:
    keys = []
    for pipeline in pipelines:
        source, end = pipeline[0], len(pipeline)
        if end == 1 and source.effect.kind == "noise" and source.program in PRINTS_TEXT | {"true", "set"}:
            continue
        # What follows a look chooses what is looked at; what follows anything else only trims its output.
        while end > 1 and pipeline[end - 1].effect.kind == "noise" and not pipeline[end - 1].redirected:
            if source.effect.looks and (source.effect.kind == "read" or pipeline[end - 1].program != "head"):
                break
            end -= 1
        keys.append(" | ".join(map(_step_key, pipeline[:end])))
    return "; ".join(keys)


def _step_key(part: _Part) -> str:
    cosmetic = _COSMETIC_CHECK_OPTIONS if part.effect.checks else _COSMETIC_OPTIONS
    call = part.call
    words = [f"[{part.container}]"] if part.container else []
    words += [word for word in call.variables if word.partition("=")[0] not in _COSMETIC_VARIABLES]
    words += [part.argv[0] if part.argv and "/" in part.argv[0] and not part.effect.checks else part.program]
    words += [_quote(word) for word in part.argv[1:] if word.partition("=")[0] not in cosmetic]
    if call.source:
        words += ["<", call.source]
    if not part.effect.checks:
        words += [f"{operator} {path}" for operator, path in call.outputs if _is_file(path)]
    if call.stdin is not None:
        words.append(f"<<{_digest(call.stdin)}")
    return " ".join(words)


def _quote(word: str) -> str:
    return f"'{_shorten(word)}'" if " " in word or "\n" in word else word


def _shorten(text: str) -> str:
    return text if len(text) <= 120 and "\n" not in text else f"{' '.join(text[:80].split())}…{_digest(text)}"


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'surrogatepass')):08x}"
