"""Cuts a command's output down to what is needed to act on it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from skribbl.parse.output import error_lines
from skribbl.parse.output.error_lines import ReportedError
from skribbl.parse.output.errors import mask
from skribbl.parse.output.failed_tests import NO_REASON, failing_tests
from skribbl.parse.output.failure_patterns import MARKED_TESTS
from skribbl.parse.output.log import Log, regex
from skribbl.parse.output.summaries import SummaryLine, guess_summaries, read_summaries
from skribbl.parse.shell.commands import Command, parse_command
from skribbl.text import clean, count

SHORT = 2000  # characters; cutting less than this saves too little to risk anything
CEILING = 20_000  # characters
WIDTH = 400
HEAD, TAIL = 600, 2000  # characters kept at each end of an output in which no failure is explained
END_LINES = 40  # and the most lines
LAST_LINES = 3  # lines kept at the end of one in which it is
FRAMES = 4  # for each failure
SHOWN_IN_FULL = 3  # diagnostics that keep their source excerpt
MESSAGES = 20

_FRAME = (
    r'(?:at |File "|from |# |❯ |#\d++ |\d++: )?'
    r'(?:\S++ ){0,3}?\(?[^\s:]*\.[A-Za-z]{1,6}+(?::\d|", line \d|:line \d|\(\d)'
)
_FRAMEWORK = (
    r"node_modules|node:|(?:site|dist)-packages|/lib/python\d|<frozen |/go/(?:src|pkg/mod)/|/src/(?:runtime|testing)/|"
    r"/rustc/|\.cargo/registry|/gems/|/vendor/|/usr/(?:lib|share|include)/|_testmain\.go|"
    r"^(?:at )?(?:javax?|jdk|sun|kotlin|scala|org\.(?:junit|gradle|apache|springframework)|System|Xunit|NUnit)\."
)
_FAILING_SOURCE = r"> +\S|Failure/Error: |code: "
_GO_COMPLAINT = r"\w+_test\.go:\d++: .*(?i:expect|want|\bgot\b|fail|should|must)"
_ERROR_WORD = r"(?i)\b(?:fatal|error|panic)\b|(?:Error|Exception): "
_PROGRESS = r"\d ?%|[█▉▓▒░━■#=]{8}|[⠀-⣿]|^(?:Compiling|Downloading|Downloaded|Collecting|Checking|Fetching|Progress)\b"


def trim(output: str, command: str = "", exit_code: int | None = None, ceiling: int = CEILING) -> str:
    """The summary and each failure with its project frames. Whatever is left out is marked."""
    if len(output) <= SHORT:
        return output
    text = clean(output)
    parsed = parse_command(command)
    if parsed.looks_only and reads_files(parsed) and len(text) <= ceiling:  # all of it was asked for
        return text
    log = Log(text)
    summaries = read_summaries(log) or guess_summaries(log)
    passed = exit_code == 0 and any(each.counts for each in summaries) and not any(each.failing for each in summaries)
    kept, explained = (set(), False) if passed else _failure_lines(log)
    if passed or (explained and (exit_code != 0 or summaries)):
        kept.update([number for number, line in enumerate(log.lines) if line][-LAST_LINES:])
    else:
        nonblank = _without_repeats(log)
        kept.update(_lines_within(log, nonblank, HEAD), _lines_within(log, nonblank[::-1], TAIL))
    lines, numbers = text.split("\n"), sorted(kept | _summary_lines(log, summaries))
    shown = _render(lines, set(numbers))
    most = END_LINES
    while len(shown) > ceiling and most:  # the first failures and the ending matter most
        shown = _render(lines, {*numbers[:most], *numbers[-most:]})
        most //= 2
    return shown


def reads_files(command: Command) -> bool:
    return any(step.kind in ("read", "search", "git") for step in command.steps)


def has_failures(output: str) -> bool:
    """Whether a piece from the middle of a huge output is worth trimming, or can be skipped."""
    log = Log(clean(output))
    finders = (failing_tests, error_lines.diagnostics, error_lines.crashes, error_lines.messages)
    return any(find(log) for find in finders)


def _summary_lines(log: Log, summaries: list[SummaryLine]) -> set[int]:
    informative = [each for each in summaries if each.counts or (each.failing and "%]" not in log.lines[each.line])]
    return {each.line for each in informative + summaries[-1:]}


def _failure_lines(log: Log) -> tuple[set[int], bool]:
    """The lines about failures, and whether they give a reason."""
    tests = failing_tests(log) or failing_tests(log, MARKED_TESTS)
    diagnostics = _first_of_each(log, error_lines.diagnostics(log))
    kept: set[int] = set()
    reasons: set[str] = set()
    for test in tests:
        kept.update(test.lines, _heading(test))
        # Go prints a failed check just as it prints a test's log, so the reason that was picked may be neither.
        kept.update(islice((number for number in test.block if regex(_GO_COMPLAINT).match(log.lines[number])), FRAMES))
        if test.detail not in reasons or test.detail == NO_REASON:
            kept.update(_test_context(log, test))
        reasons.add(test.detail)
    for rank, diagnostic in enumerate(diagnostics):
        kept.update(diagnostic.lines, _paragraph(log, diagnostic.lines[0], 8 if rank < SHOWN_IN_FULL else 0))
    about_tests = {number for test in tests for number in test.block}
    crashes = [each for each in _first_of_each(log, error_lines.crashes(log)) if each.lines[0] not in about_tests]
    for crash in crashes[:MESSAGES]:
        kept.update(crash.lines, _crash_frames(log, crash.lines[0]))
    explained = bool(reasons - {NO_REASON} or diagnostics or crashes)
    messages = error_lines.messages(log)
    if not explained:
        messages = messages + error_lines.mentions(log) + error_lines.unlabelled_errors(log)
    outside = [each for each in _first_of_each(log, messages) if each.lines[0] not in about_tests]
    for message in outside[: MESSAGES // 2] + outside[-MESSAGES // 2 :]:
        kept.update(message.lines)
    return kept, explained


def _first_of_each(log: Log, found: list[ReportedError]) -> list[ReportedError]:
    first: dict[tuple[str, ...], ReportedError] = {}
    for each in found:
        first.setdefault(tuple(log.lines[number] for number in each.lines), each)
    return list(first.values())


def _heading(test: ReportedError) -> Iterable[int]:
    """What else identifies the test: the line that opened the test's output, or the rest of its title."""
    named, reason = test.lines[:2]
    if reason < named:
        return [max(min(test.block) - 1, 0)]
    return range(named, reason) if reason - named <= 6 else ()


