"""What a rule forbids, where that can be checked: a path, a command, a name in the code."""

import re
from fnmatch import fnmatchcase

from msgspec import Struct

from skribbl.parse.edits import is_comment
from skribbl.parse.paths import file_name, is_test
from skribbl.parse.prose.prompts import ParsedPrompt
from skribbl.parse.prose.sentences import terms
from skribbl.parse.prose.vocabulary import Phrase, word_set
from skribbl.parse.shell.commands import Command

GIT_ACTS = ("commit", "push", "merge", "rebase")
FORCED_PUSHES = ("git push --force", "git push -f", "git push --force-with-lease")

_PATH = re.compile(r"(?<![\w/.*-])@?((?:[\w.*~-]*/)+[\w.*-]*|[\w*-]*\.[A-Za-z*][\w.*-]*)", re.ASCII)
_FOLDER = re.compile(r"\b([\w.-]+)`? (?:folder|directory|dir)\b", re.ASCII)
_CODE = re.compile(r"`([^`]{1,60})`")
_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]+", re.ASCII)
_CLAUSE_END = re.compile(
    r"[,;:(，、。]| [-–—] | (?:but|because|instead|just|(?:and )?(?<!t )(?<![Nn]ever )use|and run) "
)
_GUARDED_BRANCH = re.compile(
    r"(?<!force.)(commit|push)\w* (?:directly |straight )?(?:to|on) (?:the )?`?(main|master)\b"
)
# The second group shows that the name goes on, and so is a description that no search would find.
_SPURNED = re.compile(
    r"(?:(?:don'?t|do not|never) use|stop using|no more|instead of(?: using)?|use (?:\S+ ){1,3}not) "
    r"(?:the |any )?`?([a-z_](?:\.?\w){2,40})`?"
    r"(?: (?:anymore|again|here|at all|in (?:this|the) (?:project|repo|tests?)))?( (?!and |but |use )[\w`-])?"
)


class Ban(Struct, frozen=True):
    paths: tuple[str, ...] = ()  # not to be written
    tests: bool = False  # nor any test
    commands: tuple[str, ...] = ()  # not to be run: words that must all occur in one step
    branch: str = ""  # the only one on which the commands are forbidden
    name: str = ""  # not to be used in new code
    ask_first: bool = False  # allowed each time that the person agrees
    temporary: bool = False  # "not yet"

    def covers_path(self, path: str) -> bool:
        globs = (glob for name in self.paths for glob in (f"*/{name}", f"*/{name}/*"))
        return (self.tests and is_test(path)) or any(fnmatchcase(f"/{path}", glob) for glob in globs)

    def covers_edit(self, removed: list[str], added: list[str]) -> bool:
        """Whether it brings in the name that was ruled out."""
        stem = re.escape(self.name.removesuffix("ing").removesuffix("s"))
        use = re.compile(rf"\b{stem}\w{{0,3}}[.(]|(?:import|from|require\W)\W{{1,2}}{stem}\b", re.IGNORECASE)
        before, after = (any(use.search(line) for line in lines if not is_comment(line)) for lines in (removed, added))
        return bool(self.name) and after and not before

    def covers_command(self, command: Command, branch: str) -> bool:
        if self.branch:  # a push may name its branch, and a command may change branch first
            pushes = (step.argv[2:] for step in command.steps if "push" in step.argv)
            named = [word for arguments in pushes for word in arguments if not word.startswith("-")][1:]
            if self.branch not in (named or [branch]) or {"checkout", "switch"}.intersection(command.git):
                return False
        return any(_runs(banned.split(), step.argv) for banned in self.commands for step in command.steps)

    def is_lifted_by(self, message: ParsedPrompt, proposal: str) -> bool:
        """`proposal` is what the agent had just offered."""
        goes_ahead = message.intent in ("assent", "chore")
        if self.ask_first or message.told_before or Phrase(message.text).has("forbids"):
            return False
        if self.temporary and goes_ahead:
            return True
        phrase = Phrase(f"{message.text} {proposal if message.intent == 'assent' else ''}")
        if self.paths or self.tests:
            named = any(file_name(path).lower() in phrase.text for path in self.paths)
            return (named or (self.tests and phrase.has("the_tests"))) and (
                goes_ahead or message.permits or phrase.has("touches")
            )
        words = [command.split()[-1] for command in self.commands] or [self.name]
        return not self.branch and any(phrase.has(word) if word in GIT_ACTS else word in phrase.text for word in words)


