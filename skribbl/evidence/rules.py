"""Standing rules and decisions in what a person typed, and what each forbids where that can be checked."""

import re
from fnmatch import fnmatchcase

from msgspec import Struct

from skribbl.evidence.commands import Command
from skribbl.evidence.hunks import is_comment
from skribbl.evidence.messages import LONG_BRIEF, Message
from skribbl.evidence.prose import is_document, is_question, overlap, sentences, split_pasted, terms, unwrap
from skribbl.evidence.vocabulary import Phrase, word_set
from skribbl.text import clip

MAX_RULE = 260
MAX_DOCUMENT = 40_000
RULES_PER_PROMPT = 15
# What a rule weighs: an order; a choice; a word to steer the task at hand; a wish inside a request.
FIRM, DECIDED, STEERED, WISHED = 4, 3, 2, 1

_PATH = re.compile(r"(?<![\w/.*-])@?((?:[\w.*~-]*/)+[\w.*-]*|[\w*-]*\.[A-Za-z*][\w.*-]*)", re.ASCII)
_FOLDER = re.compile(r"\b([\w.-]+)`? (?:folder|directory|dir)\b", re.ASCII)
_CODE = re.compile(r"`([^`]{1,60})`")
_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]+", re.ASCII)
_CLAUSE_END = re.compile(r"[,;:(，、] ?| [-–—] | (?:but|because|unless|except|instead|and (?:use|just|run)|just|use) ")
# The second group shows that the name goes on, and so is a description that no search would find.
_SPURNED = re.compile(
    r"(?:(?:don'?t|do not|never) use|stop using|no more|instead of(?: using)?|use \S+,? not) "
    r"(?:the |any )?`?([a-z_][\w.]{2,40})`?"
    r"(?: (?:anymore|again|here|at all|in (?:this|the) (?:project|repo|tests?)))?( (?!and |but |use )[\w`-])?"
)
_GUARDED_BRANCH = re.compile(
    r"(?<!force.)(?:commit|push)(?:ting|ing)? (?:directly |straight )?(?:to|on) (?:the )?`?(main|master)\b"
)
_GIT_ACTS = ("commit", "push", "merge", "rebase")


class Rule(Struct, frozen=True):
    text: str  # verbatim
    weight: int
    paths: tuple[str, ...] = ()  # not to be written
    commands: tuple[str, ...] = ()  # not to be run: words that must all occur in one step
    avoids: str = ""  # a name that new code is not to use
    ask_first: bool = False  # the commands are allowed once the person has agreed
    branch: str = ""  # the only one on which they are forbidden
    temporary: bool = False  # "not yet"

    @property
    def enforceable(self) -> bool:
        return bool(self.paths or self.commands or self.avoids)

    def forbids_path(self, path: str) -> bool:
        return any(fnmatchcase(f"/{path}", glob) for name in self.paths for glob in (f"*/{name}", f"*/{name}/*"))

    def forbids_code(self, removed: list[str], added: list[str]) -> bool:
        """Whether an edit brings in the name that was ruled out."""
        if not self.avoids:
            return False
        stem = re.escape(self.avoids.removesuffix("ing").removesuffix("s"))
        use = re.compile(rf"\b{stem}\w{{0,3}}[.(]|(?:import|from|require\W)\W{{1,2}}{stem}\b", re.IGNORECASE)
        before, after = (any(use.search(line) for line in lines if not is_comment(line)) for lines in (removed, added))
        return after and not before

    def forbids_command(self, command: Command, branch: str) -> bool:
        if self.branch:  # a push may name its branch, and a command may change branch first
            named = [
                word for step in command.steps if "push" in step.argv for word in step.argv[2:] if word[:1] != "-"
            ][1:]
            if self.branch not in (named or [branch]) or {"checkout", "switch"}.intersection(command.git):
                return False
        return any(_runs(banned.split(), step.argv) for banned in self.commands for step in command.steps)


def _runs(words: list[str], argv: tuple[str, ...]) -> bool:
    if not argv or "--dry-run" in argv or "--help" in argv:
        return False
    named = words[0].startswith("-") or words[0] == argv[0]
    return named and all(word in (argv if word.startswith("-") else argv[:4]) for word in words)


