"""What one program does: read, write, check, wait or something else."""

from typing import Literal

import msgspec

from skribbl.parse.shell import file_access
from skribbl.parse.shell.arguments import Argv, has_flag, join_path, names, program_name, skip_options, split_options
from skribbl.parse.shell.checks import Check, find_checks, fixes_files
from skribbl.parse.shell.file_access import FileWrite
from skribbl.parse.shell.syntax import CHANGE_FOLDER

ShellStepKind = Literal["read", "search", "write", "check", "wait", "git", "run", "noise"]


class Effect(msgspec.Struct, frozen=True):
    kind: ShellStepKind
    read_only: bool = False
    may_write: bool = False
    checks: tuple[Check, ...] = ()
    writes: tuple[FileWrite, ...] = ()
    git: str | None = None


NOISE = Effect("noise", read_only=True)
READ = Effect("read", read_only=True)
SEARCH = Effect("search", read_only=True)
WAIT = Effect("wait")
POLL = Effect("wait", read_only=True)
HARMLESS = Effect("run")
UNKNOWN = Effect("run", may_write=True)

PRINTS_TEXT = names("echo printf write-host write-output")
# After a pipe, these only reshape the output. The first group may drop lines.
CUTTING_FILTERS = names("""head tail grep egrep fgrep rg sed awk cut wc uniq jq yq select-object select select-string
    findstr where-object measure-object out-null""")
FILTERS = CUTTING_FILTERS | names("""cat nl tee sort tr column less more fold paste rev tac json.tool xcpretty
    xcbeautify xxd od strings base64 sort-object format-table format-list out-string foreach-object""")

_TABLE = {
    NOISE: """export unset set shopt true false : exit return break continue for read local source . alias trap popd
        clear date pwd seq yes basename dirname realpath readlink mktemp disown ulimit, get-location""",
    READ: """cat nl bat less more tac head tail sed awk jq yq cut sort uniq tr column xxd od hexdump strings wc diff cmp
        comm json.tool md5 md5sum shasum sha256sum zcat get-content gc""",
    SEARCH: """grep egrep fgrep rg ag ack find fd ls tree eza stat file du df which whereis where type command test env
        printenv whoami id uname hostname nproc free man dir findstr select-string get-childitem gci get-item
        get-command test-path resolve-path, go doc, go list, go env, go version, npm ls, npm list, npm view, npm info,
        pnpm list, pnpm ls, pnpm why, pip list, pip show, pip freeze, uv pip list, uv pip show, uv tree, cargo tree,
        cargo metadata, cargo search, brew list, brew info, docker images, docker inspect, mise tasks, mise ls""",
    WAIT: """sleep wait watch start-sleep wait-process wait-on journalctl, docker logs, docker wait,
        docker compose logs, docker-compose logs, kubectl logs, kubectl wait, kubectl rollout status,
        gh run watch, gh pr checks""",
    POLL: """ps pgrep jobs top lsof ss netstat nvidia-smi squeue tasklist get-process, docker ps, docker stats,
        docker compose ps, docker-compose ps, kubectl get, kubectl describe, systemctl status, tmux capture-pane,
        gh run list, gh run view""",
    HARMLESS: "curl http ping dig nslookup nc open xdg-open mkdir",
}


def _entries(text: str) -> list[Argv]:
    """Before the first comma come programs; after it, programs with their subcommands."""
    programs, *subcommands = text.split(",")
    return [(name,) for name in programs.split()] + [tuple(entry.split()) for entry in subcommands]


_EFFECTS = {entry: effect for effect, text in _TABLE.items() for entry in _entries(text)}
_EFFECTS |= {(name,): NOISE for name in PRINTS_TEXT | CHANGE_FOLDER}
_GIT_OPTIONS = names("-C -c --git-dir --work-tree --namespace")
_GLOBAL_OPTIONS = _GIT_OPTIONS | names("-R --repo -n --context -f --file -p")
_ABOUT_FLAGS = names("--version --help --collect-only --list --listTests")
_ABOUT_VERBS = (("version",), ("help",), ("info",))
_LOG_EXTENSIONS = (".log", ".out", ".output", ".err")

_GIT_READS = names("""status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file describe
    shortlog reflog merge-base check-ignore for-each-ref show-ref diff-tree name-rev range-diff cherry""")
# These are read-only when given no operand, or one of the listing words.
_GIT_LISTS = names("branch tag remote config worktree stash submodule")
_GIT_LISTING_WORDS = names("list show status get-url -l --list --get --contains --merged --no-merged --show-current")
_GIT_KEEPS_FILES = names("add commit push fetch branch tag remote config init notes update-ref")
_GH_READS = names("view list diff status search")
_GH_SENDS = names("-f -F --field --raw-field --input POST PUT PATCH DELETE")


