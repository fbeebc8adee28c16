import re
from pathlib import Path

import skribbl

PARTS = re.compile(
    r"ledger\.(place|calls|recent_calls|conversation|bans|files|checks|problems|repository"
    r"|setbacks|effects|turn|task_list)\b"
)


def test_other_layers_ask_the_ledger_and_do_not_reach_into_its_parts():
    root = Path(skribbl.__file__).parent
    outside = [path for path in root.rglob("*.py") if path.parent != root / "state"]
    assert len(outside) > 100
    assert [path.name for path in outside if PARTS.search(path.read_text("utf-8"))] == []