def _runs(words: list[str], argv: tuple[str, ...]) -> bool:
    if not argv or "--dry-run" in argv or "--help" in argv:
        return False
    named = words[0].startswith("-") or words[0] == argv[0]
    return named and all(word in (argv if word.startswith("-") else argv[:4]) for word in words)


def find_ban(sentence: str, *, firm: bool) -> Ban | None:
    """Only an order can forbid a path or a command; a mere choice of one thing over another rules that other out."""
    phrase = Phrase(sentence).without("describes")
    spurned = _SPURNED.search(phrase.text)
    if spurned and not spurned[2] and spurned[1] not in word_set("common") and not phrase.has("narrows"):
        return Ban(commands=(spurned[1],)) if spurned[1] in word_set("programs") else Ban(name=spurned[1])
    if firm and phrase.has("ask_first"):
        return _ban_on(sentence, ask_first=True)
    clause = next(
        (part for part in _CLAUSE_END.split(sentence) if Phrase(part).without("describes").has("forbids")), ""
    )
    if not (firm and clause):
        return None
    if guarded := _GUARDED_BRANCH.search(clause.lower()):
        return Ban(commands=(f"git {guarded[1]}",), branch=guarded[2])
    return None if phrase.has("narrows") else _ban_on(clause, temporary=phrase.has("for_now"))


def _ban_on(clause: str, *, ask_first: bool = False, temporary: bool = False) -> Ban | None:
    scope = Phrase(clause)
    if (
        scope.has("touches")
        and not scope.east_asian
        and (opening := scope.find("forbids"))
        and "leave" not in opening[0]
    ):
        clause = clause[opening.start() :]
    paths = _paths(clause) if scope.has("touches") else ()
    tests = scope.has("touches") and not paths and scope.has("the_tests") and not _says_more(clause, "the_tests")
    commands = () if paths or tests else _commands(clause, ask_first=ask_first)
    return Ban(paths, tests, commands, ask_first=ask_first, temporary=temporary) if paths or tests or commands else None


def _paths(clause: str) -> tuple[str, ...]:
    """In "don't change the public API in cart.py" the file is only where the forbidden thing is."""
    found = [*_PATH.findall(clause), *_FOLDER.findall(clause)]
    names = [name.rstrip(".").removeprefix("./").strip("/") for name in found]
    if not found or _says_more(clause[: min(clause.find(name) for name in found)]):
        return ()
    return tuple(dict.fromkeys(name for name in names if len(name) > 2 and name.lower() not in word_set("common")))


def _commands(clause: str, *, ask_first: bool) -> tuple[str, ...]:
    scope, programs = Phrase(clause), word_set("programs")
    if exact := _FLAG.findall(clause) or [code for code in _CODE.findall(clause) if code.partition(" ")[0] in programs]:
        return tuple(exact)
    if scope.has("force_push"):
        return FORCED_PUSHES
    if acts := [f"git {act}" for act in GIT_ACTS if scope.has(act)]:
        # "Don't commit the secrets" is about what is committed, and not about committing.
        return tuple(acts) if ask_first or not _says_more(clause, *GIT_ACTS) else ()
    words = re.findall(r"[a-z][a-z0-9-]*", scope.text)[-2:]
    while words and words[0] not in programs - {"git"}:
        del words[0]
    return (" ".join(words),) if words and scope.has("runs") else ()


def _says_more(clause: str, *expected: str) -> bool:
    """Whether anything of substance is left beside the ban itself and these lists."""
    rest = Phrase(clause)
    for name in ("forbids", "touches", "for_now", "whatever", *expected):
        rest = rest.without(name)
    return len(terms(rest.text)) > (3 if rest.east_asian else 0)
