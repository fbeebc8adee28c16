"""For `skribbl doctor`: where the guard is installed, whether it still runs, and how it has failed lately."""

import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from skribbl.errors import SkribblError, reason
from skribbl.guard.clients.base import HOOKED_AGENTS, Client, client_of
from skribbl.guard.clients.commands import program_in
from skribbl.guard.clients.settings import STATUS_LINE, Installed
from skribbl.guard.failures import log_path, logged_failures
from skribbl.guard.installing import installed_in, own_program
from skribbl.text import clean, clip, count, short_duration

FAILURES_SHOWN = 5
FAILURE_SECONDS = 7 * 86400
START_SECONDS = 10


class Health(Struct, frozen=True):
    agent: str  # empty for the failure of a command that named none
    where: str  # a settings file, or the log
    ok: bool
    message: str


def guard_health(folder: Path) -> list[Health]:
    """A row for each place where the guard is installed, then the latest failures. Empty if there is neither."""
    return [*(row for agent in HOOKED_AGENTS for row in _installs(client_of(agent), folder)), *_failures()]


def _installs(client: Client, folder: Path) -> Iterator[Health]:
    user_path = client.settings_path(None)
    for path in filter(None, dict.fromkeys([user_path, client.settings_path(folder)])):
        try:
            installed = installed_in(path)
        except SkribblError as error:
            yield Health(client.agent, str(path), False, str(error).removeprefix(f"{path}: "))
            continue
        if installed.commands:
            fault = _check_install(client, installed, is_user_file=path == user_path)
            yield Health(client.agent, str(path), not fault, fault or _contents(installed))


def _contents(installed: Installed) -> str:
    hooks = len(installed.commands.keys() - {STATUS_LINE})
    parts = [count(hooks, "hook")] if hooks else []
    if STATUS_LINE in installed.commands:
        parts.append("the status line")
    return f"{' and '.join(parts)} installed"


def _check_install(client: Client, installed: Installed, *, is_user_file: bool) -> str:
    repair = f"run `skribbl setup {client.agent}{'' if is_user_file else ' --project'}` again"
    for program in dict.fromkeys(tuple(program_in(command)) for command in installed.commands.values()):
        if not shutil.which(program[0]):
            return f"{clean(program[0])} is gone or cannot be run; {repair}"
        # A project's settings may have come with a clone, so doctor does not run what they name.
        if (is_user_file or list(program) == own_program()) and (cause := _start_error(program)):
            return f"{clean(program[0])} does not start ({cause}); {repair}"
    needed = [event for event, hook in client.hooks.items() if hook.kind != "approval"]  # the guard works without it
    missing = [event for event in needed if event not in installed.commands]
    if 0 < len(missing) < len(needed):
        return f"no hook for {', '.join(missing)}; {repair}"
    return "installed, but these settings turn all hooks off" if installed.hooks_disabled else ""


def _start_error(program: tuple[str, ...]) -> str:
    try:
        done = subprocess.run(
            [*program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=START_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return reason(error)
    last_line = clean(done.stderr.decode(errors="replace")).strip().rpartition("\n")[2]
    return (clip(last_line, 160) or f"exit code {done.returncode}") if done.returncode else ""


def _failures() -> Iterator[Health]:
    now = time.time()
    recent = [failure for failure in logged_failures() if now - failure.time < FAILURE_SECONDS]
    times = Counter((failure.command, failure.cause) for failure in recent)
    latest = {(failure.command, failure.cause): failure for failure in recent}
    for failure in sorted(latest.values(), key=lambda failure: -failure.time)[:FAILURES_SHOWN]:
        agent = next((name for name in HOOKED_AGENTS if name in failure.command.split()), "")
        when = f"{count(times[failure.command, failure.cause], 'time')}, last {short_duration(now - failure.time)} ago"
        yield Health(agent, str(log_path()), False, f"`skribbl {failure.command}` gave up {when}: {failure.cause}")
