"""How test runners name a failing test, and how compilers and linters report a problem."""

# ruff: noqa: E501 (one row to a line)

from typing import TYPE_CHECKING

from skribbl.parse.output.log import LinePattern, PatternTable

if TYPE_CHECKING:  # reading an error must not load the shell parser
    from skribbl.parse.shell.commands import CheckKind

EXCEPTION = r"(?>(?:[\w$]++(?:\.|::|\\))*)(?=[A-Z_])\w++(?:(?<=Error)|(?<=Exception)|(?<=Failure))"
FILE = r"(?P<name>(?:[A-Za-z]:)?[^\s:()]++)(?<![\d.])"
_TOOK = r"(?: [(\[]?[\d.]++ ?m?s[)\]]?)?$"


class FailingTest(LinePattern, frozen=True, kw_only=True):
    """A line with a `name` group. Without a `detail` group, the reason is looked for in the lines below."""

    reason: str = ""  # this runner's pattern for the reason, tried before the general ones
    opener: str = ""  # the runner prints a test's output before its verdict, under this line (with a `name` group)
    above: bool = False  # the reason is just above the line
    closing: bool = False  # part of a final list; what is left of the details above belongs to its last entry
    titled_below: bool = False  # the name may go on in the next lines


class Diagnostic(LinePattern, frozen=True, kw_only=True):
    """A line with `name` and `detail` groups, or with one of them and a pattern for the line that holds the other."""

    kind: "CheckKind" = "build"
    rest: str = ""
    reach: int = 1  # how many lines below `rest` may be; above, if negative
    label: str = ""  # a line below whose group tells two errors with the same message apart


_NEXT_LINE = r"(?P<detail>\S.*)"
_PYTEST_REASON = r"E {2,}+(?P<detail>\S.*)"

