import pytest

from skribbl.agents.common.patches import changes_in_patch
from skribbl.events import Change

ENVELOPE = """*** Begin Patch
*** Add File: new.py
+a = 1
+
+b = 2
*** Update File: cart.py
@@ def total():
     price = 1
-    return price
+    return price * 2
@@
-old
+new
*** End of File
*** Delete File: gone.py
*** End Patch
"""
ENVELOPE_CHANGES = (
    Change("new.py", "write", new="a = 1\n\nb = 2\n", creates=True),
    Change("cart.py", "edit", "    price = 1\n    return price", "    price = 1\n    return price * 2"),
    Change("cart.py", "edit", "old", "new"),
    Change("gone.py", "delete"),
)


@pytest.mark.parametrize(
    "text", [ENVELOPE, ENVELOPE.replace("\n", "\r\n"), f"cd src && apply_patch <<'EOF'\n{ENVELOPE}EOF\n+ls"]
)
def test_envelope(text):
    assert changes_in_patch(text) == ENVELOPE_CHANGES


@pytest.mark.parametrize(("hunk", "edit"), [("@@\n-x\n+y\n", Change("b.py", "edit", "x", "y")), ("", Change("b.py"))])
def test_a_move_deletes_the_old_name(hunk, edit):
    text = f"*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n{hunk}*** End Patch"
    assert changes_in_patch(text) == (Change("a.py", "delete"), edit)


def test_git_diff():
    text = """diff --git a/q.sql b/q.sql
--- a/q.sql
+++ b/q.sql
@@ -1,2 +1,2 @@
 select 1;
--- a comment
\\ No newline at end of file
+++ counter
--- /dev/null
+++ b/new.txt
@@ -0,0 +1 @@
+hello
--- a/old.txt
+++ /dev/null
@@ -1 +0,0 @@
-bye
"""
    assert changes_in_patch(text) == (
        Change("q.sql", "edit", "select 1;\n-- a comment", "select 1;\n++ counter"),
        Change("new.txt", "write", new="hello\n", creates=True),
        Change("old.txt", "delete"),
    )


def test_a_folder_named_b_is_kept_outside_git():
    text = "--- b/x.py\t2026-01-01\n+++ b/x.py\t2026-01-02\n@@ -1 +1 @@\n-1\n+2\n"
    assert changes_in_patch(text) == (Change("b/x.py", "edit", "1", "2"),)


def test_bare_hunks_take_the_given_path():
    assert changes_in_patch("@@ -3 +3 @@\n-1\n+2\n", "/p/x.py") == (Change("/p/x.py", "edit", "1", "2"),)


def test_a_diff_that_quotes_an_envelope_is_a_diff():
    text = "--- a/doc\n+++ b/doc\n@@ -1,2 +1 @@\n *** Add File: x\n-*** Delete File: y\n"
    assert [change.path for change in changes_in_patch(text)] == ["doc"]


@pytest.mark.parametrize("text", ["", "hello", "*** Begin Patch\n*** End Patch", "@@ -1 +1 @@\n-1\n+2"])
def test_no_file_no_change(text):
    assert changes_in_patch(text) == ()
