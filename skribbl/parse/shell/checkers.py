"""The programs and task names that check a project, as data."""

from typing import Literal

import msgspec

from skribbl.parse.shell.arguments import names

CheckKind = Literal["test", "build", "lint", "types", "any"]

# By language and kind. An entry is a program and its subcommands; `a=b` says that `a` is another way to write `b`.
_CHECKERS: dict[str, dict[CheckKind, str]] = {
    "python": {
        "test": "pytest, unittest, unittest discover=unittest, nose2, nosetests, behave, doctest, manage.py test, "
        "django-admin test, hatch test",
        "build": "py_compile, compileall, uv build, poetry build, hatch build, maturin build, sphinx-build, "
        "mkdocs build",
        "lint": "ruff check, flake8, pylint, pyflakes, pycodestyle, bandit, lint-imports, manage.py check",
        "types": "mypy, dmypy run, pyright, basedpyright, ty check, pyrefly check, pyre check, pytype",
    },
    "js": {
        "test": "jest, vitest, vitest run=vitest, mocha, ava, tap, jasmine, karma start, playwright test, "
        "cypress run, bun test, deno test, ng test, react-scripts test, vscode-test, hardhat test",
        "build": "vite build, next build, nuxt build, astro build, ng build, nest build, react-scripts build, webpack, "
        "rollup, esbuild, tsup, parcel build, bun build, deno compile, tauri build, hardhat compile",
        "lint": "eslint, oxlint, stylelint, biome check, biome lint, biome ci, deno lint, next lint, ng lint, knip, xo",
        "types": "tsc, tsgo, vue-tsc, svelte-check, astro check, deno check, flow check, nuxt typecheck",
    },
    "go": {
        "test": "go test, gotestsum=go test, ginkgo",
        "build": "go build",
        "lint": "go vet, golangci-lint run, staticcheck, revive, govulncheck",
    },
    "rust": {
        "test": "cargo test, cargo t=cargo test, cargo nextest run=cargo test, cargo insta test=cargo test",
        "build": "cargo build, cargo b=cargo build, cargo check, cargo c=cargo check, cargo doc, rustc",
        "lint": "cargo clippy, cargo deny, cargo audit",
    },
    "jvm": {"build": "javac, kotlinc, scalac", "lint": "ktlint, detekt, checkstyle, clj-kondo"},
    "dotnet": {"test": "dotnet test, invoke-pester", "build": "dotnet build, dotnet publish, msbuild"},
    "ruby": {
        "test": "rspec, rails test, cucumber",
        "build": "gem build, jekyll build",
        "lint": "rubocop, standardrb, brakeman",
        "types": "srb tc, steep check",
    },
    "php": {
        "test": "phpunit, pest, paratest, behat, artisan test",
        "lint": "phpcs",
        "types": "phpstan, phpstan analyse=phpstan, psalm",
    },
    "r": {"build": "r CMD build, r CMD INSTALL, quarto render", "any": "r CMD check"},
    "c": {
        "test": "ctest, meson test",
        "build": "gcc, g++, cc, c++, clang, clang++, meson compile",
        "lint": "clang-tidy, cppcheck, cpplint",
    },
    "swift": {"test": "swift test", "build": "swift build, swiftc", "lint": "swiftlint"},
    "elixir": {"test": "mix test", "build": "mix compile", "lint": "mix credo", "types": "mix dialyzer"},
    "other": {
        "test": "bats, bazel test, flutter test, dart test, zig test, zig build test, cabal test, stack test, "
        "dune test, forge test",
        "build": "docker build, docker buildx build=docker build, docker compose build, bazel build, flutter build, "
        "zig build, cabal build, stack build, dune build, forge build, nix build, latexmk, pdflatex, xelatex",
        "lint": "shellcheck, hadolint, actionlint, yamllint, markdownlint, markdownlint-cli2, flutter analyze, "
        "dart analyze, terraform validate, tflint, helm lint, buf lint, pre-commit run, prek run",
    },
}
# Formatters are lint checks when told only to report, and change files otherwise.
_FORMATTERS = {
    "python": "ruff format, black, isort",
    "js": "prettier, biome format, deno fmt, oxfmt",
    "go": "gofmt, gofumpt, goimports",
    "rust": "cargo fmt, rustfmt",
    "dotnet": "dotnet format",
    "php": "pint, php-cs-fixer fix",
    "c": "clang-format",
    "swift": "swiftformat",
    "elixir": "mix format",
    "other": "shfmt, terraform fmt, dart format",
}
REPORT_FLAGS = names("--check --check-only -check --dry-run --diff --verify-no-changes --test --lint -l -d")
FIX_FLAGS = names("""--fix --write -w --apply --unsafe-fixes --autocorrect --autocorrect-all -A -u --update
    --updateSnapshot --update-snapshots --snapshot-update --accept -update""")
