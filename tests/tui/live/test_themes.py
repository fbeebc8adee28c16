import pytest
from textual.color import Color

from skribbl.config import Config
from skribbl.storage import config_dir
from skribbl.tui.themes import Colors, load_themes
from tests.tui.live.driving import looping, pane, rows, shows, text

MINE = "[colors]\n" + "".join(f'{name} = "teal"\n' for name in Colors.__struct_fields__)


def install(name, content):
    (config_dir() / "themes").mkdir(parents=True, exist_ok=True)
    (config_dir() / "themes" / f"{name}.toml").write_text(content)


def luminance(color):
    parts = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in color.normalized]
    return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]


@pytest.mark.parametrize(("name", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_text_stands_out_from_the_background(name, least):
    colors = load_themes()[0][name].variables
    for meaning in ("foreground", "muted", "accent", "person", "good", "warning", "alarm"):
        dim, bright = sorted(luminance(Color.parse(colors[key])) + 0.05 for key in (meaning, "background"))
        assert bright / dim >= least, meaning


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("colors = [", "bad.toml: "),
        (MINE.replace('alarm = "teal"\n', ""), "missing required field `alarm`"),
        (MINE + 'alram = "red"\n', "unknown field `alram`"),
        (MINE.replace('good = "teal"', 'good = "grene"'), "colors.good is 'grene'; allowed"),
    ],
)
def test_a_bad_theme_is_named_and_the_others_load(content, cause):
    install("bad", content)
    install("mine", MINE)
    themes, [fault] = load_themes()
    assert set(themes) == {"dark", "light", "high-contrast", "terminal", "mine"}
    assert cause in fault


async def test_the_pane_starts_on_a_bad_theme_and_works_in_every_other():
    install("bad", "[/b]")
    install("mine", MINE)
    async with pane(looping(), Config(theme="bad"), size=(160, 50)) as pilot:
        await shows(pilot, "No theme is named 'bad'")
        assert pilot.app.theme == "dark"
        for name in ("mine", "terminal", "nord", "ansi-light"):
            pilot.app.theme = name
            await pilot.pause()
            assert "▲ HAND OFF" in text(pilot)


async def test_no_color_leaves_only_greys(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with pane(looping()) as pilot:
        styles = [segment.style for row in rows(pilot.app) for segment in row]
        colors = {color.triplet for style in styles for color in (style.color, style.bgcolor) if color}
        assert all(len(set(triplet)) == 1 for triplet in colors - {None})
        assert "▲ HAND OFF" in text(pilot)
