"""Standing rules and decisions, in what a person typed and in plans and instruction files."""

import re

from msgspec import Struct

from skribbl.parse.prose.prompts import LONG_BRIEF, ParsedPrompt
from skribbl.parse.prose.sentences import is_document, is_question, sentences, split_pasted, terms, unwrap, without_code
from skribbl.parse.prose.vocabulary import Phrase, word_set
from skribbl.text import clip

MAX_RULE = 260
MAX_DOCUMENT = 40_000
RULES_PER_PROMPT = 15
SHORT_SENTENCE = 160
# What a rule weighs: an order; a choice; a word to steer the task at hand; a wish inside a request.
FIRM, DECIDED, STEERED, WISHED = 4, 3, 2, 1


class Rule(Struct, frozen=True):
    text: str  # verbatim
    weight: int


def find_rules(text: str, message: ParsedPrompt, *, interjected: bool = False) -> list[Rule]:
    """The rules in a prompt. What is `interjected`, mid-turn or in answer to the agent, is mostly meant to steer."""
    if message.intent in ("assent", "chore"):
        return []
    if is_document(text):
        return _heaviest(find_document_rules(text, most=FIRM if message.intent == "task" else WISHED))
    written, _ = split_pasted(unwrap(text[:MAX_DOCUMENT]))
    # In a long text that asks for nothing, such as a pasted review, only plain orders count.
    if sum(map(len, written)) > LONG_BRIEF / 2 and not Phrase(" ".join(written)).has("requests"):
        return _heaviest([_rule(sentence, FIRM) for sentence in sentences(written) if _is_order(sentence)])
    steers = message.told_before or (interjected and message.intent != "report")
    weighed = [(sentence, _weight(sentence, steers=steers)) for sentence in sentences(written)]
    return _heaviest([_rule(sentence, weight) for sentence, weight in weighed if weight])


def find_document_rules(text: str, *, most: int = FIRM) -> list[Rule]:
    """The rules in a plan or an instruction file: its orders, and all under a heading such as "Decisions"."""
    rules, listing = [], False
    for line in unwrap(without_code(text[:MAX_DOCUMENT])).split("\n"):
        entry = line.replace("**", "").strip("-*| ").replace(" | ", ": ")
        if line.startswith("#"):
            listing = Phrase(line).has("rule_headings")
        elif listing and len(entry) > 12 and "---" not in line:
            rules.append(_rule(entry, min(FIRM if _is_order(entry) else DECIDED, most)))
        elif not line.startswith(("|", "    ")):
            for order in filter(_is_order, sentences([line.strip()])):
                # In a plan, "make sure that" is a step. Only a ban outlives it.
                rules.append(_rule(order, most if most == FIRM or Phrase(order).has("forbids") else WISHED))
    return rules if most == FIRM else _heaviest(rules)


def decision(question: str, answer: str) -> Rule:
    return Rule(clip(f"{clip(question, 140)} → {answer}" if question else answer, MAX_RULE + 100), DECIDED)


def _rule(sentence: str, weight: int) -> Rule:
    return Rule(clip(sentence, MAX_RULE), weight)


def _heaviest(rules: list[Rule]) -> list[Rule]:
    kept = set(sorted(rules, key=lambda rule: -rule.weight)[:RULES_PER_PROMPT])
    return [rule for rule in dict.fromkeys(rules) if rule in kept]


def _weight(sentence: str, *, steers: bool) -> int:
    if _is_order(sentence):
        return FIRM
    phrase, substance = Phrase(sentence).without("describes"), len(terms(sentence))
    wonders = is_question(sentence) and not phrase.has("requests")
    if sentence.endswith(":") or substance < (1 if phrase.has("decides") else 2):
        return 0
    if any(map(phrase.has, ("decides", "forbids", "requires"))):
        return DECIDED if not wonders else STEERED if steers else WISHED
    errand = phrase.starts("errands") or phrase.text.partition(" ")[0] in word_set("programs")
    proposes = phrase.starts("proposes") and len(sentence) < SHORT_SENTENCE
    if steers and substance > 2 and not errand and (proposes or not wonders):
        return STEERED
    return WISHED if phrase.has("wishes") and not (wonders and phrase.starts("asks")) else 0


def _is_order(sentence: str) -> bool:
    phrase = Phrase(sentence).without("describes")
    if len(sentence) < (4 if phrase.east_asian else 8) or sentence.endswith(":"):
        return False
    binds = phrase.has("ask_first") or phrase.has("obliges") or _opens(phrase, "forbids") or _opens(phrase, "requires")
    return binds and (not is_question(sentence) or phrase.has("requests"))


def _opens(phrase: Phrase, name: str) -> bool:
    """Whether a word such as "never" opens its clause, as it does in an order and not in a description."""
    found = phrase.find(name)
    if not found or phrase.east_asian:
        return found is not None
    before = Phrase(re.split("[,;:(–—]| - ", phrase.text[: found.start()])[-1])
    joined = len(phrase.text) < SHORT_SENTENCE and before.text.endswith((" and ", " but "))
    return joined or not re.search(r"\w", before.without("lead_ins").without("filler").text)
