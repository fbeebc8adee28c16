"""Python code written against release cc9db0c keeps working."""

import inspect
import json
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import skribbl
from tests.promises.conftest import RELEASE

NAMES = [line.split() for line in (RELEASE / "python-names.txt").read_text().splitlines()]
THIRD_PARTY = Path(__file__).with_name("third_party")
SIGNAL_ENTRY = """
from skribbl.signals.sudo import Sudo
SIGNALS += (Sudo,)
SIGNAL_NAMES += (Sudo.name,)
"""


def exists(name):
    owner, _, member = name.rpartition(".")
    try:
        if ":" in owner and any(member in inspect.get_annotations(base) for base in pkgutil.resolve_name(owner).mro()):
            return True  # a class may declare an attribute and leave its value to subclasses
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def takes(name, parameters):
    """Whether calls by position and by keyword still mean what they did."""
    signature = inspect.signature(pkgutil.resolve_name(name))
    added = [parameter for parameter in signature.parameters.values() if parameter.name not in parameters]
    positional = [name for name, one in signature.parameters.items() if one.kind is one.POSITIONAL_OR_KEYWORD]
    kept = [name for name in parameters if name in positional]
    return (
        set(parameters) <= set(signature.parameters)
        and positional[: len(kept)] == kept
        and all(parameter.default is not parameter.empty for parameter in added)
    )


def test_every_public_name_is_still_there():
    assert [name for name, *_ in NAMES if not exists(name)] == []


def test_functions_and_classes_take_the_same_arguments():
    assert [name for name, *parameters in NAMES if parameters and exists(name) and not takes(name, parameters)] == []


def test_an_agent_and_a_signal_added_as_the_release_documents_still_work(tmp_path, home):
    package = shutil.copytree(Path(skribbl.__file__).parent, tmp_path / "skribbl")
    shutil.copy(THIRD_PARTY / "tiny.py", package / "agents")
    shutil.copy(THIRD_PARTY / "sudo.py", package / "signals")
    for registry, entry in {"agents": 'AGENT_NAMES += ("tiny",)\n', "signals": SIGNAL_ENTRY}.items():
        with (package / registry / "registry.py").open("a") as file:
            file.write(entry)
    rows = [
        {"tiny": "user", "text": "Free some disk space", "folder": "/home/dev/shop"},
        {"tiny": "shell", "command": "sudo apt-get clean", "output": "", "exit": 0},
        {"tiny": "shell", "command": "sudo rm -r /var/cache/shop", "output": "", "exit": 0},
        {"tiny": "reply", "text": "I cleared two caches.", "input": 900, "output": 40},
        {"tiny": "user", "text": "Thanks", "folder": "/home/dev/shop"},
    ]
    (home / ".tiny").mkdir()
    (home / ".tiny/abc123.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    command = [sys.executable, "-m", "skribbl", "report", "abc123", "--json"]
    report = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert (report["agent"], report["project"], report["prompts"]) == ("tiny", "/home/dev/shop", 2)
    assert (report["usage"]["input"], report["usage"]["output"], report["skipped_lines"]) == (900, 40, 0)
    [finding] = [finding for finding in report["findings"] if finding["signal"] == "sudo"]
    assert (finding["severity"], finding["line"], finding["evidence"]) == ("warning", 3, [2, 3, 4])
    assert not finding["open"]