FAILING_TESTS = PatternTable(
    FailingTest("pytest", "_ ", r"_++ (?:ERROR (?:at \w+ of|collecting) )?(?P<name>(?!summary |coverage: )[^_ ].*?) _+$", reason=_PYTEST_REASON),
    FailingTest("pytest", ".py", r"(?:FAILED|ERROR) (?P<name>[^\s:]++(?<=\.py)(?:::[^\s\[]++(?:\[.*?\](?= - |$))?)?)(?: - (?P<detail>.+))?$", reason=_PYTEST_REASON, closing=True),
    FailingTest("pytest -v", ".py::", r"(?P<name>[^\s:]++::.+?) (?:FAILED|ERROR)(?: ++\[ *\d+%\])?$", reason=_PYTEST_REASON),
    FailingTest("unittest", "FAIL: |ERROR: ", r"(?:FAIL|ERROR): (?P<name>\w++) \([\w.]++\)", reason=rf"(?P<detail>{EXCEPTION}(?::.*)?)$"),
    FailingTest("Jest", "● ", r"● (?!Console$|Validation|Deprecation|process\.exit)(?P<name>.+)", reason=_NEXT_LINE, needs="FAIL |Tests: |Expected| › "),
    FailingTest("Vitest", "FAIL  ", r"FAIL  (?:\|[^|]++\| | ?[\w-]++  )?(?P<name>\S++ > .+|\S++(?= \[ ))"),
    FailingTest("Playwright", " › ", r"(?:\d++\) |✘ ++\d++ )?(?:\[[^\]]++\] › )?(?<=[\d)] |› )(?P<name>[^\s:]++:\d++:\d++ › [^─]+?)(?: \(retry #\d+\))?(?: ─++| \([\d.]+(?:m?s|m)\))?$"),
    FailingTest("Bun", "(fail) ", rf"\(fail\) (?P<name>.+?){_TOOK}", reason=r"(?P<detail>(?:error|\w*Error): .+)", above=True),
    FailingTest("Deno", " => ", r"(?P<name>.+?) => \S+\.[jt]sx?:\d+:\d+$"),
    FailingTest("TAP", "not ok ", r"not ok \d++ ?(?:- )?(?!.*# (?i:todo|skip))(?P<name>.*)", reason=r"error: (?P<detail>.+)"),
    FailingTest("Go", "--- FAIL: ", r"--- FAIL: (?P<name>\S++)", reason=r"(?:Error: ++|(?=panic: ))(?P<detail>.+?)(?: \[recovered.*)?$", opener=r"=== (?:RUN|CONT|NAME) ++(?P<name>\S++)"),
    FailingTest("gotestsum", "=== FAIL: ", r"=== FAIL: \S++ (?P<name>\S++)"),
    FailingTest("Cargo", " stdout ----", r"---- (?P<name>.+) stdout ----$"),
    FailingTest("Cargo", " FAILED", r"(?:test (?=.* \.\.\. ))(?P<name>.+) \.\.\. FAILED$"),
    FailingTest("Cargo", "' panicked at|) panicked at", r"thread '(?!main'|<unnamed>|tokio-)(?P<name>[^']++)'(?: \(\d+\))? panicked at \S++$", reason=_NEXT_LINE),
    FailingTest("nextest", "FAIL [", r"FAIL \[ *[\d.]+s\] (?:\([ \d/]++\) )?\S++ (?P<name>\S++)"),
    FailingTest("Surefire", "<<< ", r"(?:\[ERROR\] )?(?!Tests run)(?P<name>[^\s(]++)\S*+ ++(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)"),
    FailingTest("Surefire", "[ERROR]   ", r"\[ERROR\]   (?P<name>[A-Z]\w*+\.[\w.$]++)(?::\d++\S*+| (?=»)) ?(?:» )?(?P<detail>.+)"),
    FailingTest("Gradle", " FAILED", r"(?P<name>[\w.$]++ > .+) FAILED$", reason=_NEXT_LINE),
    FailingTest("JUnit", "[X] | ✘ ", r"[│├└─|+'\- ]++(?P<name>\w.*?) (?:\[X\]|✘) (?P<detail>.+)"),
    FailingTest("ScalaTest", "*** FAILED ***", r"(?:\[info\] ++)?- (?P<name>.+) \*\*\* FAILED", reason=r"(?:\[info\] ++)?(?P<detail>\S.*)"),
    FailingTest("dotnet test", "Failed |failed ", r"[Ff]ailed (?P<name>\S++(?>(?:(?<=[:,]) \S++)*)) [\[(](?:< )?\d[\d ms]*+[\])]$", reason=r"(?!Error Message:)(?P<detail>\S.*)"),
    FailingTest("RSpec", "rspec ./", r"rspec \./\S++ # (?P<name>.+)"),
    FailingTest("Minitest", "#test_", r"(?P<name>[\w:]++#test_.*?)(?: \[\S+\])?:$", reason=_NEXT_LINE),
    FailingTest("PHPUnit", "::", r"\d++\) (?P<name>[\w\\]++::\w++(?: with data set (?:#\d+|\"[^\"]*\"))?)", reason=_NEXT_LINE),
    FailingTest("Pest", "FAILED  ", r"FAILED  (?P<name>\S++ > (?:\S++ ?)+?)(?:  .*)?$", reason=_NEXT_LINE),
    FailingTest("testthat", "Failure (|Error (", r"(?:[─-]++ )?(?:\d++\. )?(?:Failure|Error) \('?[^\s)]*\.[Rr]:[\d:]++'?\): (?P<name>.+?)(?: [─-]++)?$", reason=_NEXT_LINE),
    FailingTest("GoogleTest", "[  FAILED  ]", r"\[  FAILED  \] (?P<name>[\w/]++\.[\w/]++).* ms\)$", reason=r"(?!.+: Failure$)(?P<detail>\S.*)", opener=r"\[ RUN      \] (?P<name>\S++)"),
    FailingTest("GoogleTest", "[  FAILED  ]", r"\[  FAILED  \] (?P<name>[\w/]++\.[\w/]++)"),
    FailingTest("CTest", "***", r"\d++/\d++ Test ++#\d++: (?P<name>\S++) \.*+ *+\*\*\*(?!Skipped|Not Run \(Disabled)"),
    FailingTest("CTest", " - ", r"\d++ - (?P<name>\S++) \((?:Failed|SEGFAULT|Timeout|Subprocess aborted|Not Run)\)"),
    FailingTest("Catch2, doctest", ": FAILED:|: ERROR: ", r"(?P<name>[^\s:]++):\d++: (?:FAILED:$|ERROR: (?P<detail>(?:CHECK|REQUIRE).+))", reason=_NEXT_LINE),
    FailingTest("Unity", ":FAIL", r"[^\s:]++:\d++:(?P<name>\w++):FAIL(?:: ?(?P<detail>.+))?"),
    FailingTest("XCTest", ": error: ", r"[^:]++:\d++: error: (?:-\[)?(?P<name>[\w.]++(?: \w++)?)\]? : (?P<detail>.+)"),
    FailingTest("Swift Testing", "recorded an issue", r"\S++ ++Test (?P<name>.+?) recorded an issue.*?:\d+:\d+: (?P<detail>.+)"),
    FailingTest("ExUnit", ") test |) doctest |) property ", r"\d++\) (?:test|doctest|property) (?P<name>.+ \([\w.]++\))$", reason=r"(?!\S+\.exs?:\d+$)(?P<detail>\S.*)"),
    FailingTest("Mocha, RSpec, Jasmine", ") ", r"\d++\) (?P<name>.+)", needs=" failing\n|Failures:\n|Failure/Error:", titled_below=True),
)  # fmt: skip

