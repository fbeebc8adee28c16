"""Made-up bulk for the demo's output, so that a step holds as much text as the tokens that it is said to add."""

from itertools import count

from skribbl.state.context import CHARS_PER_TOKEN

SOURCE = '''def {name}_step_{number}(order, rules):
    """Apply rule {number} to each line of the order."""
    return [rules[{number}].apply(line) for line in order.lines]


'''
HISTORY = "{number:07x} Tidy the sessions, part {number}\n shop/auth.py | 12 +++++++-----\n"
MATCHES = "docs/discounts.md:{number}:A discount is taken off before tax is added.\n"
LOG = "DEBUG    shop.pricing:pricing.py:58 priced line {number} of the basket\n"


def filler(template: str, tokens: int, name: str = "") -> str:
    """The template again and again, with its `number` counting up."""
    text, numbers = "", count(1)
    while len(text) < tokens * CHARS_PER_TOKEN:
        text += template.format(name=name, number=next(numbers))
    return text
