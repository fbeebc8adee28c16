import pytest

from skribbl.parse.shell.commands import FileRead, parse_command


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("cat -n a 'b c'", [("a",), ("b c",)]),
        ("cd src && cat ../a /etc/b", [("a",), ("/etc/b",)]),
        ("(cd src && cat a); cat b", [("src/a",), ("b",)]),
        ('D=src; cat $D/a "${D}/b"', [("src/a",), ("src/b",)]),
        ("sed -n '10,20p;30p;40,+5p;90,$p' a", [("a", 10, 20), ("a", 30, 30), ("a", 40, 45), ("a", 90)]),
        ("head a; head -5 b; head -n 7 < c", [("a", 1, 10), ("b", 1, 5), ("c", 1, 7)]),
        ("tail -n +30 a; tail -5 b", [("a", 30), ("b", -5)]),
        ("nl -ba a | sed -n '10,20p'", [("a", 10, 20)]),
        ("head -50 a | tail -10", [("a", 41, 50)]),
        ("tail -n +11 a | head -10", [("a", 11, 20)]),
        ("awk 'NR>=5 && NR<9' a", [("a", 5, 8)]),
        ("Get-Content -Path src\\a.cs -TotalCount 40", [("src\\a.cs", 1, 40)]),
        ("Get-Content a | Select-Object -Skip 10 -First 5", [("a", 11, 15)]),
        ("cat a | grep x", []),
        ("cat a | python", []),
        ("cat *.py $OTHER", []),
        ("sed -n '/start/,/end/p' a", []),
        ("head -c 100 a", []),
        ("cat a > b", []),
        ("echo $(cat a)", []),
        ("docker exec web cat a", []),
    ],
)
def test_reads(text, reads):
    assert parse_command(text).reads == tuple(FileRead(*read) for read in reads)


@pytest.mark.parametrize(
    ("text", "writes"),
    [
        ("cd src && echo x > a && echo y >> b", "write src/a, write src/b"),
        ("make > /dev/null 2>&1", ""),
        ("make 2> errors | tee -a log", "write errors, write log"),
        ("echo 'a > b'", ""),
        ("sed -i '' 's/x/y/' a b", "write a, write b"),
        ("sed -i.bak -e s/x/y/ -e s/z/y/ a", "write a"),
        ("sed -n s/i/y/p a", ""),
        ("perl -0pi -e 's/x/y/' a", "write a"),
        ("perl -Ilib -Mstrict a.pl", ""),
        ("cp -r a b", "write b"),
        ("cp src/a b out/", "write out/a, write out/b"),
        ("mv a b", "write b, delete a"),
        ("rm -f a; touch b", "delete a, write b"),
        ("git checkout HEAD -- a; git checkout b.py; git -C web restore c", "restore a, restore b.py, restore web/c"),
        ("git checkout release-1.2; git restore --staged a; git rm --cached b", ""),
        ("git mv a b", "write b, delete a"),
        (
            "apply_patch <<'EOF'\n*** Update File: a\n*** Move to: b\n*** Add File: c\n*** Delete File: d\nEOF",
            "delete a, write b, write c, delete d",
        ),
        ("git apply <<'EOF'\n--- a/x\n+++ b/x\nEOF", "write x"),
        ("python - <<'PY'\np = 'a'\ns = open(p).read()\nopen(p, 'w').write(s)\nopen('b').read()\nPY", "write a"),
        ("python - <<'PY'\np = Path('a')\np.write_text('')\np = Path('b')\np.write_text('')\nPY", "write a, write b"),
        ("node -e \"fs.writeFileSync('a', fs.readFileSync('b'))\"", "write a"),
        ("curl -o a localhost", "write a"),
        ("Set-Content -Path a -Value x; Remove-Item -Force b", "write a, delete b"),
    ],
)
def test_writes(text, writes):
    assert ", ".join(f"{write.how} {write.path}" for write in parse_command(text).writes) == writes


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("cat > a <<'EOF'\n  one\n$two\nEOF", "  one\n$two\n"),
        ("cat > a <<'EOF'\n\n\none\nEOF", "\n\none\n"),
        ("cat > a <<'EOF'\n\\section{One}\nEOF", "\\section{One}\n"),
        ("mkdir -p x && cat <<EOF > a && ls\none\nEOF", "one\n"),
        ("cat <<EOF | tee a\none\nEOF", "one\n"),
        ("cat >> a <<EOF\none\nEOF", None),
        ("python > a <<EOF\nprint(1)\nEOF", None),
    ],
)
def test_content_is_known_only_for_a_whole_file(text, content):
    assert [(write.path, write.content) for write in parse_command(text).writes] == [("a", content)]