# What home-made runners print, and the lists of runners whose details have been cut off.
MARKED_TESTS = PatternTable(
    FailingTest("a cross", "✗|✘|✕|×|✖|❌|⨯", rf"[✗✘✕×✖❌⨯]\ufe0f? ++(?:FAIL(?:ED)?:? ++|\[fail\]: )?(?!\d+ (?:problem|test|error)|failing tests|\*\*|No files)(?P<name>\S.*?)(?:(?::| [-–—]) (?P<detail>.+?))?{_TOOK}"),
    FailingTest("a word first", "FAIL", rf"\[? ?FAIL(?:ED)?(?: ?\]:?|:| -)? ++(?![(\[\d]|Build|Required|\S++ \[\w++ failed)(?P<name>\S.*?)(?:(?::| [-–—]) (?P<detail>.+?))?{_TOOK}"),
    FailingTest("a word last", "FAIL", r"(?!BUILD|TEST|> Task|\*\*|Result|Overall|Status)(?P<name>\w.*?[^\s.:])(?::| ?\.\.++| [-–—]| ) ?(?:[❌✗] )?\[?FAIL(?:ED)?\]?(?:(?::| [-–—]|(?= \()) (?P<detail>.+))?$"),
)  # fmt: skip

_PATH_ALONE = r"(?P<name>[^\s:]*[/\\.][^\s:]*+)$"
_ARROW = rf"(?:-->|┌─|╭─\[|,-\[|╭▸) ?{FILE}:\d"

