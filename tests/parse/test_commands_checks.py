import pytest

from skribbl.parse.shell.commands import parse_command


def check(text):
    (only,) = parse_command(text).checks
    return only


@pytest.mark.parametrize(
    ("text", "kind", "key"),
    [
        (".venv/bin/pytest -q --tb short -k foo ./tests/test_a.py", "test", "pytest tests/test_a.py -k foo"),
        ("python -m pytest tests/ -n 4", "test", "pytest"),
        ("python -m unittest discover -v", "test", "unittest"),
        ("python manage.py test shop", "test", "manage.py test shop"),
        ("ruff check --output-format concise .", "lint", "ruff check"),
        ("black --check src", "lint", "black src"),
        ("mypy --strict src", "types", "mypy src"),
        ("tox -e py312", "test", "tox py312"),
        ("nox -s lint", "lint", "nox lint"),
        ("npx vitest run --reporter verbose a.test.ts", "test", "vitest a.test.ts"),
        ("yarn jest -t 'adds up'", "test", "jest -t adds up"),
        ("node --test", "test", "node --test"),
        ("npx tsc --noEmit -p .", "types", "tsc"),
        ("npm run test -- --run a.test.ts", "test", "npm test a.test.ts"),
        ("npm run build:dev", "build", "npm build:dev"),
        ("pnpm -r check-types", "types", "pnpm check-types"),
        ("pnpm --filter web lint", "lint", "pnpm lint --filter web"),
        ("yarn workspace web test", "test", "yarn test --workspace web"),
        ("npm run format:check", "lint", "npm format:check"),
        ("bun run check", "any", "bun check"),
        ("deno task test", "test", "deno test"),
        ("nx run-many -t test", "test", "nx test"),
        ("go test -count=1 -race ./...", "test", "go test"),
        ("go test ./store -run TestPut -timeout 5m", "test", "go test store -run TestPut"),
        ("cargo +nightly test -p core parse -- --nocapture", "test", "cargo test parse -p core"),
        ("cargo clippy --all-targets -- -D warnings", "lint", "cargo clippy"),
        ("./gradlew clean test --tests CartTest", "test", "gradle test --tests CartTest"),
        ("mvn -q test -Dtest=CartTest", "test", "mvn test -Dtest CartTest"),
        ("mvn clean install", "any", "mvn install"),
        ("mvn clean install -DskipTests", "build", "mvn install"),
        ("dotnet.exe test .\\Shop.Tests -c Release -v q", "test", "dotnet test Shop.Tests"),
        ("bundle exec rspec spec/cart_spec.rb:12", "test", "rspec spec/cart_spec.rb:12"),
        ("bin/rails test", "test", "rails test"),
        ("php artisan test --filter=Cart", "test", "artisan test --filter Cart"),
        ("vendor/bin/phpstan analyse", "types", "phpstan"),
        ("Rscript -e 'devtools::test(filter = \"cart\")'", "test", "devtools::test cart"),
        ("R CMD check .", "any", "r CMD check"),
        ("g++ -g -c cart.cpp -o cart.o", "build", "g++ cart.cpp"),
        ("cmake --build build -j 8", "build", "cmake --build"),
        ("ctest --test-dir build -R cart", "test", "ctest -R cart"),
        ("make -j 8 CC=clang", "build", "make"),
        ("make ci", "any", "make ci"),
        ("xcodebuild -scheme App test", "test", "xcodebuild test"),
        ("swift build", "build", "swift build"),
        ("mix test test/cart_test.exs", "test", "mix test test/cart_test.exs"),
        ("docker build -t shop .", "build", "docker build"),
        ("bash scripts/run_tests.sh", "test", "run_tests.sh"),
        ("python test_server.py", "test", "test_server.py"),
        ("node scripts/check.js", "any", "check.js"),
        ("./verify.sh", "any", "verify.sh"),
    ],
)
def test_checks(text, kind, key):
    assert (check(text).kind, check(text).key) == (kind, key)


@pytest.mark.parametrize(
    "text",
    [
        "pytest --version",
        "pytest --collect-only",
        "playwright test --list",
        "go test -list .",
        "make -n test",
        "make clean",
        "npm ci",
        "npm install jest",
        "npm run test:watch",
        "npm run generate-types",
        "prettier --write .",
        "gofmt -l -w .",
        "cargo run",
        "python build_index.py",
        "python fix_tests.py",
        "python latest.py",
        "cat run_tests.sh",
        "test -f a",
        "which pytest",
    ],
)
def test_not_checks(text):
    assert parse_command(text).checks == ()


def test_one_command_can_hold_several_checks():
    checks = parse_command("make lint test && cd web && npx tsc").checks
    assert [(each.key, each.folder) for each in checks] == [("make lint", None), ("make test", None), ("tsc", "web")]


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("pytest", "pytest tests/test_a.py -k foo"),
        ("pytest tests/api", "pytest tests/api/test_a.py::test_one"),
        ("pytest a.py b.py", "pytest a.py"),
        ("pytest a.py", "pytest a.py -k foo"),
        ("go test ./store/...", "go test ./store/disk"),
        ("cargo test", "cargo check"),
        ("cargo build", "cargo check"),
        ("npm test", "npx jest a.test.ts"),
        ("make ci", "mypy src"),
        ("./verify.sh", "npm test"),
    ],
)
def test_a_wider_check_covers_a_narrower_one(wide, narrow):
    assert check(wide).covers(check(narrow))
    assert not check(narrow).covers(check(wide))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pytest tests/api", "pytest tests/api2"),
        ("pytest -k a", "pytest -k b"),
        ("pytest", "mypy"),
        ("npm test", "pytest"),
        ("npm test", "npm run test:e2e"),
        ("npm run e2e", "npx jest"),
        ("ruff check", "ruff format --check"),
        ("cd api && npm test", "cd web && npm test"),
        ("python verify_login.py", "pytest"),
    ],
)
def test_unrelated_checks_do_not_cover_each_other(one, other):
    assert not check(one).covers(check(other))
    assert not check(other).covers(check(one))