def effect_of(argv: Argv, stdin: str | None, *, piped: bool) -> Effect:
    """`piped` says that the program reads the output of the one before it."""
    if not argv or argv[0].startswith("$env:"):
        return NOISE
    program, arguments = program_name(argv[0]), argv[1:]
    writes = file_access.written_files(program, arguments, stdin)
    if writes is not None:
        kind: ShellStepKind = "noise" if piped and program == "tee" else "write"
        return Effect(kind, may_write=not writes and kind == "write", writes=tuple(writes))
    if piped and program in FILTERS:
        return NOISE
    if program == "git":
        return _git(arguments, stdin)
    if known := _listed(program, arguments):
        return _refine(known, program, arguments)
    if program == "gh":
        return _gh(arguments)
    if checks := find_checks(argv):
        return Effect("check", may_write=fixes_files(arguments), checks=tuple(checks))
    code = file_access.inline_code(program, arguments, stdin)
    if code is not None:
        if not file_access.has_side_effects(code):
            return HARMLESS
        writes = file_access.written_paths(code)
        return Effect("write" if writes else "run", may_write=True, writes=tuple(writes))
    return UNKNOWN if _ABOUT_FLAGS.isdisjoint(arguments) and arguments[:1] not in _ABOUT_VERBS else HARMLESS


def _listed(program: str, arguments: Argv) -> Effect | None:
    if effect := _EFFECTS.get((program,)):
        return effect
    entry: Argv = (program,)
    for _ in range(2):
        arguments = skip_options(arguments, _GLOBAL_OPTIONS)
        entry, arguments = entry + arguments[:1], arguments[1:]
        if effect := _EFFECTS.get(entry):
            return effect
    return None


def _refine(effect: Effect, program: str, arguments: Argv) -> Effect:
    """The options that make a listed program do something else."""
    if program == "tail" and (has_flag(arguments, "f") or any(word.endswith(_LOG_EXTENSIONS) for word in arguments)):
        return POLL
    if program == "gh" and not {"--log", "--log-failed"}.isdisjoint(arguments):
        return Effect("git", read_only=True)
    if program == "find":
        runs = arguments[arguments.index("-exec") + 1 :] if "-exec" in arguments else ("ls",)
        edits = "-delete" in arguments or (runs[:1] == ("sed",) and has_flag(runs, "i"))
        return UNKNOWN if edits or not _EFFECTS.get(runs[:1], UNKNOWN).read_only else effect
    if program in ("yq", "awk") and ("-i" in arguments or "--inplace" in arguments):
        return UNKNOWN
    if program == "curl":
        saved = [value for name, value in split_options(arguments, ("-o", "--output"))[0] if name in ("-o", "--output")]
        return Effect("run", may_write="-O" in arguments, writes=tuple(map(FileWrite, saved)))
    return effect


def git_verb(arguments: Argv) -> tuple[str, Argv]:
    """The subcommand among git's arguments, or "" if there is none, and the words after it."""
    words = skip_options(arguments, _GIT_OPTIONS)
    return (words[0], words[1:]) if words else ("", ())


def _git(arguments: Argv, stdin: str | None) -> Effect:
    verb, rest = git_verb(arguments)
    if not verb or "--dry-run" in rest:
        return HARMLESS
    operands = split_options(rest, ("-s", "--source"))[1]
    most_operands = 1 if verb == "config" else 0
    lists = not _GIT_LISTING_WORDS.isdisjoint(rest) or (verb != "stash" and len(operands) <= most_operands)
    if verb in _GIT_READS or (verb in _GIT_LISTS and lists):
        return Effect("git", read_only=True, git=verb)
    only_index = "--cached" in rest or ("--staged" in rest and "--worktree" not in rest) or "--soft" in rest
    new_branch = verb in ("checkout", "switch") and rest[:1] in (("-b",), ("-c",)) and len(operands) == 1
    if verb in _GIT_KEEPS_FILES or only_index or new_branch:
        return Effect("git", git=verb)
    writes = _git_writes(verb, rest, operands, stdin)
    folder = dict(split_options(arguments[: -len(rest) - 1], ("-C",))[0]).get("-C")
    writes = [msgspec.structs.replace(write, path=join_path(folder, write.path)) for write in writes]
    return Effect("git", may_write=not writes or "." in operands, writes=tuple(writes), git=verb)


def _git_writes(verb: str, rest: Argv, operands: list[str], stdin: str | None) -> list[FileWrite]:
    if verb == "checkout":
        # Without `--`, only an extension tells a file from a branch.
        files = [word for word in operands if word == "." or ("." in word and word.rpartition(".")[2].isalpha())]
        verb, operands = "restore", list(rest[rest.index("--") + 1 :]) if "--" in rest else files
    match verb:
        case "restore":
            return [FileWrite(path, "restore") for path in operands]
        case "rm":
            return file_access.deleted(operands)
        case "mv":
            return file_access.moved(operands)
        case "apply":
            return file_access.patched_files(stdin or "")
    return []


def _gh(arguments: Argv) -> Effect:
    noun, verb = (*split_options(arguments, _GLOBAL_OPTIONS)[1], "", "")[:2]
    if noun == "api":
        return Effect("git", read_only=_GH_SENDS.isdisjoint(arguments))
    if noun in _GH_READS or verb in _GH_READS:
        return Effect("git", read_only=True)
    git = f"pr-{verb}" if noun == "pr" and verb in ("create", "merge") else None
    return Effect("git", may_write=verb in ("checkout", "clone", "download"), git=git)
