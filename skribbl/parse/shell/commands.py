"""What a shell command does, judged from its text alone."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from skribbl.parse.shell.arguments import has_flag, is_literal, join_path
from skribbl.parse.shell.checkers import CheckKind
from skribbl.parse.shell.checks import Check
from skribbl.parse.shell.file_access import FileRead, FileWrite, narrow, shown_lines
from skribbl.parse.shell.pipelines import Pipeline, is_file, parse_pipelines, text_key, work_key
from skribbl.parse.shell.programs import CUTTING_FILTERS, Effect, ShellStepKind
from skribbl.parse.shell.syntax import CHANGE_FOLDER
from skribbl.parse.shell.wrappers import Stage

__all__ = ["Check", "CheckKind", "Command", "FileRead", "FileWrite", "ShellStep", "parse_command"]

_MAX_RANGES = 20


class ShellStep(msgspec.Struct, frozen=True):
    """One simple command, without wrappers such as `timeout` and `uv run`."""

    argv: tuple[str, ...]
    kind: ShellStepKind
    wrappers: tuple[str, ...] = ()
    is_fallback: bool = False  # it follows `||`, so it may not have run


class Command(msgspec.Struct, frozen=True):
    text: str
    key: str  # equal for two commands that do the same work
    folder: str | None = None  # of a leading `cd`
    steps: tuple[ShellStep, ...] = ()
    checks: tuple[Check, ...] = ()
    reads: tuple[FileRead, ...] = ()
    writes: tuple[FileWrite, ...] = ()
    may_write: bool = False  # may change the project or its environment in ways that `writes` does not list
    waits: bool = False  # sleeps or polls, and neither checks nor writes
    background: bool = False
    hides_exit: bool = False  # the exit code may come from a filter or a later step, as in `pytest | tail`
    filtered: bool = False  # part of the output was cut, so a summary may be missing
    looks_only: bool = False  # read-only, like grep or cat: errors in its output are not its own
    git: tuple[str, ...] = ()  # git subcommands in order, and "pr-create" or "pr-merge" for gh


@lru_cache(maxsize=128)
def parse_command(text: str) -> Command:
    """Never raises. Text that is not understood counts as something that may write."""
    pipelines, understood = parse_pipelines(text)
    stages = [stage for pipeline in pipelines for stage in pipeline]
    effects = [stage.effect for stage in stages]
    checks = tuple(replace(check, folder=stage.call.folder) for stage in stages for check in stage.effect.checks)
    fallbacks = [stage for before, stage in pairwise(stages) if before.call.next_operator == "||"]
    changes = [(stage, write) for stage in stages for write in stage.effect.writes]
    writes = tuple(
        replace(write, path=join_path(stage.call.folder, write.path))
        for stage, write in changes
        if is_literal(write.path) and not stage.container and stage not in fallbacks
    )
    may_write = len(writes) < len(changes) or any(effect.may_write for effect in effects)
    return Command(
        text=text,
        key=(understood and work_key(pipelines)) or text_key(text),
        folder=_leading_folder(stages),
        steps=tuple(ShellStep(stage.argv, stage.effect.kind, stage.wrappers, stage in fallbacks) for stage in stages),
        checks=checks,
        reads=tuple(read for pipeline in pipelines for read in _reads(pipeline)),
        writes=writes,
        may_write=may_write or not understood,
        waits=_waits(effects),
        background=_in_background(stages),
        hides_exit=_hides_exit(stages),
        filtered=any(map(_is_filtered, pipelines)),
        looks_only=understood and bool(stages) and not changes and all(effect.read_only for effect in effects),
        git=tuple(effect.git for effect in effects if effect.git),
    )


def _waits(effects: list[Effect]) -> bool:
    """`sleep 5; pytest` is not waiting, and nor is a status query after a change in the same command."""
    waiting = [effect for effect in effects if effect.kind == "wait"]
    if not waiting or any(effect.kind in ("check", "write") for effect in effects):
        return False
    return not all(effect.read_only for effect in waiting) or not any(effect.may_write for effect in effects)


def _is_filtered(pipeline: Pipeline) -> bool:
    source = pipeline[0]
    if source.effect.kind in ("check", "run") and pipeline[-1].redirected:
        return True
    return not source.call.captured and any(stage.program in CUTTING_FILTERS for stage in pipeline[1:])


def _leading_folder(stages: list[Stage]) -> str | None:
    folder = None
    for stage in stages:
        if stage.program in CHANGE_FOLDER and len(stage.argv) > 1:
            folder = join_path(stage.call.folder, stage.argv[-1])
        elif stage.effect.kind != "noise" and not stage.call.captured:
            break
    return folder


def _reads(pipeline: Pipeline) -> Iterator[FileRead]:
    """The lines that a pipeline shows, if it prints files and at most narrows them to a range."""
    source, last = pipeline[0], pipeline[-1]
    if not source.effect.read_only or source.container or source.call.captured or last.redirected:
        return
    paths, ranges = shown_lines(source.program, source.argv[1:])
    for stage in pipeline[1:]:
        inner = shown_lines(stage.program, stage.argv[1:])[1]
        ranges = [narrow(outer, each) for outer in ranges[:_MAX_RANGES] for each in inner[:_MAX_RANGES]]
    for path in paths or [source.call.input_file or ""]:
        if is_literal(path) and is_file(path):
            yield from (FileRead(join_path(source.call.folder, path), *lines) for lines in ranges[:_MAX_RANGES])


def _in_background(stages: list[Stage]) -> bool:
    """Whether something is still running when the command returns."""
    running = False
    for stage in stages:
        if (
            stage.call.next_operator == "&"
            or "nohup" in stage.wrappers
            or stage.program in ("start-process", "start-job")
        ):
            running = True
        elif stage.program in ("wait", "kill"):
            running = False
    return running


def _hides_exit(stages: list[Stage]) -> bool:
    """The main steps are the checks, or else the last step that does anything."""
    main = [index for index, stage in enumerate(stages) if stage.effect.checks]
    main = main or [index for index, stage in enumerate(stages) if stage.effect.kind != "noise"][-1:]
    if not main:
        return False
    settings = [word for stage in stages[: main[0]] if stage.program == "set" for word in stage.argv]
    if "pipefail" not in settings and any(stages[index].call.next_operator == "|" for index in main):
        return True
    hiding = ("||", "&") if has_flag(settings, "e") else ("||", "&", ";")
    rest = stages[main[0] :]
    return rest[-1].call.next_operator == "&" or any(
        stage.call.next_operator in hiding
        and not (stage.call.next_operator == "||" and following.program in ("exit", "false"))
        for stage, following in pairwise(rest)
    )
