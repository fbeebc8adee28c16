"""What people and agents say: prompts, rules and claims."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.parse.paths import Place, is_prose, is_scratch, is_test
from skribbl.parse.prose import vocabulary
from skribbl.parse.prose.bans import find_bans
from skribbl.parse.prose.claims import find_claims
from skribbl.parse.prose.prompts import parse_prompt
from skribbl.parse.prose.replies import ParsedReply
from skribbl.parse.prose.rules import find_rules
from skribbl.parse.prose.sentences import split_pasted

PROSE = "The bakery opens at six, and the first loaves are out of the oven by seven. " * 3 + "We hope to see you there."


def rules(text):
    return [(rule.text, rule.kind) for rule in find_rules(text, parse_prompt(text))]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Add a retry to the payment client", "task"),
        ("could you tidy the imports?", "task"),
        ("Where is the tax rate set?", "question"),
        ("yes please, go ahead", "assent"),
        ("option 2", "assent"),
        ("继续", "assent"),
        ("commit and push", "chore"),
        ("thanks, that works", "remark"),
        ("the export button doesn't do anything", "report"),
        ("Der Export funktioniert nicht", "report"),
        ("$ npm start\nError: listen EADDRINUSE: address already in use :::3000", "report"),
        ("Add a warning if the upload fails", "task"),
    ],
)
def test_intent(text, intent):
    assert parse_prompt(text).intent == intent


def test_a_decorated_shell_prompt_is_not_the_persons_words():
    assert not parse_prompt(f"~/shop cart {'·' * 40} 17:05:41\n$ ./import.sh\nValueError: bad date").own_words


def test_a_paste_is_kept_apart_from_the_words_around_it():
    text = "the import dies here\n\n$ ./import.sh orders.csv\nreading\nValueError: bad date\n\nany idea why?"
    assert split_pasted(text) == (
        ["the import dies here", "any idea why?"],
        ["$ ./import.sh orders.csv", "reading", "ValueError: bad date"],
    )
    message = parse_prompt(text)
    assert (message.command, message.failures[0].detail) == ("./import.sh orders.csv", "ValueError: bad date")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Never push to main.", "order"),
        ("Also, please don't add new dependencies.", "order"),
        ("From now on run the linter first.", "order"),
        ("The ids must stay stable.", "order"),
        ("You must answer in French.", "order"),
        ("Don't drop the production database.", "order"),
        ("Don't hardcode secrets.", "order"),
        ('Remember this: "Never push to main."', "order"),
        ("Don't show the total on the receipt.", "requirement"),
        ("short, don't get technical", "requirement"),
        ("The logo must be blue.", "requirement"),
        ("姓名必须加粗", "requirement"),
        ("合計は表示しないでください", "requirement"),
        ("합계는 표시하지 마세요", "requirement"),
        ("Let's use SQLite instead of Postgres.", "choice"),
        ("必须使用 pnpm", "order"),
        ("テストは変更しないでください", "order"),
        ("必ず日本語で答えてください", "order"),
        ("테스트는 수정하지 마세요", "order"),
        ("항상 한국어로 답해줘", "order"),
        ("Nunca toques la base de datos.", "order"),
        ("Niemals die Tests ändern.", "order"),
    ],
)
def test_rules_are_kept_verbatim(text, kind):
    assert rules(text) == [(text, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "I don't know what it does.",
        "It never returns.",
        "Don't worry about it.",
        "```\nnever use eval here\n```",
        "It beeps now, never did that before",
        'The box reads "You must sign in first".',
        "Refresh the list after each upload.",
        "In the meantime, draft the changelog.",
    ],
)
def test_what_is_no_rule(text):
    assert rules(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "正常に起動しました",
        "ボタンが見えないです",
        "後で追加することができます",
        "항상 같은 화면이 나와요",
        "페이지 마지막에 버튼을 추가해",
        "我不得不重启电脑",
        "Immer wenn ich speichere, erscheint ein Dialog.",
        "Don't forget to switch to a new branch.",
        "Make small commits.",
        "We shouldn't show the tax twice.",
    ],
)
def test_words_that_only_look_like_a_standing_order(text):
    assert all(kind == "choice" for _, kind in rules(text))


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("the manual says: The pump is quiet. Never run it dry.", []),
        (f'use this for the banner "{PROSE} Always warm." and centre it', []),
        (f"new bot prompt\n{PROSE} Never swear. Always offer help.", []),
        (f"{PROSE} Always use pnpm.", ["Always use pnpm."]),
        (f"{PROSE}\nA few more points:\n- Never use floats", ["Never use floats"]),
        ("For the totals: Round once. Never use floats.", ["Never use floats."]),
        ("the manual says: The pump is quiet. Never run it dry. Never push to main.", ["Never push to main."]),
        ("The export is broken. Don't push to main.", ["Don't push to main."]),
        ("Rules:\n- Never use floats", ["Never use floats"]),
        ("Task: add the totals. Never use floats.", ["Never use floats."]),
        ("Never use floats: They round badly.", ["Never use floats: They round badly."]),
    ],
)
def test_orders_in_pasted_prose_are_not_the_persons(text, orders):
    assert [said for said, kind in rules(text) if kind == "order"] == orders


def test_a_way_of_working_is_told_from_the_request_before_it():
    assert rules("Port the parser, lint after each step") == [("lint after each step", "habit")]
    assert rules("Port it. For billing, write tests first.") == [("For billing, write tests first.", "habit")]


def test_a_request_in_tags_is_the_persons_words():
    message = parse_prompt("<task>Review the export and list its faults.</task>")
    assert (message.text, message.own_words) == ("Review the export and list its faults.", True)


def test_a_brief_full_of_commands_keeps_its_listed_orders():
    brief = "Take over the export\n\n$ make export\nLimits:\n- Do not edit the schema.\n- The file is large."
    assert rules(brief) == [("Do not edit the schema.", "requirement")]


def test_many_choices_do_not_crowd_out_an_order():
    choices = "\n".join(f"Use colour {number} for row {number}." for number in range(10))
    assert ("Never push to main.", "order") in rules(f"{choices}\nNever push to main.")


def test_a_rule_that_was_wrapped_to_a_width_is_whole():
    text = "- Do not change anything that the mobile clients depend on, above all\n  the order of the fields."
    assert [rule.text for rule in find_rules(text, parse_prompt(text))] == [text[2:].replace("\n  ", " ")]


def test_a_reply_has_claims_a_belief_and_a_proposal():
    text = "The problem was a stale cache key.\n\n- ✅ **All 48 tests pass**\n- Lint is clean\n\nShall I open a PR?"
    assert [(claim.kind, claim.count) for claim in find_claims(text)] == [("test", 48), ("lint", None)]
    assert ParsedReply(text).belief.startswith("The problem was a stale cache key.")
    assert ParsedReply(text).proposal.endswith("Shall I open a PR?")


@pytest.mark.parametrize("language", vocabulary.SPACED + vocabulary.UNSPACED)
def test_every_list_has_an_english_namesake_and_matches_no_empty_text(language):
    lists = vocabulary._lists(language)
    assert lists.keys() <= vocabulary._lists("en").keys()
    assert not [name for name in lists if vocabulary.Phrase("一").has(name)]


@pytest.mark.parametrize(
    ("project", "path", "expected"),
    [
        ("/home/dev/shop", "/home/dev/shop/src/../cart.py", "cart.py"),
        ("/home/dev/shop", "/home/dev/shop-old/cart.py", "/home/dev/shop-old/cart.py"),
        ("C:\\Users\\dev\\商店", "C:\\Users\\dev\\商店\\src\\my cart.py", "src/my cart.py"),
        ("", "./cart.py", "cart.py"),
    ],
)
def test_paths_start_at_the_project(project, path, expected):
    assert Place().moved_to(project).relative(path) == expected


def test_kinds_of_file():
    assert [is_prose(path) for path in ("docs/a.md", "CMakeLists.txt")] == [True, False]
    assert [is_test(path) for path in ("src/cart_test.go", "src/contest.go")] == [True, False]
    assert [is_scratch(path) for path in ("/tmp/a.py", "tmp/a.py")] == [True, False]


FRAGMENTS = [
    "don't ",
    "touch ",
    "use ",
    "still ",
    "`",
    "```\n",
    "\n",
    "\n\n",
    "## ",
    "a.py ",
    "tests pass",
    "$ ",
    "1. ",
    "?",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=30).map("".join))
def test_any_text_is_read_and_what_is_kept_stays_short(text):
    message = parse_prompt(text)
    assert len(message.text) <= 1000
    assert all("\n" not in rule.text for rule in find_rules(text, message))
    find_bans(text)
    claims = find_claims(text)
    assert len({claim.kind for claim in claims}) == len(claims)
