"""The signals' documentation: all of it for `skribbl explain`, and the usual case of each for docs/signals.md."""

from inspect import cleandoc

from skribbl.signals.base import Signal
from skribbl.signals.registry import SIGNALS

INTRODUCTION = """\
# Signals

<!-- Generated: skribbl explain --markdown > docs/signals.md -->

A signal watches for one kind of rot, and raises one finding for each episode:

```
▲ Same error after 5 attempts: test_discount: assert 190 == 180
    line 3: pytest -q failed
    line 7: pytest -q failed, after changing cart.py
    …
    Took 2m, 9.6k tokens, $0.11.
```

A warning (`●`) becomes an alarm (`▲`) if the episode goes on, and clears on progress. A note (`○`) never changes the
verdict. Each subagent is judged separately. You can dismiss a finding in the pane.

Each signal's usual case is below. `skribbl explain error-loop` gives the whole rule, why it matters, and when it is
wrong. You can [tune or disable](configuration.md#signals) a signal, and see its [measured accuracy](figures.md).

Complaints, rules and claims are read best in English, and also in Chinese, Japanese, Korean, Spanish and German.
Errors, pasted output and repeated prompts are compared in any language.
"""


def signal_text(signal: type[Signal]) -> str:
    return f"{cleandoc(signal.__doc__ or '')}\n\n## What to do\n{signal.advice}"


def signal_summary(signal: type[Signal]) -> str:
    return signal_text(signal).partition("\n")[0]


def manual_page() -> str:
    return "\n".join([INTRODUCTION, *map(_page_section, SIGNALS)])


def _page_section(signal: type[Signal]) -> str:
    usual_case = signal_text(signal).partition("## What it is\n")[2].partition("\n\n")[0].replace("\n", " ")
    points = f"- **Usually:** {usual_case}\n- **Advice:** {signal.advice}"
    return f"## {signal.name}\n\n{signal_summary(signal)}\n\n{points}\n"
