"""A made-up history for the pictures of the sessions, review and window screens."""

import os
from itertools import count
from pathlib import Path

from skribbl.config import Config
from skribbl.tui.sessions.screen import SessionsScreen
from tests.story import Story, failing

DISCOUNT = "test_discount: assert 190 == 180"
PROJECTS = Path("/home/dev")
_fillers = count()


def large_call(story: Story, tool: str, given: dict[str, str], tokens: int, failure: str = "") -> Story:
    """A call whose output has about this many tokens, which the story's next reply will count."""
    output = f"line {next(_fillers):03} of made-up text\n" * (tokens // 9)
    story.call(tool, given, f"Exit code 1\n{output}{failing(failure)}" if failure else output, bool(failure))
    return story.fill(story.tokens + tokens)


def read(story: Story, path: str, tokens: int) -> None:
    large_call(story, "Read", {"file_path": f"{story.project}/{path}"}, tokens)


def feature(story: Story, request: str, path: str, tokens: int) -> None:
    """A task that goes well."""
    test = f"tests/test_{Path(path).name}"
    story.wait(70).user(request).says(f"I will start with {path} and its tests.", final=False)
    read(story, path, tokens)
    read(story, test, tokens // 3)
    read(story, f"docs/{Path(path).stem}.md", tokens // 2)
    story.edit(path).edit(test).fails(f"test_{Path(path).stem}: KeyError: '{Path(path).stem}'").edit(path).passes()
    story.commit(request).says(f"Done: {path} is changed, and the tests pass.")


def stuck(story: Story) -> None:
    """A task that does not."""
    story.wait(90).user("Discounts should be percentages, not amounts. Do not change the tests.")
    read(story, "shop/cart.py", 14_000)
    large_call(story, "mcp__tracker__issue", {"query": "SHOP-212"}, 9000)
    attempts = ["price - discount", "price - int(discount)", "price - abs(discount)", "price - round(discount)"]
    attempts += ["price - float(discount)", "price - max(discount, 0)"]
    ideas = ["It may be a string", "It may be negative", "It looks like rounding", "It is the type", "It needs a floor"]
    for idea, old, new in zip(ideas, attempts, attempts[1:], strict=False):
        large_call(story, "Bash", {"command": "pytest -v"}, 9000, DISCOUNT).says(f"{idea}.", final=False)
        lines = 'def total(price, discount):\n    """What the customer pays."""\n    return '
        story.edit("shop/cart.py", lines + old, lines + new)
    large_call(story, "Bash", {"command": "pytest -v"}, 9000, DISCOUNT)
    story.says("Fixed the discount. All tests pass.")


def save(story: Story, branch: str, ends_at: float) -> None:
    for row in story.rows:
        row["gitBranch"] = branch
    os.utime(story.save(), (ends_at, ends_at))


def sessions_screen(config: Config, now: float) -> SessionsScreen:
    """The first session in the list is the one that rots."""
    plans = (  # project, branch, hours since it ended, tasks, whether it gets stuck
        ("shop", "fix/discounts", 0, ("Add coupon codes", "Round totals to cents", "Add tax by region"), True),
        ("shop-search", "feat/search", 0, ("Index product names for search", "Rank by stock"), False),
        ("billing", "main", 0, ("Send invoices as PDF",), False),
        ("blog", "feat/feed", 3, ("Publish an Atom feed", "Add a sitemap"), False),
        ("shop", "feat/gift-cards", 20, ("Accept gift cards at checkout",), True),
        ("billing", "fix/proration", 27, ("Prorate mid-month upgrades", "Refund downgrades", "Log credits"), False),
        ("api", "feat/paging", 50, ("Paginate the orders endpoint", "Return cursors"), False),
        ("api", "main", 75, ("Limit requests by key",), False),
        ("blog", "main", 120, ("Resize images on upload", "Strip metadata"), False),
        ("shop", "feat/wishlist", 170, ("Let customers keep a wishlist", "Share wishlists"), False),
    )
    for number, (project, branch, hours, tasks, rots) in enumerate(plans, 1):
        story = _session(PROJECTS / project, number, 0, tasks, rots)
        ends_at = now - hours * 3600 - number
        save(_session(PROJECTS / project, number, ends_at - story.time, tasks, rots), branch, ends_at)
    return SessionsScreen(config, None, clock=lambda: now)


def _session(project: Path, number: int, start: float, tasks: tuple[str, ...], rots: bool) -> Story:
    story = Story(project, f"{number * 0x1F3A9C27 % 2**32:08x}", start)
    for index, task in enumerate(tasks):
        path = f"{project.name}/{task.split()[-1].lower()}.py"
        feature(story, task, path, 9000 + (number * 7 + index * 5) % 11 * 2000)
        if rots and index == 1:
            story.compact("Coupons and rounding are done and committed.")
    if rots:
        stuck(story)
    return story.edit() if number == 2 else story
