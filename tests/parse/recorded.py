"""The runs kept in outputs/."""

from pathlib import Path

PATHS = {path.stem: path for path in (Path(__file__).parent / "outputs").glob("*/*.txt")}


def recorded(name):
    """A run's command, output and exit code."""
    command, code, output = PATHS[name].read_text(encoding="utf-8").split("\n", 2)
    return command.removeprefix("$ "), output, int(code.removeprefix("exit "))
