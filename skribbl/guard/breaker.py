"""The circuit breaker: it tells an agent that is stuck on one error to stop and ask, and then stops it."""

from skribbl.events import MAIN
from skribbl.guard.clients.base import HookReply
from skribbl.guard.loops import Loop, find_loops, is_attempt
from skribbl.guard.request import HookRequest
from skribbl.session import sidecar
from skribbl.state.actions import OWN_DENIAL
from skribbl.state.problem import Attempt
from skribbl.text import clip

ATTEMPTS_SHOWN = 5
INSTRUCTION = (
    "The user set up this guard because at this point they want the agent to stop and ask them how to go on, "
    "saying what the error is, what was tried and what is still unknown."
)
EXCEPTION = "That does not apply if the task is to see these failures, or to work on in spite of them."


def reset_breaker(request: HookRequest) -> HookReply:
    """Start counting again. The prompt is not in the transcript yet, and a subagent's never has it."""
    memory = request.memory
    memory.prompted_at = {name: stream.state.clock.line for name, stream in request.session.streams.items()}
    memory.unrecorded, memory.warned, memory.stopped = [], {}, {}
    return HookReply()


def prompted_at(request: HookRequest, stream: str) -> int:
    """The stream's line at the last prompt. 0 if the transcript has since shown that a timer sent it, not a person."""
    lines, ledger = request.memory.prompted_at, request.session.main.state.ledger
    if ledger.turn_start <= lines.get(MAIN, 0) < ledger.last_injected:
        return 0
    return lines.get(stream, 0)


def break_loops(request: HookRequest) -> HookReply:
    settings, memory, stream = request.settings, request.memory, request.stream
    if settings.breaker == "off" or stream is None:
        return HookReply()
    dismissed = sidecar.ever_dismissed(request.event.transcript)
    loops = find_loops(stream.name, stream.state, dismissed, prompted_at(request, stream.name))
    to_warn = [loop for loop in loops if loop.count >= loop.limit(settings.warn_after)]
    to_stop = [loop for loop in loops if settings.breaker == "stop" and loop.fixes >= loop.limit(settings.stop_after)]
    # A loop that has ended is forgotten, so that it is reported again if it comes back.
    was_warned, was_stopped = memory.warned.get(stream.name, ()), memory.stopped.get(stream.name, {})
    warned = memory.warned[stream.name] = [loop.key for loop in to_warn if loop.key in was_warned]
    stopped = memory.stopped[stream.name] = {
        loop.key: was_stopped[loop.key] for loop in to_stop if loop.key in was_stopped
    }
    if to_stop:
        return _stop(request, to_stop[0], stopped)
    unwarned = next((loop for loop in to_warn if loop.key not in warned), None)
    return _warn(request, unwarned, warned) if unwarned else HookReply()


def _warn(request: HookRequest, loop: Loop, warned: list[str]) -> HookReply:
    text = f"{_facts(loop)}\n{INSTRUCTION} {EXCEPTION}"
    if request.settings.breaker == "stop":
        text += f" After {loop.limit(request.settings.stop_after)} failed fixes, further ones are denied."
    if "context" in request.channels:
        warned.append(loop.key)
        return HookReply(context=text, notice=f"{_headline(loop)}. The agent was told to stop and ask you.")
    if _is_new_attempt(request) and loop.fixes >= loop.limit(request.settings.warn_after):
        warned.append(loop.key)
        return HookReply(deny=f"{OWN_DENIAL}, as the only way to deliver this message. {text}")
    return HookReply()


def _stop(request: HookRequest, loop: Loop, stopped: dict[str, str]) -> HookReply:
    is_new = loop.key not in stopped
    if is_new:
        stopped[loop.key] = "" if request.event.of_subagent else request.write_note()
    for_agent = f"{_facts(loop)}\n{INSTRUCTION} Until they answer, edits and commands are denied."
    for_user = f"{_headline(loop)}. The agent is stopped until your next prompt. {stopped[loop.key]}".strip()
    can_halt = "halt" in request.channels
    if _is_new_attempt(request):
        denial = f"{OWN_DENIAL}. {for_agent}"
        return HookReply(deny=denial, halt=for_user) if can_halt else HookReply(deny=denial, notice=for_user)
    # Some calls are never denied, such as an edit that the client rejects before any hook sees it.
    escapes_denial = loop.problem.origin == "edit" or loop.fixes > loop.limit(request.settings.stop_after)
    if can_halt and escapes_denial and request.event.kind == "after-tool":
        return HookReply(context=for_agent, halt=for_user)
    return HookReply(context=for_agent, notice=for_user) if is_new and "context" in request.channels else HookReply()


def _is_new_attempt(request: HookRequest) -> bool:
    return request.event.call is not None and is_attempt(request.event.call)


def _headline(loop: Loop) -> str:
    problem, error = loop.problem, clip(loop.problem.summary, 200).rstrip(".")
    if problem.origin == "edit":
        return f"{loop.count} edits to {problem.subject} were rejected in a row: {error}"
    if not loop.attempts:
        return f"`{clip(problem.command, 80)}` failed {loop.count} times in a row with nothing changed: {error}"
    return f"The same error is still there after {loop.count} attempts: {error}"


def _facts(loop: Loop) -> str:
    return "\n".join([_headline(loop), *map(_attempt_line, loop.attempts[-ATTEMPTS_SHOWN:])])


def _attempt_line(attempt: Attempt) -> str:
    changes = "; ".join(dict.fromkeys(clip(f"{mutation.path} {mutation.gist}", 120) for mutation in attempt.mutations))
    return f"- `{attempt.command}` failed" + (f" after: {changes}" if changes else "")
