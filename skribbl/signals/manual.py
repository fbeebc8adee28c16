"""The signals' documentation, for `skribbl explain` and docs/signals.md alike."""

from inspect import cleandoc

from skribbl.signals.base import Signal
from skribbl.signals.registry import SIGNALS

INTRODUCTION = """\
# Signals

<!-- Made from the signals' docstrings: skribbl explain --markdown > docs/signals.md -->

A finding is one episode of one signal. It says what happened, opens the lines that show it, and gives its cost so far:
new tokens (cache reads left out), dollars and working time from its first evidence to its last. It is decided from
earlier lines only, rises from warning to alarm if the episode goes on, and clears on progress. Notes never change the
verdict. Each subagent is judged by itself.

Dismiss a finding in the pane, or set a signal's `threshold` or `enabled` in the [config](configuration.md).
[Figures](figures.md) has the measured precision and recall.

skribbl reads complaints, rules and claims in English, Chinese, Japanese, Korean, Spanish and German, from the word
lists in `skribbl/parse/prose/words/`. The English list is the fullest. Errors, pasted output and repeated prompts
need no language.
"""


def signal_text(signal: type[Signal]) -> str:
    return f"{cleandoc(signal.__doc__ or '')}\n\n## What to do\n{signal.advice}"


def signal_summary(signal: type[Signal]) -> str:
    return signal_text(signal).partition("\n")[0]


def manual_page() -> str:
    pages = (f"## {signal.name}\n\n" + signal_text(signal).replace("\n## ", "\n### ") for signal in SIGNALS)
    return "\n".join([INTRODUCTION, *(f"{page}\n" for page in pages)])