def find_rules(text: str, message: Message, *, interjected: bool = False) -> list[Rule]:
    """The rules in a prompt. What is `interjected`, mid-turn or in answer to the agent, is mostly meant to steer."""
    if message.intent in ("assent", "chore"):
        return []
    if is_document(text):
        return _heaviest(find_document_rules(text, most=FIRM if message.intent == "task" else WISHED))
    written, _ = split_pasted(unwrap(text[:MAX_DOCUMENT]))
    quoting = sum(map(len, written)) > LONG_BRIEF / 2 and not Phrase(" ".join(written)).has("requests")
    steers = message.told_before or (interjected and message.intent != "report")
    weighed = [(sentence, _weight(sentence, quoting=quoting, steers=steers)) for sentence in sentences(written)]
    return _heaviest([_rule(sentence, weight) for sentence, weight in weighed if weight])


def find_document_rules(text: str, *, most: int = FIRM) -> list[Rule]:
    """The rules in a plan or an instruction file: its orders, and all under a heading such as "Decisions"."""
    rules, listing = [], False
    for line in unwrap("".join(text[:MAX_DOCUMENT].split("```")[::2])).split("\n"):
        if line.startswith("#"):
            listing = Phrase(line).has("rule_headings")
        elif (
            listing
            and len(entry := line.replace("**", "").strip("-*| ").replace(" | ", ": ")) > 12
            and "---" not in line
        ):
            rules.append(_rule(entry, min(max(_weight(entry, quoting=True), DECIDED), most)))
        elif not line.startswith(("|", "    ")):
            orders = [sentence for sentence in sentences([line.strip()]) if _weight(sentence, quoting=True) == FIRM]
            # In a plan, "make sure that" is a step. Only a ban outlives it.
            rules += [
                _rule(order, most if most == FIRM or Phrase(order).has("forbids") else WISHED) for order in orders
            ]
    return rules if most == FIRM else _heaviest(rules)


def decision(question: str, answer: str) -> Rule:
    return Rule(clip(f"{clip(question, 140)} → {answer}" if question else answer, MAX_RULE + 100), DECIDED)


def _heaviest(rules: list[Rule]) -> list[Rule]:
    kept = sorted(rules, key=lambda rule: -rule.weight)[:RULES_PER_PROMPT]
    return [rule for rule in rules if rule in kept]


def _weight(sentence: str, *, quoting: bool, steers: bool = False) -> int:
    """In a long text that asks for nothing, such as a pasted review, only plain orders count."""
    phrase = Phrase(sentence).without("describes")
    if len(sentence) < (4 if phrase.east_asian else 8) or sentence.endswith(":"):
        return 0
    wonders = is_question(sentence) and not phrase.has("requests")
    if phrase.has("ask_first") or phrase.has("obliges") or _orders(phrase, "forbids") or _orders(phrase, "requires"):
        return WISHED if wonders else FIRM
    if quoting or len(terms(sentence)) < 2 - phrase.has("decides"):
        return 0
    if phrase.has("decides") or phrase.has("forbids") or phrase.has("requires"):
        return DECIDED if not wonders else STEERED if steers else WISHED
    if (
        steers
        and len(terms(sentence)) > 2
        and not _is_errand(phrase)
        and not (wonders and (not phrase.starts("proposes") or len(sentence) > 150))
    ):
        return STEERED
    return WISHED if phrase.has("wishes") and not (wonders and phrase.starts("asks")) else 0


def _is_errand(phrase: Phrase) -> bool:
    return phrase.starts("errands") or phrase.text.partition(" ")[0] in word_set("programs")


def _orders(phrase: Phrase, name: str) -> bool:
    """Whether a word such as "never" opens its clause, as it does in an order and not in a description."""
    found = phrase.find(name)
    if not found or phrase.east_asian:
        return found is not None
    before = Phrase(re.split("[,;:(–—]| - ", phrase.text[: found.start()])[-1])
    return not re.search(r"\w", before.without("lead_ins").without("filler").text) or (
        len(phrase.text) < 160 and before.text.endswith((" and ", " but "))
    )


