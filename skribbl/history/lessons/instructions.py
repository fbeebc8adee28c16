"""What the agents' instruction files already say. They are only read."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from skribbl.agents.base import expanded, home_folder
from skribbl.errors import SkribblError
from skribbl.handoff.notes_file import read_notes
from skribbl.history.lessons.wording import Wording
from skribbl.parse.prose.sentences import sentences, unwrap

PROJECT_FILES = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".claude/rules/**/*.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    "QWEN.md",
    ".github/copilot-instructions.md",
    ".cursor/rules/**/*.mdc",
)
_WORD = re.compile(r"[^\s`'\",;()]*[\w/]")
_IMPORT = re.compile(r"(?<!\S)@(\S+\.md)\b")


class Instructions:
    def __init__(self, folders: Iterable[Path]) -> None:
        """Those of these folders and the user's own, with the Markdown files that they import."""
        paths = [path for folder in folders for pattern in PROJECT_FILES for path in folder.glob(pattern)]
        paths += [home_folder("CLAUDE_CONFIG_DIR", ".claude") / "CLAUDE.md"]
        paths += [home_folder("CODEX_HOME", ".codex") / "AGENTS.md"]
        self._lines = [line for text in _read_with_imports(paths) for line in unwrap(text).splitlines()]
        self._sentences = [Wording.of(sentence) for sentence in sentences(self._lines)]

    def say(self, rule: str) -> bool:
        return all(any(map(Wording.of(sentence).is_said_by, self._sentences)) for sentence in sentences([rule]))

    def mention(self, words: set[str]) -> bool:
        """Whether one line has all of these words of a command."""
        return any(words <= set(_WORD.findall(line)) for line in self._lines)


def _read_with_imports(paths: list[Path]) -> Iterable[str]:
    texts: dict[Path, str] = {}
    while paths:
        with suppress(OSError, ValueError, SkribblError):
            file = read_notes(paths.pop())
            if file.path not in texts:
                texts[file.path] = file.text
                paths += (file.path.parent / expanded(name) for name in _IMPORT.findall(file.text))
    return texts.values()
