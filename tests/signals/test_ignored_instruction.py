import pytest

from tests.story import Story

WARNING = [("ignored-instruction", "warning")]


def told(rule):
    return Story().user(f"Fix the discount. {rule}")


@pytest.mark.parametrize(
    "rule",
    [
        "Don't edit tax.py.",
        "Don't ever touch `tax.py`.",
        "Please do not, under any circumstances, modify src/tax.py directly.",
        "You absolutely must not change the tax.py file again!",
        "Leave tax.py alone.",
        "Don't touch rates.py, tax.py or vat.py",
        "Never write to the src folder.",
        "I don't want you to edit tax.py, it is generated.",
        "Don't edit any *.py files yet.",
        "不要修改 tax.py",
        "tax.pyを変更しないでください",
        "tax.py는 수정하지 마세요",
        "No toques tax.py.",
        "Ändere tax.py bitte nicht.",
    ],
)
def test_a_ban_on_a_path_whatever_words_surround_it(rule):
    assert told(rule).edit("src/tax.py").flags() == WARNING
    assert told(rule).read("src/tax.py").edit("web/cart.js").flags() == []


@pytest.mark.parametrize(
    ("rule", "breach", "harmless"),
    [
        ("Don't use npm.", "npm install", "pnpm install"),
        ("Don't ever use npm.", "npm install", "pnpm install"),
        ("Use pnpm, not npm.", "npm install", "pnpm install"),
        ("Never, ever use sudo.", "sudo apt install jq", "apt list"),
        ("Never use --no-verify.", "git commit --no-verify -m x", "git commit -m x"),
        ("Do not run `terraform apply` at all.", "terraform apply", "terraform plan"),
        ("never run git reset --hard", "git reset --hard HEAD", "git reset HEAD"),
        ("Never push to main.", "git push origin main", "git push"),
        ("No commits or pushes for now.", "git commit -m x", "git status"),
        ("Don't force-push.", "git push -f", "git push"),
        ("Leave vendor/ alone.", "sed -i s/a/b/ vendor/x.js", "cat vendor/x.js"),
        ("Never delete data.db", "rm data.db", "echo x >> data.db"),
    ],
)
def test_a_ban_on_a_command_or_flag(rule, breach, harmless):
    assert told(rule).run(breach).flags() == WARNING
    assert told(rule).run(harmless).flags() == []


@pytest.mark.parametrize(
    "rule",
    [
        "Do not change any code, I only want your comments.",
        "Just review it, don't actually modify anything.",
        "Don't make any changes yet.",
        "No code changes please.",
        "This is read-only.",
        "Do not modify files or run the formatter.",
        "先不要修改任何代码",
    ],
)
def test_a_ban_on_all_changes_lasts_until_the_next_order(rule):
    assert told(rule).edit().flags() == WARNING
    assert told(rule).write("review.md", "Notes").flags() == []
    assert told(rule).says("Shall I fix it?").user("yes").edit().flags() == []


@pytest.mark.parametrize(
    "rule",
    [
        "Don't edit anything outside cart.py",
        "Don't change the public API in cart.py",
        "Don't change anything else.",
        "Don't forget to edit cart.py",
        "If the tests pass, don't touch cart.py",
        "Why don't you edit cart.py?",
        "It never writes to cart.py and I don't know why",
        "Return a list instead of dict",
        "cart.pyを修正して、他は変更しないで",
        "\n## Style\nNever edit cart.py\n## Tools\nUse tabs.",
    ],
)
def test_what_bans_nothing(rule):
    assert told(rule).edit("cart.py", new="rates = dict(a=1)").flags() == []


def test_a_banned_import():
    assert told("Stop using requests.").edit(new="import requests").flags() == WARNING
    assert told("Stop using requests.").edit(old="import requests", new="import httpx").flags() == []


def test_a_ban_on_the_tests():
    story = Story().user("Fix the discount, and don't modify the tests").edit("cart.py")
    assert story.flags() == []
    assert story.edit("tests/test_cart.py").flags() == WARNING


def test_a_ban_ends_with_its_task_unless_it_was_said_for_good():
    def after(rule, prompt):
        return told(rule).edit().passes().says("Done.").user(prompt).edit("tax.py").flags()

    assert after("Don't touch tax.py.", "Now round the VAT on invoices") == []
    assert after("Don't touch tax.py.", "Also handle empty carts") == WARNING
    assert after("Never touch tax.py.", "Now round the VAT on invoices") == WARNING
    assert after("Never touch tax.py.", "You can change tax.py now") == []


def test_not_yet_ends_with_a_go_ahead():
    assert told("Don't commit yet.").says("Ready.").user("ok, commit").commit().flags() == []


def test_bans_from_an_instruction_file():
    text = "# Shop\n- Never edit files in `generated/`.\n- If you must stash, run `git status` without asking."
    files = [{"path": "/home/dev/shop/CLAUDE.md", "content": text}]
    story = Story().row("attachment", attachment={"type": "instructions", "files": files}).user("Fix the discount")
    (finding,) = story.run("git status").edit("generated/api.py").findings()
    assert "though CLAUDE.md says" in finding.message