NO_CHECK_FLAGS = names("""--version -V -version --help -h --collect-only --co --list -list --listTests --list-tests
    --fixtures --markers --init --showConfig --print-config --show-settings --explain --just-print --summary""")
DRY_RUN_WITH_N = names("make ninja just rake")
SKIP_TESTS_FLAGS = names("-DskipTests -DskipTests=true -Dmaven.test.skip=true")
# A test run in these languages compiles the code first.
COMPILED = names("go rust dotnet swift elixir")


class Checker(msgspec.Struct, frozen=True):
    runner: str
    kind: CheckKind
    language: str
    formats: bool = False
    own_operands: int = 0  # leading operands that are not targets


CHECKERS = {
    tuple(entry.partition("=")[0].split()): Checker(entry.rpartition("=")[2], kind, language)
    for language, kinds in _CHECKERS.items()
    for kind, entries in kinds.items()
    for entry in entries.split(", ")
} | {
    tuple(entry.split()): Checker(entry, "lint", language, formats=True)
    for language, entries in _FORMATTERS.items()
    for entry in entries.split(", ")
}
# Programs that one flag turns into a check.
FLAG_CHECKERS = {
    ("node", "--test"): Checker("node --test", "test", "js"),
    ("tsx", "--test"): Checker("node --test", "test", "js"),
    ("node", "--check"): Checker("node --check", "lint", "js"),
    ("node", "-c"): Checker("node --check", "lint", "js"),
    ("bash", "-n"): Checker("bash -n", "lint", "other"),
    ("php", "-l"): Checker("php -l", "lint", "php"),
    ("ruby", "-c"): Checker("ruby -c", "lint", "ruby"),
    ("cmake", "--build"): Checker("cmake --build", "build", "c", own_operands=1),
}
# R is checked through calls in `Rscript -e`.
R_CALLS: dict[str, CheckKind] = {
    "devtools::test": "test",
    "test_file": "test",
    "test_dir": "test",
    "test_local": "test",
    "devtools::check": "any",
    "rcmdcheck": "any",
    "lintr::lint": "lint",
    "lint_package": "lint",
}

# Options that narrow a run to part of the project.
SELECTORS = names("""-k -m -t -g -run --run -skip -bench -R --grep --filter -F --testNamePattern --test-name-pattern
    --testPathPattern --testPathPatterns --tests --test --bin --example --package --project --ignore --deselect
    --exclude --only --tag --spec --testsuite --group --select --files -pl -Dtest --shard""")
SELECTOR_FLAGS = names("--lf --last-failed --lib --doc --bins --onlyChanged --changed --only-failures --failed -short")
# Other options that take the next word, which is therefore not a target.
VALUED = names("""-c -o -n -j -W -r -C -I -L -f -p -tags -timeout -count -coverprofile -ldflags -parallel --config --tb
    --reporter --format --output-format --output --outDir --outfile --out-dir --timeout --maxfail --cov --cov-report
    --color --features --target --profile --manifest-path --message-format --configuration --verbosity --logger
    --framework --ext --env --environment --mode --pool --rootdir --root --dir --cwd --prefix --file --log-level
    --config-file --python-version --require --import --loader --platform --build-arg --progress --module --lib-dir
    --moduleResolution --jsx -scheme -destination -project -workspace -configuration -sdk -derivedDataPath -D -A
    --test-dir --max-warnings --maxWorkers --workers --junitxml --junit-xml""")
