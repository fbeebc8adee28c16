"""Themes: TOML files that give each meaning a colour."""

from pathlib import Path

import msgspec
from textual.color import Color, ColorParseError
from textual.theme import BUILTIN_THEMES, Theme

import skribbl
from skribbl.config import Table, read_toml
from skribbl.errors import SkribblError
from skribbl.storage import config_dir

DEFAULT_THEME = "dark"

# Our variables, beside Textual's $background, $surface, $foreground, $accent and $warning.
# In one of Textual's own themes, each takes the value of the variable named here.
FALLBACK_COLORS = {
    "good": "success",
    "alarm": "error",
    "person": "secondary",
    "muted": "foreground-muted",
    "faint": "foreground-disabled",
    "selection": "block-cursor-blurred-background",
}


class Colors(Table, frozen=True):
    background: str
    surface: str
    selection: str
    foreground: str
    muted: str
    faint: str
    accent: str
    person: str
    good: str
    warning: str
    alarm: str


class ThemeFile(Table, frozen=True):
    colors: Colors
    dark: bool = True


def load_themes() -> tuple[dict[str, Theme], list[str]]:
    """The bundled themes and the user's, and what is wrong with each file that was left out."""
    package = Path(skribbl.__file__).parent
    bundled = package / "_themes" if (package / "_themes").is_dir() else package.parent / "themes"
    themes, faults = {}, []
    for path in (*sorted(bundled.glob("*.toml")), *sorted((config_dir() / "themes").glob("*.toml"))):
        try:
            themes[path.stem] = _read_theme(path)
        except SkribblError as error:
            faults.append(str(error))
    return themes, faults


def theme_names() -> list[str]:
    return [*load_themes()[0], *BUILTIN_THEMES]


def _read_theme(path: Path) -> Theme:
    try:
        file = msgspec.convert(read_toml(path), ThemeFile)
    except msgspec.ValidationError as error:
        raise SkribblError(f"{path}: {error}") from None
    colors = {name: _color(path, name, value) for name, value in msgspec.structs.asdict(file.colors).items()}
    ansi = colors["background"] == "ansi_default"
    if ansi:
        widgets = BUILTIN_THEMES["ansi-dark" if file.dark else "ansi-light"].variables
    else:
        widgets = {"block-cursor-background": colors["selection"], "block-cursor-foreground": colors["foreground"]}
    return Theme(
        name=path.stem,
        primary=colors["accent"],
        secondary=colors["person"],
        accent=colors["accent"],
        success=colors["good"],
        warning=colors["warning"],
        error=colors["alarm"],
        foreground=colors["foreground"],
        background=colors["background"],
        surface=colors["surface"],
        panel=colors["surface"],
        dark=file.dark,
        ansi=ansi,
        variables=widgets | colors | {"scrollbar": colors["faint"], "scrollbar-background": colors["background"]},
    )


def _color(path: Path, name: str, value: str) -> str:
    """The colour, spelt so that both the stylesheet and styled text accept it."""
    try:
        return Color.parse(value).hex
    except (ColorParseError, ValueError):
        raise SkribblError(f'{path}: colors.{name} is {value!r}; allowed: "#rrggbb", or a name such as "red"') from None
