"""Putting the guard into an agent's settings, and taking it out. Only `apply_plan` edits an agent's settings."""

import codecs
import os
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from skribbl.errors import SkribblError, naming_errors, reason
from skribbl.guard.clients.base import Client
from skribbl.guard.clients.commands import AS_MODULE
from skribbl.guard.clients.settings import STATUS_LINE, Installed, format_of
from skribbl.storage import make_private_dir, state_dir, write_atomic
from skribbl.text import hex_digest


class Plan(Struct, frozen=True):
    """A change to one settings file. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    unguarded: bytes | None  # what taking the guard out again gives
    had: Installed
    has: Installed
    status_line_kept: bool = False  # the user's own

    @property
    def changes(self) -> list[str]:
        """Only the guard's entries are shown: the rest of the file may hold keys."""
        had, has = self.had.commands.items(), self.has.commands.items()
        lines = [f"- {event:<19} {command}" for event, command in had if (event, command) not in has]
        if self.had.other_status_line and not self.has.other_status_line:
            lines.append(f"- {STATUS_LINE:<19} your own, which --remove puts back")
        if self.has.other_status_line and not self.had.other_status_line:
            lines.append(f"+ {STATUS_LINE:<19} your own, as it was")
        return lines + [f"+ {event:<19} {command}" for event, command in has if (event, command) not in had]


def own_program() -> list[str]:
    """The words that start this skribbl from any folder, whatever the PATH."""
    script = Path(sys.argv[0]).absolute()
    return [str(script)] if script.name == "skribbl" and script.is_file() else [sys.executable, *AS_MODULE]


def plan_setup(client: Client, project: Path | None, *, status_line: bool | None = None) -> Plan:
    """With `status_line` None, the guard takes that slot only if it is free, or is the guard's already."""
    removal = plan_removal(client, project)
    if status_line and not client.has_status_line:
        raise SkribblError(f"skribbl has no status line for {client.agent}")
    taken = removal.had.other_status_line or (project is not None and _user_has_status_line(client))
    wanted = (STATUS_LINE in removal.had.commands or not taken) if status_line is None else status_line
    file_format = format_of(removal.path)
    text = file_format.add(as_text(removal.after), client, own_program(), status_line=wanted and client.has_status_line)
    has = file_format.inspect(text)
    after = removal.before if has == removal.had else as_bytes(text, like=removal.before)
    kept = taken and not wanted and status_line is None
    return Plan(removal.path, removal.before, after, removal.after, removal.had, has, kept)


def plan_removal(client: Client, project: Path | None) -> Plan:
    if (path := client.settings_path(project)) is None:
        raise SkribblError(f"{client.agent} has no hooks for one project; set it up without --project")
    before = read_settings(path)
    had, after = _inspect(path, before), before
    if had.commands:
        original = _original(path, as_text(before))
        text = format_of(path).remove(as_text(before), as_text(original))
        after = original if text == as_text(original) else as_bytes(text, like=before)
    return Plan(path, before, after, after, had, _inspect(path, after))


def apply_plan(plan: Plan) -> Path | None:
    """Returns the backup, if there was a file to back up."""
    if read_settings(plan.path) != plan.before:
        raise SkribblError(f"{plan.path}: changed in the meantime, so it was left alone; run the command again")
    # The mode is checked too, because root may write anything.
    if plan.before is not None and not (os.access(plan.path, os.W_OK) and plan.path.stat().st_mode & 0o222):
        raise SkribblError(f"{plan.path}: the file is read-only, so it was left alone")
    original = original_path(plan.path.name, plan.path.resolve())
    backup = make_private_dir(original.parent) / plan.path.name
    _write_or_delete(backup, plan.before, 0o600)
    if plan.has.commands:
        _write_or_delete(original, plan.unguarded, 0o600)
    target = plan.path.resolve()  # a link into a folder of dotfiles stays a link
    make_private_dir(target.parent)
    _write_or_delete(target, plan.after, 0o600 if plan.before is None else stat.S_IMODE(target.stat().st_mode))
    if plan.after is None and not plan.path.name.startswith("."):  # .mcp.json lies in the user's own folder
        with suppress(OSError):
            target.parent.rmdir()
    return None if plan.before is None else backup


def installed_in(path: Path) -> Installed:
    return _inspect(path, read_settings(path))


def could_be_committed(path: Path) -> bool:
    """Whether the file is in a git repository that does not ignore it."""
    with suppress(OSError):
        asked = subprocess.run(["git", "check-ignore", "-q", path.name], cwd=path.parent, capture_output=True)
        return asked.returncode == 1
    return False


def _user_has_status_line(client: Client) -> bool:
    """A project's status line would hide the user's."""
    path = client.settings_path(None)
    return path is not None and installed_in(path).other_status_line


def _inspect(path: Path, data: bytes | None) -> Installed:
    try:
        return format_of(path).inspect(as_text(data))
    except (ValueError, RecursionError) as error:
        raise SkribblError(f"{path}: cannot be parsed, so it is left alone: {reason(error)}") from None


def _original(path: Path, text: str) -> bytes | None:
    """The file as it was before set-up. None only if set-up created it, and the user has not moved it since."""
    saved, file_format = original_path(path.name, path.resolve()), format_of(path)
    for backup in (saved, original_path(path.name, path.absolute())):  # the second, if it has been replaced by a link
        if (original := read_settings(backup)) is not None:
            _inspect(backup, original)
            return original
    if saved.parent.is_dir() and not path.is_symlink():
        return None
    # The file has moved. A backup from another place is its own if no other one fits.
    fitting = set()
    for other in saved.parent.parent.glob(f"*/{saved.name}"):
        with suppress(OSError, ValueError):
            original = other.read_bytes()
            if file_format.remove(text, as_text(original)) == as_text(original):
                fitting.add(original)
    return fitting.pop() if len(fitting) == 1 else file_format.empty


def original_path(name: str, place: Path) -> Path:
    """Kept with skribbl's own state, where no repository picks up the keys that it may hold."""
    return state_dir() / "backups" / hex_digest(str(place)) / f"without-guard-{name}"


def read_settings(path: Path) -> bytes | None:
    with naming_errors(path), suppress(FileNotFoundError, NotADirectoryError):
        return path.read_bytes()
    return None


def _write_or_delete(path: Path, data: bytes | None, mode: int) -> None:
    if data is None:
        path.unlink(missing_ok=True)
        return
    with naming_errors(path):
        write_atomic(path, data, mode)
        path.chmod(mode)  # whatever the umask


def as_text(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig")


def as_bytes(text: str, like: bytes | None) -> bytes:
    return text.encode("utf-8-sig" if like and like.startswith(codecs.BOM_UTF8) else "utf-8", "backslashreplace")
