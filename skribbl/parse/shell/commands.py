"""What a shell command does, judged from its text alone."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from skribbl.parse.shell.arguments import has_flag, is_literal, join_path
from skribbl.parse.shell.checkers import CheckKind
from skribbl.parse.shell.checks import Check
from skribbl.parse.shell.command_keys import text_key, work_key
from skribbl.parse.shell.file_access import FileRead, FileWrite, narrow, shown_lines
from skribbl.parse.shell.pipelines import Part, Pipeline, is_file, parse_pipelines
from skribbl.parse.shell.programs import CUTTING_FILTERS, Effect, StepKind
from skribbl.parse.shell.syntax import CHANGE_FOLDER

__all__ = ["Check", "CheckKind", "Command", "FileRead", "FileWrite", "Step", "StepKind", "parse_command"]

_MAX_RANGES = 20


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


@lru_cache(maxsize=128)
def parse_command(text: str) -> Command:
    """Never raises. Text that is not understood counts as something that may write."""
    pipelines, understood = parse_pipelines(text)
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
    return Command(
        text=text,
        key=(understood and work_key(pipelines)) or text_key(text),
        folder=_leading_folder(parts),
        steps=tuple(Step(part.argv, part.effect.kind) for part in parts),
        checks=checks,
        reads=tuple(read for pipeline in pipelines for read in _reads(pipeline)),
        writes=writes,
        may_write=may_write or not understood,
        waits=_waits(effects),
        background=_in_background(parts),
        hides_exit=_hides_exit(parts),
        filtered=any(map(_is_filtered, pipelines)),
        looks_only=understood and bool(parts) and not changes and all(effect.looks for effect in effects),
        git=tuple(effect.git for effect in effects if effect.git),
    )


def _waits(effects: list[Effect]) -> bool:
    """A pause before a check is no wait, nor is a look at the status of what the same command has just changed."""
    waiting = [effect for effect in effects if effect.kind == "wait"]
    if not waiting or any(effect.kind in ("check", "write") for effect in effects):
        return False
    return not all(effect.looks for effect in waiting) or not any(effect.may_write for effect in effects)


def _is_filtered(pipeline: Pipeline) -> bool:
    source = pipeline[0]
    if source.effect.kind in ("check", "run") and pipeline[-1].redirected:
        return True
    return not source.call.captured and any(part.program in CUTTING_FILTERS for part in pipeline[1:])


def _leading_folder(parts: list[Part]) -> str | None:
    folder = None
    for part in parts:
        if part.program in CHANGE_FOLDER and len(part.argv) > 1:
            folder = join_path(part.call.folder, part.argv[-1])
        elif part.effect.kind != "noise" and not part.call.captured:
            break
    return folder


def _reads(pipeline: Pipeline) -> Iterator[FileRead]:
    """The lines that a pipeline shows, if it prints files and at most narrows them to a range."""
    source, last = pipeline[0], pipeline[-1]
    if not source.effect.looks or source.container or source.call.captured or last.redirected:
        return
    paths, ranges = shown_lines(source.program, source.argv[1:])
    for part in pipeline[1:]:
        inner = shown_lines(part.program, part.argv[1:])[1]
        ranges = [narrow(outer, each) for outer in ranges[:_MAX_RANGES] for each in inner[:_MAX_RANGES]]
    for path in paths or [source.call.source or ""]:
        if is_literal(path) and is_file(path):
            yield from (FileRead(join_path(source.call.folder, path), *lines) for lines in ranges[:_MAX_RANGES])


def _in_background(parts: list[Part]) -> bool:
    """Whether something is still running when the command returns."""
    running = False
    for part in parts:
        if part.call.then == "&" or "nohup" in part.wrappers or part.program in ("start-process", "start-job"):
            running = True
        elif part.program in ("wait", "kill"):
            running = False
    return running


def _hides_exit(parts: list[Part]) -> bool:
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
        for part, following in pairwise(rest)
    )
