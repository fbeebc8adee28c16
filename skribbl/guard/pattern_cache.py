"""Compiled regular expressions, kept on disk. Compiling skribbl's anew would take a quarter of every hook's time.

`re` cannot save a pattern (pickle compiles it again), so this keeps what its compiler hands to its engine. That is
private to CPython: where it is not as expected, patterns are compiled as usual. The engine checks what it is given.
"""

import marshal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from zlib import crc32

from skribbl.storage import cache_dir, seal, unseal, write_cache

MAX_PATTERNS = 1000  # some are built from a session's own words


@contextmanager
def cached_patterns() -> Iterator[None]:
    compiler: Any = sys.modules.get("re._compiler")
    if not (hasattr(compiler, "compile") and hasattr(compiler, "_sre")):
        yield
        return
    path = cache_dir() / f"patterns-{crc32(sys.version.encode()):x}"
    known: dict[tuple[object, int], bytes] = {}
    with suppress(OSError, ValueError, EOFError):
        known = marshal.loads(unseal(path.read_bytes()))
    count, usual = len(known), compiler.compile

    def compile_once(pattern: object, flags: int = 0) -> object:
        key = (pattern, int(flags))
        with suppress(Exception):
            return compiler._sre.compile(*marshal.loads(known[key]))
        compiled = usual(pattern, flags)
        with suppress(Exception):
            arguments = _engine_arguments(compiler, pattern, flags)
            if compiler._sre.compile(*arguments) == compiled:  # which compares their programs
                known[key] = marshal.dumps(arguments)
        return compiled

    compiler.compile = compile_once
    try:
        yield
    finally:
        compiler.compile = usual
        if len(known) > count:
            write_cache(path, seal(marshal.dumps(known if len(known) <= MAX_PATTERNS else {})))


def _engine_arguments(compiler: Any, pattern: object, flags: int) -> tuple[Any, ...]:
    parsed = compiler._parser.parse(pattern, flags)
    program, state = [int(word) for word in compiler._code(parsed, flags)], parsed.state
    names = {number: name for name, number in state.groupdict.items()}
    by_number = tuple(names.get(number) for number in range(state.groups))
    return pattern, int(flags | state.flags), program, state.groups - 1, state.groupdict, by_number
