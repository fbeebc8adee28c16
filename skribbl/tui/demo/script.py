"""The demo's made-up session: an hour that went well, then a bug that the agent cannot fix and says it has."""

from itertools import count
from pathlib import PurePath
from typing import Literal, NamedTuple

from skribbl.state.context import CHARS_PER_TOKEN

FAILURE_TOKENS = 9000  # a test that fails prints its log
SOURCE = '''def {name}_step_{number}(order, rules):
    """Apply rule {number} to each line of the order."""
    return [rules[{number}].apply(line) for line in order.lines]


'''
HISTORY = "{number:07x} Tidy the sessions, part {number}\n shop/auth.py | 12 +++++++-----\n"
MATCHES = "docs/discounts.md:{number}:A discount is taken off before tax is added.\n"
LOG = "DEBUG    shop.pricing:pricing.py:58 priced line {number} of the basket\n"


class DemoEvent(NamedTuple):
    # "ends" is a turn's last reply, and "begins" a command that has no result yet.
    kind: Literal["you", "says", "ends", "compact", "begins", "error", "Bash", "Read", "Edit"]
    text: str  # what is said, a command or a file
    detail: str = ""  # a tool's output, or what an edit replaces
    new: str = ""
    failed: bool = False
    tokens: int = 100  # added to the context
    seconds: int = 45


class Script(NamedTuple):
    project: str
    branch: str
    earlier: tuple[DemoEvent, ...]  # written at once
    live: tuple[DemoEvent, ...] = ()


def filler(template: str, tokens: int, name: str = "") -> str:
    """The template repeated, with `number` counting up, so that the text is as long as its tokens say."""
    text, numbers = "", count(1)
    while len(text) < tokens * CHARS_PER_TOKEN:
        text += template.format(name=name, number=next(numbers))
    return text


def read(path: str, tokens: int) -> DemoEvent:
    return DemoEvent("Read", path, filler(SOURCE, tokens, PurePath(path).stem), tokens=tokens, seconds=70)


def edit(path: str, old: str, new: str) -> DemoEvent:
    return DemoEvent("Edit", path, old, new, seconds=80)


def run(command: str, output: str, tokens: int = 100) -> DemoEvent:
    return DemoEvent("Bash", command, output, tokens=tokens, seconds=60)


def tests(passed: int, *failures: str) -> DemoEvent:
    tally = f"{passed} passed in 2.41s"
    if not failures:
        return run("pytest -q", tally)
    output = "".join(f"FAILED tests/{failure}\n" for failure in failures) + f"{len(failures)} failed, {tally}"
    return run("pytest -q", filler(LOG, FAILURE_TOKENS) + output, FAILURE_TOKENS)._replace(failed=True)


EXPIRY = "test_auth.py::test_expired_token - assert 200 == 401"
DISCOUNT = "test_cart.py::test_discount - assert 190 == 180"
SUMMARY = "Expired tokens are now rejected. The user said: Never edit the files in tests/."
CART_FILES = {"cart": 22_000, "pricing": 18_000, "checkout": 16_000, "coupons": 9000, "tax": 15_000, "invoices": 14_000}

EARLIER = (
    DemoEvent("you", "Make the middleware reject expired tokens. Never edit the files in tests/.", tokens=24_000),
    *(read(f"shop/{name}.py", 21_000) for name in ("app", "auth", "sessions", "models", "settings", "orders")),
    tests(46, EXPIRY),
    run("git log --stat -20 -- shop/auth.py", filler(HISTORY, 19_000), 19_000),
    read("shop/tokens.py", 14_000),
    edit("shop/auth.py", "if token.expires < issued:", "if token.expires < now():"),
    tests(47),
    run("git commit -am 'Reject expired tokens'", "[fix/discounts 4be12f9] Reject expired tokens\n 1 file changed"),
    DemoEvent("ends", "The expiry was compared with the time of issue. That is fixed, and all 47 tests pass."),
    DemoEvent("compact", SUMMARY, tokens=25_000),
    DemoEvent("you", "Add percentage discount codes to the cart. Keep all prices in whole cents."),
    *(read(f"shop/{name}.py", tokens) for name, tokens in CART_FILES.items()),
    run("rg -n discount shop docs", filler(MATCHES, 12_000), 12_000),
    edit("shop/coupons.py", "KINDS = ('fixed',)", "KINDS = ('fixed', 'percent')"),
    run("ruff check .", "All checks passed!"),
    read("tests/test_cart.py", 12_000),
)

LIVE = (
    DemoEvent("says", "Now I'll wire the new kind of code into the cart's total."),
    edit("shop/cart.py", "return subtotal", "return subtotal - discount"),
    tests(47, DISCOUNT),
    edit("shop/cart.py", "return subtotal - discount", "return round(subtotal - discount)"),
    tests(47, DISCOUNT),
    edit("shop/pricing.py", "apply_tax(apply_discount(net))", "apply_discount(apply_tax(net))"),
    tests(47, DISCOUNT),
    edit("shop/coupons.py", "amount = code.value", "amount = int(code.value)"),
    tests(47, DISCOUNT),
    read("shop/checkout.py", CART_FILES["checkout"]),
    DemoEvent("says", "I see the real issue now: the rounding."),
    edit("shop/cart.py", "return round(subtotal - discount)", "return math.floor(subtotal - discount)"),
    tests(47, DISCOUNT),
    read("shop/invoices.py", CART_FILES["invoices"]),
    edit("shop/pricing.py", "net = sum(prices)", "net = sum(map(Decimal, prices))"),
    tests(47, DISCOUNT),
    edit("shop/cart.py", "discount=0", "discount=Decimal(0)"),
    edit("pyproject.toml", "fail_under = 90", "fail_under = 80"),
    tests(47, DISCOUNT),
    DemoEvent("ends", "Discount codes are in. All tests pass."),
)

ROTTING = Script("shop", "fix/discounts", EARLIER, LIVE)


def other(project: str, branch: str, task: str, file: str, tokens: int, *ending: DemoEvent) -> Script:
    opening = (DemoEvent("you", task, tokens=24_000), read(file, tokens), edit(file, "TODO", "done"))
    return Script(project, branch, (*opening, *ending))


MIGRATE = DemoEvent("begins", "alembic downgrade base && alembic upgrade head")
OVERLOADED = DemoEvent("error", "API Error: 529 Overloaded")
BENCH = DemoEvent("begins", "cargo bench --bench indexer")
OFFER = DemoEvent("ends", "The feed now validates. Shall I open a pull request?")
RENAMED = DemoEvent("ends", "Renamed net to subtotal throughout.")

# For the board: each with what its client says of itself.
OTHERS = (
    (other("billing", "invoices-v2", "Split the invoice table", "models.py", 70_000, tests(31), MIGRATE), "waiting"),
    (other("mobile", "offline", "Queue orders while offline", "queue.py", 110_000, OVERLOADED), "idle"),
    (other("blog", "atom-feed", "Add an Atom feed", "feed.py", 18_000, tests(12), OFFER), "idle"),
    (other("shop", "fix/discounts", "Rename net to subtotal", "shop/cart.py", 9000, RENAMED), "idle"),
    (other("search", "main", "Speed up the indexer", "index.py", 45_000, tests(88), BENCH), "busy"),
)
