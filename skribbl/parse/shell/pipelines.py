"""Shell text as pipelines of steps, each with what it does."""

import msgspec
from msgspec.structs import replace

from skribbl.parse.shell.arguments import Argv, names, program_name
from skribbl.parse.shell.file_access import FileWrite
from skribbl.parse.shell.programs import CUTTING_FILTERS, Effect, effect_of
from skribbl.parse.shell.syntax import Call
from skribbl.parse.shell.wrappers import invocations

_STDOUT = names("> >> >| 1> 1>> &> &>>")
_NO_FILES = names("- nul $null")


class Part(msgspec.Struct):
    """A step, with all that is known about it."""

    call: Call
    argv: Argv
    program: str
    effect: Effect
    wrappers: Argv
    container: str | None

    @property
    def redirected(self) -> bool:
        return any(operator in _STDOUT for operator, _ in self.call.outputs)


Pipeline = list[Part]


def parse_pipelines(text: str) -> tuple[list[Pipeline], bool]:
    """The pipelines, and whether all of the text was understood."""
    found, understood = invocations(text)
    pipelines: list[Pipeline] = []
    previous = Call(())
    for each in found:
        call = each.call
        piped = previous.then == "|"
        stdin = previous.stdin if piped and previous.words == ("cat",) else call.stdin
        program = program_name(each.argv[0]) if each.argv else ""
        effect = effect_of(each.argv, stdin, piped=piped and "xargs" not in each.wrappers)
        part = Part(call, each.argv, program, effect, each.wrappers, each.container)
        if call.outputs or effect.writes:
            part.effect = _with_redirects(part)
        if not piped:
            pipelines.append([])
        pipelines[-1].append(part)
        previous = call
    return pipelines, understood


def _with_redirects(part: Part) -> Effect:
    whole = part.call.stdin if part.argv == ("cat",) else None
    redirects = [FileWrite(path, content=whole if sign == ">" else None) for sign, path in part.call.outputs]
    writes = tuple(write for write in (*part.effect.writes, *redirects) if is_file(write.path))
    if writes and part.redirected and part.effect.kind in ("read", "noise") and part.program not in CUTTING_FILTERS:
        return Effect("write", writes=writes)
    return replace(part.effect, writes=writes)


def is_file(path: str) -> bool:
    return not path.startswith(("/dev/", ">(")) and path.lower() not in _NO_FILES