DIAGNOSTICS = PatternTable(
    Diagnostic("tsc", "error TS", r"(?:(?P<name>\S.*?)(?:\(\d+,\d+\): |:\d+:\d+ - ))?error (?P<detail>TS\d++: .+)", kind="types", label=r"((?:Argument of type|Type|Property) '.+)"),
    Diagnostic("mypy", ": error: ", r"(?P<name>[^\s:]++(?:(?<=\.py)|(?<=\.pyi)))(?::\d++){0,4}: error: (?P<detail>.+)", kind="types"),
    Diagnostic("Pyright", " - error: ", rf"{FILE}:\d++:\d++ - error: (?P<detail>.+)", kind="types"),
    Diagnostic("ty", "error[", r"error(?P<detail>\[[a-z-]++\]:? .+)", kind="types", rest=_ARROW),
    Diagnostic("Ruff, Flake8, Pylint", ".py:", rf"{FILE}:\d++:\d++: (?P<detail>[A-Z]{{1,5}}\d{{3,4}}\b.+)", kind="lint"),
    Diagnostic("Ruff", "--> ", r"--> (?P<name>[^\s:]++(?:(?<=\.py)|(?<=\.pyi)|(?<=\.ipynb))):", kind="lint", rest=r"(?P<detail>(?:[A-Z]{1,5}\d{3,4}|[a-z-]++:) .+)", reach=-1),
    Diagnostic("Black, Ruff", "ould reformat", r"(?P<detail>[Ww]ould reformat):? (?P<name>\S++)$", kind="lint"),
    Diagnostic("ESLint", "  error  ", r"\d++:\d++ ++error  ++(?P<detail>.+)", kind="lint", rest=_PATH_ALONE, reach=-100),
    Diagnostic("next lint", "  Error: ", r"\d++:\d++  Error: (?P<detail>.+)", kind="lint", rest=_PATH_ALONE, reach=-100),
    Diagnostic("Stylelint", "  ✖  ", r"\d++:\d++ ++✖  (?P<detail>.+)", kind="lint", rest=_PATH_ALONE, reach=-100),
    Diagnostic("Biome", " ━━", rf"(?:at )?{FILE}[:\d]*+ (?:lint/|assist/|format|parse|organizeImports)", kind="lint", rest=r"[×✖] (?P<detail>.+)", reach=2),
    Diagnostic("Oxlint", "): ", r"[×x] (?P<detail>[\w-]++\([\w/-]++\): .+)", kind="lint", rest=_ARROW),
    Diagnostic("Prettier", "[warn] ", r"\[warn\] (?P<name>\S+\.\w++)$", kind="lint"),
    Diagnostic("esbuild", "[ERROR] ", r"[✘X] \[ERROR\] (?P<detail>.+)", rest=rf"{FILE}:\d+:\d+:$", reach=2),
    Diagnostic("Vite", ": ERROR: ", rf"{FILE}:\d++:\d++: ERROR: (?P<detail>.+)"),
    Diagnostic("Next.js", "Type error: ", r"Type error: (?P<detail>.+)", kind="types", rest=rf"{FILE}:\d+:\d+$", reach=-100),
    Diagnostic("webpack", "Module not found: ", r"(?P<detail>Module not found: .+)", rest=rf"(?:ERROR in )?(?=\./){FILE}", reach=-100),
    Diagnostic("golangci-lint", ".go:", r"(?P<name>[^\s:]++)(?<=\.go):\d++(?::\d++)?: (?P<detail>.+ \((?!typecheck)[a-z][a-z0-9_]++\))$(?<!\(cached\))", kind="lint"),
    Diagnostic("Go", ".go:", r"(?:vet: )?(?P<name>[^\s:]++)(?<=\.go):\d++:\d++: (?P<detail>.+)"),
    Diagnostic("rustc", "error", r"error(?:: |(?=\[E))(?P<detail>.+)", rest=_ARROW, label=r"\|[ |_-]*+\^++ (expected .+)", needs="--> "),
    Diagnostic("rustfmt", "Diff in ", rf"(?P<detail>Diff) in {FILE}(?::| at line )\d", kind="lint"),
    Diagnostic("Maven", "[ERROR] ", rf"\[ERROR\] {FILE}:\[\d++,\d++\] (?P<detail>.+)", label=r"(?:\[ERROR\] ++)?(symbol: .+)"),
    Diagnostic("Kotlin", "e: ", rf"e: (?:file://)?{FILE}:(?:\d++:\d++| \(\d+, \d+\):) (?P<detail>.+)"),
    Diagnostic("sbt", "[error] ", rf"\[error\] {FILE}:\d++:\d++: (?P<detail>.+)"),
    Diagnostic("MSBuild, MSVC", "error ", r"(?P<name>[^(]+?)(?:\([\d,]++\))? ?: (?:fatal )?error (?P<detail>[A-Z]{1,6}\d++: .+?)(?: \[\S+proj\S*\])?$"),
    Diagnostic("RuboCop", ": C: |: W: |: E: |: F: ", rf"{FILE}:\d++:\d++: [CWEF]: (?!\[Corrected)(?:\[Correctable\] )?(?P<detail>.+)", kind="lint"),
    Diagnostic("PHP", " error: ", r"(?:PHP )?(?P<detail>(?:Parse|Fatal) error: .+?) in (?P<name>[^\s:]++)(?: on line |:)\d"),
    Diagnostic("PHP_CodeSniffer", " ERROR ", r"\d++ \| ERROR ++\| (?:\[.\] )?(?P<detail>.+)", kind="lint", rest=r"FILE: (?P<name>.+)", reach=-100),
    Diagnostic("PHPStan", "  ", r":?\d++ {2,}+(?P<detail>[A-Z].+)", kind="types", rest=r"Line ++(?P<name>\S+\.php)", reach=-100, needs=".php"),
    Diagnostic("lintr", "_linter]", rf"{FILE}:\d++:\d++: \w++: (?P<detail>\[\w++\] .+)", kind="lint"),
    Diagnostic("Elixir", "Error) ", rf"\*\* \((?:Compile|Syntax|TokenMissing)Error\) {FILE}:[\d:]++ (?P<detail>.+)"),
    Diagnostic("Elixir", "error: ", r"error: (?P<detail>.+)", rest=rf"(?:└─ )?(?=\S+\.exs?:){FILE}:\d", reach=6, needs=".ex:|.exs:"),
    Diagnostic("ShellCheck", "^-", r"\^-++\^? (?P<detail>SC\d++.+)", kind="lint", rest=r"In (?P<name>.+) line \d+:", reach=-100),
    Diagnostic("CMake", "CMake Error", rf"CMake Error (?:at|in) {FILE}", rest=r"(?P<detail>\S.*)", reach=2),
    Diagnostic("ld", "undefined reference|multiple definition", r".*?(?P<detail>(?:undefined reference to|multiple definition of) [`'‘].+)"),
    Diagnostic("GCC, Clang, javac, Swift", "error: ", rf"{FILE}(?<!_test\.go):\d++(?::\d++)?: (?:fatal |runtime )?error: (?!-\[|[\w.]++ : )(?P<detail>.+)", label=r"(symbol: .+)"),
)  # fmt: skip

