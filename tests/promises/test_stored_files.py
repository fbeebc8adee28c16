"""What users stored with release cc9db0c opens whole."""

import json
import re
import shutil
import time

import pytest

from tests.promises.conftest import RELEASE
from tests.story import Story

BLOCK = re.compile(r"<!-- skribbl:begin .*?<!-- skribbl:end -->", re.DOTALL)
PLAIN, EDITED = ((RELEASE / "notes" / name).read_text("utf-8") for name in ("plain.md", "edited.md"))


@pytest.fixture
def without_state(shop, home):
    shutil.rmtree(home / ".local/state/skribbl")


def configure(home, text):
    folder = home / ".config/skribbl"
    (folder / "themes").mkdir(parents=True)
    shutil.copy(RELEASE / "theme.toml", folder / "themes/mine.toml")
    (folder / "config.toml").write_text(text)


@pytest.mark.usefixtures("without_state")
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_an_unedited_note_is_replaced_and_the_text_around_it_stays(skribbl, shop, encoding, newline):
    old = PLAIN.replace("\n", newline)
    (shop / "NOTES.md").write_bytes(old.encode(encoding))
    skribbl("handoff 1111 --goal 'Round once'")
    new = (shop / "NOTES.md").read_bytes().decode(encoding)
    assert BLOCK.split(new) == BLOCK.split(old)
    assert "Round once" in BLOCK.search(new)[0]
    skribbl("handoff --restore", code=1)  # its checksum still holds, so it was not put aside as edited


@pytest.mark.usefixtures("without_state")
def test_an_edited_note_is_put_aside_and_can_be_restored(skribbl, shop):
    (shop / "NOTES.md").write_text(EDITED, "utf-8")
    skribbl("handoff 1111 --goal 'Round once'")
    assert "Round once" in (shop / "NOTES.md").read_text("utf-8")
    skribbl("handoff --restore")
    assert (shop / "NOTES.md").read_text("utf-8") == EDITED


@pytest.mark.usefixtures("without_state")
def test_an_edited_note_is_carried_into_the_next_handoff(skribbl, shop):
    (shop / "NOTES.md").write_text(EDITED, "utf-8")
    Story(shop, "33333333-cccc", time.time()).user("Read NOTES.md and carry on.").read("NOTES.md").edit().save()
    note = skribbl("handoff 3333 --stdout").stdout
    for carried in ("Fix the discount in the cart", "Never edit the generated client", "Use Decimal", "step_4"):
        assert carried in note


def test_the_journal_gives_a_session_the_note_that_it_began_with(skribbl):
    """NOTES.md now holds this session's own note, so only the journal knows the earlier one."""
    assert "Never edit the generated client" in skribbl("handoff 2222 --stdout").stdout


def test_a_kept_version_is_restored(skribbl, shop):
    skribbl("handoff --restore")
    assert (shop / "NOTES.md").read_text("utf-8") == PLAIN


def test_dismissed_findings_stay_dismissed(skribbl):
    findings = json.loads(skribbl("report 1111 --json").stdout)["findings"]
    assert {finding["signal"] for finding in findings if finding["dismissed"]} == {"error-loop", "false-claim"}


def test_a_config_with_every_key_is_obeyed(skribbl, home):
    configure(home, (RELEASE / "config.toml").read_text())
    (home / ".claude").rename(home / ".claude-work")
    report = json.loads(skribbl("report 1111 --json").stdout)
    assert (report["context"]["warn_at"], report["context"]["limit"]) == (90_000, 120_000)
    assert report["cost_usd"] == pytest.approx(sum(report["usage"].values()) / 1e6)
    assert {"error-loop", "false-claim"}.isdisjoint(finding["signal"] for finding in report["findings"])
    assert len([line for line in skribbl("handoff 1111 --stdout").stdout.splitlines() if line]) <= 12


@pytest.mark.parametrize(
    "setting",
    [
        *(f"guard.breaker = '{choice}'" for choice in ("off", "warn", "stop")),
        *(f"guard.claim_check = '{choice}'" for choice in ("off", "tell", "send-back")),
        *(f"notify.method = '{choice}'" for choice in ("off", "bell", "terminal", "desktop")),
    ],
)
def test_every_choice_in_the_config_is_accepted(skribbl, home, setting):
    configure(home, setting)
    skribbl("report 1111")


@pytest.mark.parametrize("theme", ["mine", "dark", "light", "high-contrast", "terminal", "nord", "missing"])
def test_a_theme_is_found(skribbl, home, theme):
    configure(home, f"theme = '{theme}'")
    faults = [line for line in skribbl("doctor 1111").stdout.splitlines() if line.startswith("!")]
    assert bool(faults) == (theme == "missing")
