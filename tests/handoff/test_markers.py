import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.handoff.markers import END, find_block, merge, wrap

OLD, NEW = wrap("- old\n", "first").text, wrap("- new\n", "second").text
BEGIN = OLD.partition("\n")[0]
PIECES = ["\n", "\r\n", "\r", "```", "~~~", "    ", "mine", "\udce9", "\x1b[0m", "<!--", "-->", BEGIN, END, OLD]
texts = st.lists(st.sampled_from([*PIECES, *(piece + "\n" for piece in PIECES)]) | st.text(max_size=5)).map("".join)


def outside(text):
    block = find_block(text)
    return text[: block.start], text[block.end :]


def test_a_version_1_block_opens_for_ever():
    stored = "<!-- skribbl:begin v1 session=ab-12 sum=80692a605a943d76 -->\n## Goal\n- Ship it\n<!-- skribbl:end -->"
    block = find_block(stored)
    assert (block.session, block.body, block.intact) == ("ab-12", "## Goal\n- Ship it\n", True)


def test_a_later_version_is_found_but_not_trusted():
    block = find_block(OLD.replace(" v1 ", " v2 colour=red "))
    assert (block.session, block.intact) == ("first", False)


def test_an_edit_is_noticed_but_a_change_of_line_endings_is_none():
    assert not find_block(OLD.replace("- old", "- old!")).intact
    assert find_block(OLD.replace("\n", "\r\n")).intact


@pytest.mark.parametrize(
    "text",
    [
        f"{BEGIN}\nmine\n",
        f"mine\n{END}\n",
        f"{END}\nmine\n{BEGIN}\n",
        f"{BEGIN}\nmine\n{END} and more\n",
        f"{BEGIN[:-3]}\nmine\n{END}\n",
        f"```md\n{OLD}\n```\n",
        f"~~~~\n~~~\n{OLD}\n~~~~\n",
        f"{BEGIN}\nmine\n```\n{END}\n```\n",
        "".join(f"    {line}\n" for line in OLD.split("\n")),
        "```\nnever closed\n",
        "no final newline",
    ],
)
def test_damaged_and_quoted_markers_are_the_users_text(text):
    once = merge(text, OLD)
    assert once.startswith(text)
    assert merge(once, NEW) == once.removesuffix(OLD + "\n") + NEW + "\n"


def test_of_two_blocks_only_the_last_is_replaced():
    assert merge(f"{OLD}\nmine\n{OLD}", NEW) == f"{OLD}\nmine\n{NEW}"


def test_the_block_takes_the_files_line_endings():
    assert merge("mine\r\n", NEW) == f"mine\n\n{NEW}\n".replace("\n", "\r\n")


def test_the_markers_take_two_lines_and_at_most_160_characters():
    text = wrap("x\n", "--> <!--\n" * 50).text + "\n"
    assert (text.count("\n"), text.count("-->")) == (3, 2)
    assert len(text) - len("x\n") <= 160


@given(texts, texts, texts, texts)
def test_merging_keeps_all_that_is_outside_and_no_body_breaks_out(text, body, later_body, session):
    first, second = wrap(body, session), wrap(later_body, session)
    once = merge(text, first.text)
    twice = merge(once, second.text)
    assert outside(once) == outside(text) if find_block(text) else once.startswith(text)
    assert outside(twice) == outside(once)
    found = find_block(twice)
    assert (found.body, found.session, found.intact) == (second.body, second.session, True)
    assert second.text.count(END) == 1