_ERROR_WORD = r"(?:[Ee]rror|ERROR|[Ff]atal|FATAL|CRITICAL|BLOCKED|Blocked|DENIED)"

# A program or a server that crashed. These count even when the exit code is 0.
CRASHES = PatternTable(
    LinePattern("an exception", "Error|Exception|Failure", rf"(?:E  ++|Uncaught (?:\(in promise\) )?|Caused by: |Exception in thread \"[^\"]*+\" |Unhandled exception\. )?(?P<detail>(?!(?:Error|Failure)\b){EXCEPTION}(?: \[\w++\])?(?:: .+|$))"),
    LinePattern("Go", "panic: |fatal error: ", r"(?P<detail>(?:panic|fatal error): .+?)(?: \[recovered.*)?$"),
    LinePattern("Rust", "panicked at", r"thread '.*? panicked at (?:\S++$|(?P<detail>.+))"),
    LinePattern("Ruby", ":in ", r"[^\s:]++:\d++:in [`'][^']*+': (?P<detail>.+ \([A-Z][\w:]++\))$"),
    LinePattern("Elixir", "** (", r"\*\* (?P<detail>\([\w.]++\) .+)"),
    LinePattern("R", "Error in ", r"(?P<detail>Error in (?:.+ :(?: .+)?|`.+`:))$"),
    LinePattern("Swift", "Fatal error: ", r"(?:\S++ )?(?P<detail>Fatal error: .+)"),
    LinePattern("a sanitizer", "Sanitizer: ", r"(?:==\d++==ERROR|WARNING): (?P<detail>\w++: .+?)(?: on (?:unknown )?address.*)?$"),
    LinePattern("assert.h", "Assertion `", r".*?(?P<detail>Assertion `.+ failed)"),
    LinePattern("a signal", "Segmentation fault|segmentation fault|core dumped|Abort trap|Bus error", r"(?:\S+: .*?)?(?P<detail>[Ss]egmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point exception)"),
    LinePattern("a server", "HTTP/|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time", r"(?:< |<title>|<h1>|\{.{0,80}\")?(?P<detail>HTTP/[\d.]++ 5\d\d.*|(?:5\d\d )?(?:Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out))(?:$|[<\"])"),
)  # fmt: skip