# Where a program means something else by an option.
OWN_SELECTORS = {
    "cargo": names("-p -E"),
    "tsc": names("-p"),
    "vue-tsc": names("-p"),
    "rspec": names("-e --example"),
    "unittest": names("-s -p"),
    "npm": names("-w --workspace --prefix"),
    "pnpm": names("-C --dir"),
    "yarn": names("--cwd"),
    "make": names("-C"),
    "nx": names("-p --projects"),
    "docker": names("-f"),
}
OWN_VALUED = {"docker": names("-t --tag"), "dotnet": names("-v")}
OWN_FLAGS = {
    **dict.fromkeys(names("gcc g++ cc c++ clang clang++ javac rustc make"), names("-g -k -c")),
    **dict.fromkeys(names("vitest npm pnpm yarn bun"), names("--run -r")),
}


class TaskRunner(msgspec.Struct, frozen=True):
    language: str = ""  # empty when its tasks can be in any language
    several: bool = False  # every operand is a task, rather than an argument of the first
    default: CheckKind | None = None  # what it does when given no task
    task_options: frozenset[str] = frozenset()  # options whose value is the task


TASK_RUNNERS = {
    **dict.fromkeys(names("npm pnpm yarn bun deno lerna"), TaskRunner("js")),
    **dict.fromkeys(names("just mise task poe invoke hatch"), TaskRunner()),
    **dict.fromkeys(names("make ninja"), TaskRunner(several=True, default="build")),
    **dict.fromkeys(names("gradle mvn sbt ant lein"), TaskRunner("jvm", several=True)),
    "turbo": TaskRunner("js", several=True),
    "nx": TaskRunner("js", task_options=names("-t --target --targets")),
    "tox": TaskRunner("python", default="test", task_options=names("-e")),
    "nox": TaskRunner("python", default="any", task_options=names("-s --session")),
    "rake": TaskRunner("ruby", several=True, default="test"),
    "composer": TaskRunner("php"),
    "mix": TaskRunner("elixir"),
    "xcodebuild": TaskRunner("swift", several=True, default="build"),
}
RUN_WORDS = names("run run-script run-many affected task r")
TASK_ALIASES = {("npm", "t"): "test", ("mvn", "install"): "verify", ("make", "all"): "build"}
MAX_TASKS = 10

# A task or script is known by the words of its name. The first such word wins: `lint-tests` lints.
_TASK_WORDS: dict[CheckKind, str] = {
    "test": "test tests runtests spec specs pytest jest vitest unittest coverage e2e smoke",
    "build": "build compile assemble package",
    "lint": "lint lints linter eslint clippy vet ruff flake8 rubocop checkstyle ktlint detekt",
    "types": "typecheck typechecks types type tsc mypy pyright typing phpstan",
}
TASK_WORDS = {word: kind for kind, words in _TASK_WORDS.items() for word in words.split()}
CATCH_ALL_WORDS = names("check checks ci verify validate qa precommit preflight")
FORMAT_WORDS = names("fmt format prettier spotless")
# `run-all-tests` is the whole suite. `test-api` is not, and nor is `e2e`.
FILLER_WORDS = names("run all full")
PARTIAL_WORDS = names("e2e smoke")
# A name that starts with one of these does something else: `generate-types`, `fix_tests.py`.
OTHER_VERBS = names("""watch serve start dev clean setup install generate gen seed create make reset deploy publish
    release list fix update add patch migrate""")
# So does a task that ends with one of these: `test:watch`.
OTHER_ENDINGS = names("watch serve clean setup install generate gen seed reset up down list")
