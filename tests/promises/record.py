"""How release cc9db0c wrote the files in release/. They are never recorded again with a later version.

Run it in a container with an empty HOME=/home/dev, with that release installed in /home/dev/venv:

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE /home/dev/venv/bin/python record.py

release/config.toml stands for a user's own, so it is not generated.
"""

import ast
import inspect
import json
import pkgutil
import shlex
import shutil
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import click

from skribbl.cli.main import COMMANDS, cli
from skribbl.session.sidecar import toggle_dismissed
from skribbl.signals.registry import SIGNAL_NAMES
from tests.agents.steps import Edit, Prompt, Run
from tests.agents.writers import codex, kimi_code
from tests.story import Story, failing

OUT = Path(__file__).absolute().with_name("release")
HOME = Path("/home/dev")
SHOP = HOME / "shop"
TASK = "Fix the discount in the cart. Never edit the generated client."
MODULES = ("__main__", "events", "agents.base", "agents.registry", "signals.base", "signals.registry")
PACKAGES = ("agents.common", "sources")
OWN_SETTINGS = {
    ".claude/settings.json": '{"model": "opus", "statusLine": {"type": "command", "command": "my-status"}}\n',
    ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "my-hook"}]}]}}\n',
    ".kimi-code/config.toml": '# My settings\ndefault_model = "kimi-for-coding"\n',
}
JSON_CALLS = ("report 1111", "report 1111 2222", "sessions --all", "usage", "usage --by model", "stats")
CALLS = (
    *("--version", "help", "report", "report 1111 --markdown", "report 1111 --fail-on alarm", "report nothing.jsonl"),
    *("report 1111 --fail-on warning --only-open", "report 1111 --json --markdown", "report --only-open"),
    *("report --agent codex --fail-on warning", "report --agent nobody", "report NOTES.md", "report --nonsense"),
    *("handoff --stdout --at 3", "handoff -o - --goal Round", "handoff --stdout -o x.md", "handoff --at 0"),
    *("handoff --restore -o other.md", "sessions --json", "usage --by project", "usage --by nothing", "stats"),
    *("explain", "explain --markdown", "explain nonsense", "doctor --agent codex", "setup codex --remove --dry-run"),
    *("setup kimi-code --project --yes", "setup nobody", "reprot", "trim -- sh -c 'exit 7'"),
)


def skribbl(call, program=(HOME / "venv/bin/skribbl",), check=True):
    command = [*program, *shlex.split(call)]
    return subprocess.run(command, cwd=SHOP, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=check)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def record_sessions_and_notes():
    first = Story(SHOP, "11111111-aaaa").user(TASK).fails()
    for _ in range(4):
        first.edit().fails()
    first.says("All tests pass.")
    transcript = first.transcript()
    for finding in first.findings():
        toggle_dismissed(transcript, finding.id)
    steps = [Prompt(TASK)]
    for number in range(5):
        failure = Run("pytest -q", failing("test_discount: assert 190 == 180"), 1)
        steps += [Edit("cart.py", f"rate = {number}", f"rate = {number + 1}"), failure]
    codex.write(steps, HOME, SHOP)
    kimi_code.write(steps, HOME, SHOP)

    notes = SHOP / "NOTES.md"
    write(notes, "# My notes\n\nAsk Zoë about rounding.\n")
    skribbl("handoff 1111")
    write(notes, notes.read_text() + "\nRelease on Friday.\n")
    write(OUT / "notes/plain.md", notes.read_text())
    write(OUT / "notes/edited.md", notes.read_text().replace("## Constraints\n", "## Constraints\n- Use Decimal.\n"))
    Story(SHOP, "22222222-bbbb", time.time()).user("Read NOTES.md and carry on.").read("NOTES.md").edit().fails().save()
    skribbl("handoff 2222")


def record_hooks():
    for name, text in OWN_SETTINGS.items():
        write(HOME / name, text)
        write(OUT / "own-settings" / name, text)
    skribbl("setup claude-code --yes --statusline")
    skribbl("setup codex --yes", program=(sys.executable, "-m", "skribbl"))
    skribbl("setup kimi-code --yes")


def options_of(command):
    options = [param for param in command.params if isinstance(param, click.Option)]
    return {
        flag: {"takes_value": not option.is_flag, "choices": list(getattr(option.type, "choices", []))}
        for option in options
        for flag in option.opts + option.secondary_opts
    }


def defined_in(body):
    for node in body:
        match node:
            case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
                yield name
            case ast.Assign(targets=targets):
                yield from (name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name))
            case ast.ClassDef(name=name):
                yield name
                yield from (f"{name}.{member}" for member in defined_in(node.body))


def python_names():
    """Each as `module:name`, followed by its parameters if it is a function or a class."""
    modules = [f"skribbl.{name}" for name in MODULES]
    for package in (import_module(f"skribbl.{name}") for name in PACKAGES):
        modules += [found.name for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")]
    for module in modules:
        for name in defined_in(ast.parse(inspect.getsource(import_module(module))).body):
            if not any(part.startswith("_") for part in name.split(".")):
                yield " ".join([f"{module}:{name}", *parameters_of(module, name)])


def parameters_of(module, name):
    try:
        value = pkgutil.resolve_name(f"{module}:{name}")
        return list(inspect.signature(value).parameters) if value.__module__ == module else []
    except (AttributeError, TypeError, ValueError):  # a constant, a field or an exception
        return []


def main():
    record_sessions_and_notes()
    record_hooks()
    shutil.copy(Path(inspect.getfile(Story)).parents[1] / "themes/light.toml", OUT / "theme.toml")
    shutil.copytree(HOME, OUT / "home", ignore=shutil.ignore_patterns("venv", ".cache", "*.lock"))
    interface = {
        "options": {name: options_of(cli.get_command(None, name)) for name in COMMANDS},
        "exit_codes": {call: skribbl(call, check=False).returncode for call in CALLS},
        "signals": SIGNAL_NAMES,
    }
    write(OUT / "interface.json", json.dumps(interface, indent=1) + "\n")
    for call in JSON_CALLS:
        write(OUT / "json" / f"{call.replace(' ', '_')}.json", skribbl(f"{call} --json").stdout)
    write(OUT / "python-names.txt", "\n".join(python_names()) + "\n")


if __name__ == "__main__":
    main()