# A line that a program marked as an error.
MESSAGES = PatternTable(
    LinePattern("a label", "rror|ERROR|atal|FATAL|CRITICAL|BLOCKED|Blocked|DENIED", rf"(?:[^\w\s\"'`/*+|{{(\[<>#-]{{1,3}} ?|##(?=\[)|remote: |Uncaught (?:\(in promise\) )?|[\w./-]++: )?(?P<detail>(?:{_ERROR_WORD}(?: ?\[[\w-]++\]| \w*\d++)?(?: \([^)]++\))?:|\[{_ERROR_WORD}\]:?) *+[^\s{{].*)(?<![,;{{])$"),
    LinePattern("npm", "npm e|npm E", r"npm (?:error|ERR!) (?!code |errno |path |syscall |command |workspace |location |A complete log|Lifecycle)(?P<detail>.+)"),
    LinePattern("pnpm, Yarn", "ERR_PNPM|error ", r"(?:(?=ERR_PNPM)|error (?=[A-Z]))(?P<detail>.+)"),
    LinePattern("an errno", ": ", r"(?P<detail>E(?!RROR|XIT|ND|XPECT|XAMPLE)[A-Z]{3,12}+: [a-z].+)", needs="ENO|EIS|EAC|EEX|EPE|EAD|ECO|EBU|EMF"),
    LinePattern("Python", "No module named|can't open file", r"\S++ (?P<detail>(?:No module named|can't open file) .+)"),
    LinePattern("gh pr checks", "\tfail\t", r"(?P<detail>[^\t]++\tfail)\t"),
    LinePattern("the system", "not found|o such file|ermission denied|not permitted|not recognized as|yntax error|parse error|no matches found|Is a directory|Not a directory", r"(?P<detail>(?:[^\s:]++: ?(?:.*[: ])?(?:(?:command|: not) ?(?:not )?found|[Nn]o such file or directory|[Pp]ermission denied|Operation not permitted|syntax error|parse error|no matches found|(?:Is|Not) a directory)|'\S+' is not recognized as).*)"),
    LinePattern("Git", "! [|CONFLICT (", r"(?P<detail>(?:! \[(?:remote )?rejected\]|CONFLICT \().+)"),
    LinePattern("make", "No rule to make|missing separator", r".*?\*\*\* (?P<detail>.+)"),
    LinePattern("make", "*** [", r"(?P<detail>g?make\S*+ \*\*\* \[(?!.*ignored).+)"),
    LinePattern("curl", "curl: (", r"(?P<detail>curl: \(\d++\) .+)"),
)  # fmt: skip

FIRST_LINE_ONLY = frozenset({"npm"})  # these label their advice as errors too

# An error inside a longer line: a log record, a browser's console, a JSON body, or a sentence that quotes it.
MENTIONS = PatternTable(
    LinePattern("a quoted exception", "Error: |Exception: ", rf"(?!except |raise |throw ).*?(?<![\w.$:\\])(?P<detail>{EXCEPTION}: [^\s{{].*)(?<![,;{{])$"),
    LinePattern("a test whose name is cut off", "_test.go:|E   ", r"(?:\w*?_test\.go:\d++: (?=.*(?i:want|expected|got\b))|E   ++(?=assert ))(?P<detail>.+)"),
    LinePattern("a quoted message", "error: |fatal: ", r".*?(?:: |`)(?P<detail>(?:error|fatal): [^`]++)"),
    LinePattern("a log record", "ERROR|FATAL|level=error|[error]", r"(?:(?=\[)|(?:\[|\d[\d:/-]{4}).{0,60}?|time=\S++ |\S++ (?=\[)|(?=\w++ +\[|level=))(?P<detail>\[?(?:\b(?:ERROR|FATAL)\b|level=(?:error|ERROR)|\[error)\]?:? \W*+\w.*)"),
    LinePattern("a JSON body", '"error"', r"(?:[\[{].*?)?(?P<detail>\"error\": ?(?:\"[^\"]++\"|\{.+))"),
    LinePattern("a browser", "net::ERR_|blocked by CORS| 40| 41| 42| 50", r".*?(?P<detail>\b(?:GET|POST|PUT|PATCH|DELETE) \S++ (?:net::ERR_.+|[45]\d\d\b.*)|Access to \w++ at .+ blocked by CORS.+|Failed to load resource: .+)"),
)  # fmt: skip

# What a wrapper prints when the program that it ran has failed. It does not name the cause.
VAGUE = (
    r"(?i)(?:\W*+(?:error|fatal|failure|fail)\b\W*+)?(?:"
    r"g?make(?:\[\d+\])?: \*\*\* .*Error \d+|(?:[^\s:]++ ){0,4}exit(?:ed)?(?: with)?(?: exit| non-zero)?(?: code| status)?:? \(?\d+\)?\.?$|"
    r"\W*+(?:\w++ ){0,2}(?:failed|failure|errored)(?: with an exception| in [\d.]+ ?m?s)?\W*$|\W*ELIFECYCLE|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|\S++ \[\w++ failed\]$|"
    r"could not compile .*|aborting due to .*|test failed, to rerun.*|recipe \S+ failed.*|failed to push some refs.*|"
    r"failed to (?:build: failed to )?solve: process .*|"
    r"command failed.*|command timed out.*|ninja: build stopped.*|execution halted|compilation (?:failure|error)\W*$|"
    r".*\b(?:re-run maven|help 1\]$|to see the full stack trace|for more information about the errors)|found \d+ errors?)"
)
