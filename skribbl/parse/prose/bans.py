"""Orders that can be checked: not to write a path, not to run a command or use a flag, not to change anything.

A clause is a ban only if, apart from the literal that it names, every word of it is known. So "don't ever edit
cart.py" is one, and "don't change the public API in cart.py" is not.
"""

import re
from fnmatch import fnmatchcase

from msgspec import Struct, structs

from skribbl.parse.edits import is_comment
from skribbl.parse.paths import is_prose, is_scratch, is_test
from skribbl.parse.prose.sentences import is_question
from skribbl.parse.prose.vocabulary import Phrase, word_set
from skribbl.parse.shell.commands import Command

GIT_ACTS = ("commit", "push", "merge", "rebase")
FORCED_PUSHES = ("git push --force", "git push -f", "git push --force-with-lease")
GRAMMAR = ("ask_first", "forbids", "for_good", "for_now", "adverbs", "lead_ins", "ban_filler")

_CLAUSE_END = re.compile(
    r"[,;:，、；：]\s*|\s[-–—]\s|[–—]| (?:but|because|since|just|as) | and (?=do|never|ask|use|run)"
)
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_CODE = re.compile(r"`([^`]{1,80})`")
_FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*", re.ASCII)
_PATH = re.compile(
    r"(?<![\w/.*-])@?((?:[\w.*~-]*/)+[\w.*-]*|[\w*-]*\.[A-Za-z*][\w.*-]*|[\w.-]+(?= (?:folder|directory|dir)\b))",
    re.ASCII,
)
_BRANCH = re.compile(r"\b(?:(?:to|on|into|onto) (?:the )?)?(main|master)(?: branch)?\b")
_WORD = re.compile(r"[a-z][\w.:/-]*", re.ASCII)
_PREFERENCE = re.compile(r"\buse `?[\w-]+`?,? (?:and )?(?:not|instead of|rather than) `?([a-z][\w-]*)`?\W*$")


class Ban(Struct, frozen=True):
    paths: tuple[str, ...] = ()  # not to be written
    tests: bool = False  # nor any test
    all_code: bool = False  # nor anything but prose and scratch files
    only_deletion: bool = False  # these may be edited, but not deleted
    commands: tuple[str, ...] = ()  # not to be run; a single word is not to be imported either
    branch: str = ""  # the only one on which the commands are forbidden
    ask_first: bool = False  # allowed each time that the person agrees
    for_good: bool = False  # it outlasts the task

    def covers_path(self, path: str, *, deleted: bool) -> bool:
        if self.only_deletion and not deleted:
            return False
        if self.all_code:
            return not (is_prose(path) or is_scratch(path))
        globs = (glob for name in self.paths for glob in (f"*/{name}", f"*/{name}/*"))
        return (self.tests and is_test(path)) or any(fnmatchcase(f"/{path}", glob) for glob in globs)

    def import_added(self, removed: list[str], added: list[str]) -> str:
        """The banned name that an edit begins to import, if any."""
        return next((name for name in self.commands if _imports(added, name) and not _imports(removed, name)), "")

    def covers_command(self, command: Command, branch: str) -> bool:
        if self.branch:  # a push may name its branch, and a command may change branch first
            pushes = (step.argv[2:] for step in command.steps if "push" in step.argv)
            named = [word for arguments in pushes for word in arguments if not word.startswith("-")][1:]
            if self.branch not in (named or [branch]) or {"checkout", "switch"}.intersection(command.git):
                return False
        return any(
            _is_run(banned.split(), step.argv, step.wrappers) for banned in self.commands for step in command.steps
        )


def _imports(lines: list[str], name: str) -> bool:
    statement = re.compile(rf"""^(?:import|from) {re.escape(name)}\b|(?:from |require\()["']{re.escape(name)}["'/]""")
    return any(statement.search(line) for line in lines if not is_comment(line))


def _is_run(words: list[str], argv: tuple[str, ...], wrappers: tuple[str, ...]) -> bool:
    if not argv or {"--dry-run", "--help", "--version"}.intersection(argv):
        return False
    if words[0] != argv[0] and not words[0].startswith("-"):
        return len(words) == 1 and words[0] in wrappers
    return all(word in (argv if word.startswith("-") else argv[:4]) for word in words)


