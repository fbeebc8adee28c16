import re
from pathlib import Path

import msgspec
import pytest

from skribbl.config import Config, config_path
from skribbl.errors import SkribblError
from skribbl.session.settings import load_config

MANUAL = Path(__file__).parent.parent / "docs/configuration.md"


def load(content):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config()


def test_no_file_and_an_empty_one_give_the_defaults():
    assert load_config() == load("") == Config()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_as_windows_saves_it(encoding):
    assert load("theme = '夜'\r\n\r\n[context]\r\nwarn_at = 90_000\r\n".encode(encoding)).theme == "夜"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("them = 'dark'", "unknown key them; allowed: theme, context"),
        ("[context]\nwarn = 1", "unknown key context.warn; allowed: warn_at"),
        ("context.warn_at = '200k'", "context.warn_at is '200k'; allowed: a whole number from 1000"),
        ("context.warn_at = 0.8", "context.warn_at is 0.8; allowed: a whole number"),
        ("context.limit = 99999999999999999999999", "context.limit is 99999999999999999999999; allowed: a whole"),
        ("handoff.max_lines = true", "handoff.max_lines is True; allowed: a whole number from 12"),
        ("handoff.automatic = 'yes'", "allowed: true, false"),
        ("guard.breaker = 'on'", "guard.breaker is 'on'; allowed: \"off\""),
        ("guard.breaker = []", "guard.breaker is []; allowed"),
        ("guard = 1", "guard is 1; allowed: a table"),
        ("theme = 2026-01-01", "allowed: text in quotes"),
        ("notify.command = 'say hi'", "notify.command is 'say hi'; allowed: a list"),
        ("signals.loops.enabled = false", "unknown key signals.loops; allowed: repeat"),
        ("signals.repeat = false", "signals.repeat is False; allowed: a table"),
        ("roots.claude = ['~/x']", "unknown key roots.claude; allowed: claude-code"),
        ("prices.mine = { input = 1 }", "prices.mine.output is missing"),
        ("prices.mine = { input = nan, output = 1 }", "prices.mine.input is nan; allowed: a number from 0"),
        ("[prices.gpt-5.1]\ninput = 1\noutput = 2", 'put a name with a dot in quotes: "gpt-5.1"'),
        ("\ntheme = dark", "line 2"),
        (b"\n# caf\xe9", "line 2 is not UTF-8"),
        pytest.param("theme = " + "[" * 5000, "recursion", id="deep"),
    ],
)
def test_a_fault_names_the_file_the_key_and_what_is_allowed(content, message):
    with pytest.raises(SkribblError, match=f"^{re.escape(str(config_path()))}: .*{re.escape(message)}"):
        load(content)


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("nowhere")])
def test_a_config_that_cannot_be_read_is_not_passed_over(make):
    config_path().parent.mkdir(parents=True)
    make(config_path())
    with pytest.raises(SkribblError, match=r"config\.toml: "):
        load_config()


def keys_of(kind):
    for field in getattr(getattr(kind, "value_type", kind), "fields", ()):
        yield field.name
        yield from keys_of(field.type)


def test_the_manual_has_every_key_and_its_examples_load():
    manual = MANUAL.read_text("utf-8")
    assert [key for key in keys_of(msgspec.inspect.type_info(Config)) if not re.search(rf"`\[?{key}\b", manual)] == []
    assert load("".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL))) != Config()
