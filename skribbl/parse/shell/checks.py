"""Which commands check a project, and how much of it each one covers."""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from skribbl.parse.shell import checkers
from skribbl.parse.shell.arguments import Argv, names, program_name, skip_options, split_options
from skribbl.parse.shell.checkers import Checker, CheckKind, TaskRunner

_INTERPRETERS = names("python node bun deno tsx ts-node ruby php perl rscript bash sh zsh powershell elixir")
_SCRIPT_EXTENSIONS = names("py js mjs cjs ts mts rb php pl r sh bash ps1 bat exs")
_PROGRAMS = {words[0] for words in checkers.CHECKERS}
_WHOLE_PROJECT = ("", ".", "...")
_WHOLE_SUITE = (*_WHOLE_PROJECT, "test", "tests", "spec")
_NAME_WORD = re.compile(r"e2e|flake8|[A-Z]?[a-z]+|[A-Z]+")
_R_CALL = re.compile(rf"""({"|".join(checkers.R_CALLS)})\((?:\w{{1,9}} ?= ?)?(?:["']([^"']{{1,200}}))?""")


class Check(msgspec.Struct, frozen=True):
    """One run of tests, a build, a linter or a type checker."""

    kind: CheckKind
    key: str  # the same for every run of the same check, such as "pytest tests/test_a.py -k foo"
    runner: str  # "pytest", "cargo test", "make ci"
    targets: tuple[str, ...]  # paths and names, then selectors such as "-k foo"; empty for the whole project
    language: str = ""
    is_task: bool = False  # a task or script, whose command line does not show which tools it runs
    folder: str | None = None  # where it ran, if the command says

    def covers(self, other: "Check") -> bool:
        """Whether a pass of this check implies a pass of the other."""
        if self.folder and other.folder and not _same_folder(self.folder, other.folder):
            return False
        if self.runner == other.runner or self._compiles(other):
            return _includes(self.targets, other.targets)
        if self.targets or (self.language and other.language and self.language != other.language):
            return False
        if self.kind == "any":
            return other.kind != "any"
        return self.kind == other.kind and self.is_task and not other.is_task

    def _compiles(self, other: "Check") -> bool:
        same_toolchain = self.language == other.language and self.language in checkers.COMPILED
        return (self.runner, other.runner) == ("cargo build", "cargo check") or (
            same_toolchain and (self.kind, other.kind) == ("test", "build")
        )


def _same_folder(one: str, other: str) -> bool:
    """Either may be relative to a folder that we do not know."""
    one, other = "/" + one.strip("./"), "/" + other.strip("./")
    return one.endswith(other) or other.endswith(one)


def _includes(wide: Argv, narrow: Argv) -> bool:
    wide_paths, narrow_paths = ([name for name in each if not name.startswith("-")] for each in (wide, narrow))
    selectors = set(wide).difference(wide_paths)
    if selectors and selectors != set(narrow).difference(narrow_paths):
        return False
    parents = tuple(path.removesuffix("/...") + mark for path in wide_paths for mark in ("/", ":", "["))
    return not parents or (bool(narrow_paths) and all(f"{path}/".startswith(parents) for path in narrow_paths))


def find_checks(argv: Argv) -> list[Check]:
    """The checks that one command runs, given without its wrappers."""
    if not checkers.NO_CHECK_FLAGS.isdisjoint(argv):
        return []
    program, arguments = program_name(argv[0]), argv[1:]
    if program in checkers.DRY_RUN_WITH_N and "-n" in arguments:
        return []
    if arguments and (checker := checkers.FLAG_CHECKERS.get((program, arguments[0]))):
        return _tool(checker, arguments[1:])
    if program in _PROGRAMS:
        rest = skip_options(arguments, checkers.VALUED)
        for length in (2, 1, 0):
            if checker := checkers.CHECKERS.get((program, *rest[:length])):
                return _tool(checker, rest[length:] if length and rest else arguments)
    if program in ("r", "rscript") and "-e" in arguments:
        calls = _R_CALL.findall(" ".join(arguments))
        return [_check(checkers.R_CALLS[call], call, [path] if path else [], "r") for call, path in calls]
    if program in _INTERPRETERS and (script := _script_argv(arguments)):
        return find_checks(script)
    if runner := checkers.TASK_RUNNERS.get(program):
        return _tasks(program, runner, arguments)
    return _script(argv[0], arguments)


def fixes_files(argv: Argv) -> bool:
    """Whether a check also rewrites files, as `eslint --fix` and `npm run lint:fix` do."""
    return any(word in checkers.FIX_FLAGS or word.endswith((":fix", "-fix")) for word in argv)


def _script_argv(arguments: Argv) -> Argv:
    """The script that an interpreter is given, with its arguments."""
    rest = skip_options(arguments[1:] if arguments[:1] == ("run",) else arguments, ("-r", "--import", "-W", "-I"))
    if not rest or " " in rest[0] or program_name(rest[0]) in _INTERPRETERS:
        return ()
    return rest if "/" in rest[0] or rest[0] == "artisan" or _extension(rest[0]) in _SCRIPT_EXTENSIONS else ()


def _extension(path: str) -> str:
    return path.rpartition(".")[2].lower() if "." in path else ""


def _check(kind: CheckKind, runner: str, targets: Sequence[str], language: str, *, is_task: bool = False) -> Check:
    return Check(kind, " ".join((runner, *targets)), runner, tuple(targets), language, is_task)