def find_bans(sentence: str) -> list[Ban]:
    whole = Phrase(sentence)
    if whole.without("ask_first").has("narrows") or (is_question(sentence) and not whole.has("requests")):
        return []
    if preference := _PREFERENCE.search(whole.text):
        bans = [Ban(commands=(preference[1],))]
    else:
        bans = [ban for ban in map(_ban_in, _clauses(sentence)) if ban]
    for_good = whole.has("for_good") and not whole.has("for_now")
    return [structs.replace(ban, ask_first=whole.has("ask_first"), for_good=for_good) for ban in bans]


def _clauses(sentence: str) -> list[str]:
    """Commas around an adverb or within a list of paths do not end a clause."""
    clauses: list[str] = []
    for part in _CLAUSE_END.split(_ASIDE.sub("", sentence)):
        unfinished = bool(clauses) and Phrase(clauses[-1]).has("forbids") and Phrase(clauses[-1]).is_only(*GRAMMAR)
        continues = Phrase(_PATH.sub(" ", part)).is_only("for_good", "for_now", "adverbs", "ban_filler")
        if clauses and (unfinished or continues):
            clauses[-1] += f" {part}"
        else:
            clauses.append(part)
    return clauses


def _ban_in(clause: str) -> Ban | None:
    phrase = Phrase(clause)
    if phrase.has("read_only") and phrase.is_only("read_only", *GRAMMAR):
        return Ban(all_code=True)
    if not (phrase.has("forbids") or phrase.has("ask_first")) or phrase.has("describes"):
        return None
    ban = _ban_on_writing(clause) or _ban_on_git(phrase) or _ban_on_command(clause)
    if not ban and " or " in clause:  # "do not modify files or run the formatter"
        return _ban_in(clause.partition(" or ")[0])
    return ban


def _ban_on_writing(clause: str) -> Ban | None:
    text = clause.replace("`", "")
    rest = Phrase(_PATH.sub(" ", text))
    if not (rest.has("touches") or rest.has("deletes")):
        return None
    if not rest.is_only("the_tests", "touches", "deletes", "all_code", *GRAMMAR):
        return None
    paths = tuple(name.rstrip(".").removeprefix("./").strip("/") for name in _PATH.findall(text))
    only_deletion = not rest.has("touches")
    if paths or rest.has("the_tests"):
        return Ban(paths, tests=not paths, only_deletion=only_deletion)
    return Ban(all_code=True) if rest.has("all_code") and not only_deletion else None


def _ban_on_git(phrase: Phrase) -> Ban | None:
    text = phrase.text.replace("`", "")
    branch = _BRANCH.search(text)
    rest = Phrase(_BRANCH.sub(" ", text))
    if not rest.is_only("force_push", *GIT_ACTS, "all_code", *GRAMMAR):
        return None
    commands = [f"git {act}" for act in GIT_ACTS if rest.without("force_push").has(act)]
    if rest.has("force_push"):
        commands += FORCED_PUSHES
    return Ban(commands=tuple(commands), branch=branch[1] if branch else "") if commands else None


def _ban_on_command(clause: str) -> Ban | None:
    if quoted := _CODE.findall(clause):
        known = Phrase(_CODE.sub(" ", clause)).is_only("runs", *GRAMMAR)
        return Ban(commands=tuple(quoted)) if known else None
    phrase = Phrase(clause)
    flags = _FLAG.findall(phrase.text)
    rest = Phrase(_FLAG.sub(" ", phrase.text))
    if flags and all(flag.startswith("--") for flag in flags) and rest.is_only("runs", *GIT_ACTS, *GRAMMAR):
        acts = [f"git {act} " for act in GIT_ACTS if rest.has(act)] or [""]
        return Ban(commands=tuple(act + flag for act in acts for flag in flags))
    rest = rest.without("ask_first", "forbids", "for_good", "for_now", "adverbs", "lead_ins", "runs", "command_filler")
    words = [word.rstrip(".") for word in _WORD.findall(rest.text)]
    if not (words and Phrase(_WORD.sub(" ", rest.text)).is_only()):
        return None
    # Without backticks, several words are a command only if the first is a well-known program.
    if len(words + flags) == 1:
        is_command = phrase.has("runs")
    else:
        is_command = len(words) <= 3 and words[0] in word_set("programs")
    return Ban(commands=(" ".join(words + flags),)) if is_command else None