def _test_context(log: Log, test: ReportedError) -> Iterator[int]:
    block = sorted(test.block)
    if test.detail == NO_REASON:
        yield from [number for number in block if log.lines[number]][:8]
        return
    yield from _paragraph(log, test.lines[1], 6)
    yield from islice((number for number in block if regex(_FAILING_SOURCE).match(log.lines[number])), 1)
    # Go reports each failed check of a test, and pytest each exception of a chain, on a line of its own.
    more = [number for number in block if regex(r"E   \w[\w.]*+: |\w++\.go:\d++: ").match(log.lines[number])]
    yield from more[-FRAMES:]
    yield from _project_frames(log, block)


def _paragraph(log: Log, number: int, limit: int) -> Iterator[int]:
    """The lines that go on from this one, up to a gap or a stack trace."""
    for later in log.after(number, limit):
        line = log.lines[later]
        if not line or line.startswith(("at ", "stack", "goroutine ")) or regex(_FRAMEWORK).search(line):
            return
        if not (log.is_indented(later) or regex(r"E |\d++ +[|│]|help: ").match(line)):
            return
        yield later


def _crash_frames(log: Log, number: int) -> Iterator[int]:
    """Python prints its frames above the exception, each over its line of source; the others print theirs below."""
    if log.first(r'File "', log.before(number, 5)):
        start = log.first("Traceback", log.before(number, 200))
        for frame in _project_frames(log, range(number - 1, start[0] if start else max(number - 30, -1), -1)):
            yield from (frame, frame + 1)
    else:
        yield from _project_frames(log, log.after(number, 40))


def _project_frames(log: Log, numbers: Iterable[int]) -> list[int]:
    frames: dict[str, int] = {}
    for number in numbers:
        line = log.lines[number]
        if regex(_FRAME).match(line) and not regex(_FRAMEWORK).search(line):
            frames.setdefault(line, number)
    return list(frames.values())[:FRAMES]


def _without_repeats(log: Log) -> list[int]:
    """The lines that are not blank. Of a run of progress reports or of repeated lines, only the last."""

    def pattern(number: int) -> str:
        return "" if regex(_PROGRESS).search(log.lines[number]) else mask(log.lines[number])

    nonblank = [number for number, line in enumerate(log.lines) if line]
    return [list(run)[-1] for _, run in groupby(nonblank, pattern)]


def _lines_within(log: Log, numbers: list[int], room: int) -> Iterator[int]:
    for number in numbers[:END_LINES]:
        yield number
        room -= len(log.lines[number]) + 1
        if room <= 0:
            return


def _render(lines: Sequence[str], kept: set[int]) -> str:
    shown: list[str] = []
    for is_kept, run in groupby(range(len(lines)), kept.__contains__):
        nonblank = [lines[number].rstrip() for number in run if lines[number].strip()]
        if is_kept or sum(map(len, nonblank)) <= 30:  # hardly longer than its marker
            shown += map(_shortened, nonblank)
        else:
            shown.append(f"[… {count(len(nonblank), 'line')}]")
    return "\n".join(shown) + "\n"


def _shortened(line: str) -> str:
    if line[-8:] == line[-1] * 8:  # a ruled heading
        line = regex(r"([-=_─━⎯!*])\1{7,}+").sub(r"\1\1\1", line)
    if len(line) <= WIDTH:
        return line
    start, middle, end = line[: WIDTH - 100], line[WIDTH - 100 : -100], line[-100:]
    error = regex(_ERROR_WORD).search(middle)
    if error and len(middle) > WIDTH:
        before = max(error.start() - 40, 0)
        excerpt = middle[before : before + 200]
        return (
            f"{start} [… {before:,} characters] {excerpt} [… {len(middle) - before - len(excerpt):,} characters] {end}"
        )
    return f"{start} [… {len(middle):,} characters] {end}"