def _tool(checker: Checker, arguments: Argv) -> list[Check]:
    if checker.formats and (checkers.REPORT_FLAGS.isdisjoint(arguments) or fixes_files(arguments)):
        return []
    operands, selectors = _scope(checker.runner.partition(" ")[0], arguments)
    targets = _paths(operands[checker.own_operands :], checker.kind) + selectors
    return [_check(checker.kind, checker.runner, targets, checker.language)]


@lru_cache(maxsize=64)
def _options_of(program: str) -> tuple[frozenset[str], frozenset[str]]:
    """The program's selectors, and all of its options that take a value."""
    own = checkers.OWN_VALUED.get(program, frozenset())
    selecting = checkers.SELECTORS.union(checkers.OWN_SELECTORS.get(program, ()))
    valued = (checkers.VALUED | selecting | own).difference(checkers.OWN_FLAGS.get(program, ()))
    return (selecting & valued) - own, valued


def _scope(program: str, arguments: Argv) -> tuple[list[str], list[str]]:
    """The operands, and the options that narrow the run."""
    selecting, valued = _options_of(program)
    options, operands = split_options(arguments, valued)
    selectors = {
        f"{name} {value}".strip()
        for name, value in options
        if (name in selecting and value != ".") or name in checkers.SELECTOR_FLAGS or name.startswith("-only-testing")
    }
    return [word for word in operands if not word.isdigit() and "=" not in word.partition("[")[0]], sorted(selectors)


def _paths(operands: Sequence[str], kind: CheckKind) -> list[str]:
    paths = {word.replace("\\", "/").removeprefix("./").rstrip("/") for word in operands}
    everything = _WHOLE_SUITE if kind == "test" else _WHOLE_PROJECT
    return sorted(paths) if paths.isdisjoint(everything) else []


def _tasks(program: str, runner: TaskRunner, arguments: Argv) -> list[Check]:
    tasks = []
    if runner.task_options:
        options = split_options(arguments, runner.task_options)[0]
        tasks = [task for name, value in options if name in runner.task_options for task in value.split(",")]
    operands, selectors = _scope(program, arguments)
    if operands[:1] == ["workspace"]:
        operands, selectors = operands[2:], [" ".join(("--workspace", *operands[1:2])), *selectors]
    explicit = bool(operands) and operands[0] in checkers.RUN_WORDS
    if explicit:
        operands = operands[1:]
    if tasks:
        operands = [word for word in operands if word not in tasks and "," not in word]
        selectors = [each for each in selectors if each.partition(" ")[0] not in runner.task_options]
    elif not operands:
        return [_check(runner.default, program, selectors, runner.language, is_task=True)] if runner.default else []
    elif runner.several:
        tasks, operands = operands, []
    elif runner.language == "js" and operands[0] in _PROGRAMS and operands[0] not in checkers.TASK_RUNNERS:
        return find_checks(arguments[arguments.index(operands[0]) :])  # `yarn jest` runs the program itself
    elif operands[0] == "ci" and runner.language == "js" and not explicit:
        return []  # `npm ci` installs
    else:
        tasks, operands = operands[:1], operands[1:]
    found = []
    for task in tasks[: checkers.MAX_TASKS]:
        kind, whole = _task_meaning(program, task)
        if kind:
            if not checkers.SKIP_TESTS_FLAGS.isdisjoint(arguments):
                kind = "build"
            check = _check(kind, f"{program} {task}", _paths(operands, kind) + selectors, runner.language, is_task=True)
            found.append(check if whole else msgspec.structs.replace(check, targets=(task, *check.targets)))
    return found


def _script(path: str, arguments: Argv) -> list[Check]:
    path = path.replace("\\", "/")
    name = path.rpartition("/")[2]
    extension = _extension(name)
    if extension not in _SCRIPT_EXTENSIONS and (extension or "/" not in path or path.startswith(("/bin/", "/usr/"))):
        return []
    kind, whole = _meaning(_words(name.rpartition(".")[0] or name))
    if not kind or (kind in ("build", "types") and not whole):  # `build_index.py` builds data, not the project
        return []
    operands, selectors = _scope(name, arguments)
    check = _check(kind, name, _paths(operands, kind) + selectors, "", is_task=True)
    return [check if whole else msgspec.structs.replace(check, targets=(path.removeprefix("./"), *check.targets))]


def _words(name: str) -> list[str]:
    return [word for word in map(str.lower, _NAME_WORD.findall(name)) if word not in checkers.FILLER_WORDS]


def _task_meaning(program: str, task: str) -> tuple[CheckKind | None, bool]:
    if program == "tox" and task.rstrip("0123456789.") == "py":
        return "test", True
    words = _words(checkers.TASK_ALIASES.get((program, task), task))
    return (None, False) if words and words[-1] in checkers.OTHER_ENDINGS else _meaning(words)


def _meaning(words: list[str]) -> tuple[CheckKind | None, bool]:
    """What a task or script with these words in its name checks, and whether it is about the whole project."""
    if not words or words[0] in checkers.OTHER_VERBS:
        return None, False
    rest = [word for word in words if word not in checkers.CATCH_ALL_WORDS]
    for word in rest:
        if word in checkers.FORMAT_WORDS:
            return ("lint" if "check" in words else None), False
        if kind := checkers.TASK_WORDS.get(word):
            whole = all(checkers.TASK_WORDS.get(each) == kind or each == "fix" for each in rest)
            return kind, whole and checkers.PARTIAL_WORDS.isdisjoint(rest)
    return ("any" if len(rest) < len(words) else None), not rest