def _rule(sentence: str, weight: int) -> Rule:
    phrase = Phrase(sentence).without("describes")
    text, asks = clip(sentence, MAX_RULE), phrase.has("ask_first")
    ban = Phrase(sentence).find("forbids") if phrase.has("forbids") else None
    if (spurned := _SPURNED.search(phrase.text)) and not phrase.has("narrows") and spurned[1] not in word_set("common"):
        name = spurned[1].rstrip(".")
        if name in word_set("programs") and not spurned[2]:
            return Rule(text, weight, commands=(name,))
        if not spurned[2]:
            return Rule(text, weight, avoids=name)
    if weight == FIRM and ban and (guarded := _GUARDED_BRANCH.search(phrase.text, ban.start())):
        return Rule(
            text, weight, commands=tuple(f"git {act}" for act in _GIT_ACTS[:2] if phrase.has(act)), branch=guarded[1]
        )
    if weight < FIRM or not (ban or asks) or (phrase.has("narrows") and not asks):
        return Rule(text, weight)
    # In English the object follows the ban. Where the verb comes last, the whole sentence must do.
    clause = sentence if asks or not ban or phrase.east_asian or "leave" in ban[0] else sentence[ban.start() :]
    clause = clause if asks else _CLAUSE_END.split(clause.replace(" use ", " use\t", 1), maxsplit=1)[0]
    scope = Phrase(clause)
    paths = _paths(clause) if scope.has("touches") else ()
    return Rule(
        text, weight, paths, () if paths else _commands(clause, scope), ask_first=asks, temporary=phrase.has("for_now")
    )


def _paths(clause: str) -> tuple[str, ...]:
    names = [
        name.rstrip(".").removeprefix("./").strip("/") for name in (*_PATH.findall(clause), *_FOLDER.findall(clause))
    ]
    return tuple(dict.fromkeys(name for name in names if len(name) > 2 and name.lower() not in word_set("common")))


def _commands(clause: str, scope: Phrase) -> tuple[str, ...]:
    if flags := _FLAG.findall(clause):
        return tuple(flags)
    programs = word_set("programs")
    if quoted := [code for code in _CODE.findall(clause) if code.partition(" ")[0] in programs]:
        return tuple(quoted)
    if scope.has("force_push"):
        return ("git push --force", "git push -f", "git push --force-with-lease")
    if acts := [f"git {act}" for act in _GIT_ACTS if scope.has(act)]:
        # "Don't commit the secrets" is about what is committed, not about committing.
        rest = scope.without("forbids").without("for_now").without("git_objects")
        for act in _GIT_ACTS:
            rest = rest.without(act)
        return tuple(acts) if scope.has("ask_first") or len(terms(rest.text)) <= (3 if scope.east_asian else 0) else ()
    words = re.findall(r"[a-z][a-z0-9-]*", scope.text)
    named = [index for index, word in enumerate(words) if word in programs and word != "git"]
    return tuple(
        " ".join(words[index : index + 2]) for index in named[:1] if len(words) - index <= 2 and scope.has("runs")
    )


def lifts(message: Message, proposal: str, rule: Rule) -> bool:
    """Whether a later prompt allows what the rule forbade. `proposal` is what the agent had just offered."""
    if not rule.enforceable or rule.ask_first:
        return False
    if rule.temporary and message.intent in ("assent", "chore"):
        return True
    text = f"{message.text} {proposal if message.intent == 'assent' else ''}"
    phrase = Phrase(text)
    if message.told_before or Phrase(message.text).has("forbids"):
        return False
    names = [name.rpartition("/")[2].lower() for name in (*rule.paths, rule.avoids) if name]
    named = any(name in phrase.text for name in names) or any(
        phrase.has(act) if (act := banned.removeprefix("git ")) in _GIT_ACTS else banned.split()[-1] in phrase.text
        for banned in rule.commands
    )
    asked = message.intent in ("assent", "chore") or not rule.paths or phrase.has("touches")
    return (named and (message.permits or asked)) or (message.permits and overlap(terms(text), terms(rule.text)) > 0.5)
