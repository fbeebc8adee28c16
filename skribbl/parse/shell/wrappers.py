"""Programs that only start another program, and the program that each one starts."""

import msgspec

from skribbl.parse.shell.arguments import Argv, has_flag, join_path, names, program_name, skip_options, split_options
from skribbl.parse.shell.programs import UNKNOWN, Effect
from skribbl.parse.shell.syntax import MAX_CALLS, ShellCall, parse_script

MAX_WRAPPERS = 8
MAX_SHELLS = 3


class Wrapper(msgspec.Struct, frozen=True):
    valued: frozenset[str] = frozenset()  # its options that take a value
    operands: int = 0  # its own operands, before the command
    in_container: bool = False


_UV = Wrapper(names("--with --python -p --project --directory --extra --group --package --from --env-file --index"))
_NPX = Wrapper(names("-p --package -w --workspace --filter -F -C --dir --prefix"))
_CONDA = Wrapper(names("-n --name -p --prefix -e --environment"))
_CONTAINER = Wrapper(
    names("""-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint
    --platform --mount -m --memory --gpus -f --file --profile -n --namespace -c --container"""),
    operands=1,
    in_container=True,
)
_WRAPPERS = {
    **dict.fromkeys(names("time nohup exec command builtin setsid stdbuf unbuffer caffeinate xvfb-run"), Wrapper()),
    **dict.fromkeys(names("cross-env corepack chronic winpty xcrun call rtk"), Wrapper()),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper(names("-s --signal -k --kill-after"), operands=1)),
    **dict.fromkeys(("sudo", "doas"), Wrapper(names("-u -g"))),
    **dict.fromkeys(("uv run", "uv tool run", "uvx", "pipx run"), _UV),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "rye run", "bundle exec", "composer exec"), Wrapper()),
    **dict.fromkeys(("npx", "pnpx", "bunx", "bun x", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec"), _NPX),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run", "pixi run"), _CONDA),
    **dict.fromkeys(("docker exec", "docker run", "kubectl exec"), _CONTAINER),
    **dict.fromkeys(("docker compose exec", "docker compose run"), _CONTAINER),
    **dict.fromkeys(("docker-compose exec", "docker-compose run"), _CONTAINER),
    "yarn dlx": _NPX,
    "asdf exec": Wrapper(),
    "volta run": Wrapper(names("--node --npm --pnpm --yarn")),
    "env": Wrapper(names("-u --unset -C")),
    "nice": Wrapper(names("-n")),
    "dotenv": Wrapper(names("-e -f")),
    "direnv exec": Wrapper(operands=1),
    "rustup run": Wrapper(operands=1),
    "coverage run": Wrapper(names("--source --rcfile --include --omit")),
    "xargs": Wrapper(names("-I -n -P -L -d")),
}
# These take the command after a separator.
_SEPARATORS = {
    "mise": ("exec", "x", "--"),
    "fnm": ("exec", "--"),
    "devbox": ("run", "--"),
    "op": ("run", "--"),
    "doppler": ("run", "--"),
    "dotenvx": ("run", "--"),
    "nix": ("develop", "shell", "-c"),
}
_GLOBAL_OPTIONS = _NPX.valued | _UV.valued | _CONTAINER.valued  # may come before `run` or `exec`
_FIRST_WORDS = {name.partition(" ")[0] for name in _WRAPPERS}
_SHELLS = names("bash sh zsh dash ksh fish")
_WINDOWS_SHELLS = {"powershell": names("-command -c"), "cmd": names("/c /k")}
_STDOUT = names("> >> >| 1> 1>> &> &>>")
_FOLDER_OPTIONS = names("--directory --dir --prefix -C")


class Stage(msgspec.Struct):
    """One stage of a pipeline: a call, and the program that it starts once its wrappers are removed."""

    call: ShellCall
    argv: Argv
    wrappers: Argv = ()
    container: str | None = None
    effect: Effect = UNKNOWN  # set by `parse_pipelines`, since it depends on the stage before

    @property
    def program(self) -> str:
        return program_name(self.argv[0]) if self.argv else ""

    @property
    def redirected(self) -> bool:
        return any(operator in _STDOUT for operator, _ in self.call.outputs)


def parse_stages(text: str, folder: str | None = None, shells: int = MAX_SHELLS) -> tuple[list[Stage], bool]:
    """What the text runs, including the scripts of nested shells, and whether all of it was understood."""
    found: list[Stage] = []
    calls, complete = parse_script(text, folder)
    for call in calls:
        outer = _unwrap(call)
        inner: list[Stage] = []
        if shells and len(found) < MAX_CALLS and (script := _inner_script(outer)):
            inner, understood = parse_stages(script, call.folder, shells - 1)
            complete = complete and understood
        for each in inner:
            each.wrappers += outer.wrappers
            each.container = each.container or outer.container
            each.call.captured |= call.captured
            each.call.variables += call.variables[:MAX_WRAPPERS]
        if inner:
            last = inner[-1].call
            if last.next_operator != "&":
                last.next_operator = call.next_operator
            last.outputs += call.outputs
        found += inner or [outer]
    return found, complete


def _unwrap(call: ShellCall) -> Stage:
    found = Stage(call, call.words)
    while found.argv and len(found.wrappers) < MAX_WRAPPERS:
        inner = _wrapped(found)
        if not inner:
            break
        found.wrappers += (found.program,)
        found.argv = inner
    return found


def _wrapped(found: Stage) -> Argv:
    """The command that this one starts, if it is a wrapper. Sets the folder and container in which it runs."""
    name, arguments = found.program, found.argv[1:]
    if name == "python" and "-m" in arguments[:4]:
        at = arguments.index("-m")
        return () if skip_options(arguments[:at], ("-W", "-X")) else arguments[at + 1 :]
    if name in _SEPARATORS:
        *verbs, separator = _SEPARATORS[name]
        wraps = separator in arguments and arguments[0] in verbs
        return arguments[arguments.index(separator) + 1 :] if wraps else ()
    if name not in _FIRST_WORDS or (name == "command" and has_flag(arguments[:1], "v")):
        return ()
    rest = arguments
    for _ in range(2):
        if name not in _WRAPPERS and (rest := skip_options(rest, _GLOBAL_OPTIONS)):
            name, rest = f"{name} {rest[0]}", rest[1:]
    wrapper = _WRAPPERS.get(name)
    if not wrapper:
        return ()
    rest = skip_options(rest, wrapper.valued)
    inner = skip_options(rest[wrapper.operands :], wrapper.valued if wrapper.in_container else ())
    start = next((index for index, word in enumerate(inner) if not _is_assignment(word)), len(inner))
    if start == len(inner):
        return ()
    found.call.variables += inner[:start]
    if wrapper.in_container:
        found.container = rest[0]
    for option, value in split_options(arguments[: -len(inner)], _FOLDER_OPTIONS)[0][:MAX_WRAPPERS]:
        if option in _FOLDER_OPTIONS:
            found.call.folder = join_path(found.call.folder, value)
    return inner[start:]


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _inner_script(found: Stage) -> str | None:
    """The text that a shell is told to run."""
    name, arguments = found.program, found.argv[1:]
    if name in _SHELLS:
        operands = skip_options(arguments, ("-o",))
        if not operands:
            return found.call.stdin
        options = arguments[: -len(operands)]
        prefix = "set -o pipefail; " if "pipefail" in options else ""
        return prefix + operands[0] if has_flag(options, "c") else None
    for index, word in enumerate(arguments):
        if word.lower() in _WINDOWS_SHELLS.get(name, ()):
            return " ".join(arguments[index + 1 :])
    return None
