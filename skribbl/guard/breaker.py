"""The circuit breaker: it tells an agent that is stuck on one error to stop and ask, and then stops it."""

from skribbl.guard.clients.base import HookReply
from skribbl.guard.loops import Loop, find_loops, is_attempt
from skribbl.guard.situation import Situation
from skribbl.session import sidecar
from skribbl.state.actions import OWN_DENIAL
from skribbl.state.problem import Attempt
from skribbl.text import clip

ATTEMPTS_SHOWN = 5
WISH = (
    "The user set up this guard because at this point they want the agent to stop and ask them how to go on, "
    "saying what the error is, what was tried and what is still unknown."
)


def rearm(situation: Situation) -> HookReply:
    """The prompt is not in the transcript yet, and a subagent's never has it."""
    memory = situation.memory
    memory.prompted_at = {name: stream.state.clock.line for name, stream in situation.session.streams.items()}
    memory.unseen, memory.warned, memory.stopped = [], {}, {}
    return HookReply()


def break_loops(situation: Situation) -> HookReply:
    settings, memory, stream = situation.settings, situation.memory, situation.stream
    if settings.breaker == "off" or stream is None:
        return HookReply()
    dismissed = sidecar.dismissed(situation.event.transcript)
    loops = find_loops(stream.name, stream.state, dismissed, memory.prompted_at.get(stream.name, 0))
    due = [loop for loop in loops if loop.beyond(settings.warn_after) >= 0]
    over = [loop for loop in loops if settings.breaker == "stop" and loop.beyond(settings.stop_after) >= 0]
    # A loop that has ended is forgotten, so that it is reported again if it comes back.
    was_warned, was_stopped = memory.warned.get(stream.name, ()), memory.stopped.get(stream.name, {})
    warned = memory.warned[stream.name] = [loop.key for loop in due if loop.key in was_warned]
    stopped = memory.stopped[stream.name] = {
        loop.key: was_stopped[loop.key] for loop in over if loop.key in was_stopped
    }
    if over:
        return _stop(situation, over[0], stopped)
    fresh = next((loop for loop in due if loop.key not in warned), None)
    return _warn(situation, fresh, warned) if fresh else HookReply()


def _warn(situation: Situation, loop: Loop, warned: list[str]) -> HookReply:
    text = f"{_facts(loop)}\n{WISH}"
    if situation.settings.breaker == "stop":
        text += f" After {loop.count - loop.beyond(situation.settings.stop_after)} attempts, further ones are denied."
    if "context" in situation.channels:
        warned.append(loop.key)
        return HookReply(context=text, notice=f"{_headline(loop)}. The agent was told to stop and ask you.")
    if _is_trying(situation):
        warned.append(loop.key)
        return HookReply(deny=f"{OWN_DENIAL}, as the only way to deliver this message. {text}")
    return HookReply()


def _stop(situation: Situation, loop: Loop, stopped: dict[str, str]) -> HookReply:
    if is_news := loop.key not in stopped:
        stopped[loop.key] = "" if situation.event.of_subagent else situation.write_note()
    for_agent = f"{_facts(loop)}\n{WISH} Until they answer, edits and commands are denied."
    for_user = f"{_headline(loop)}. The agent is stopped until your next prompt. {stopped[loop.key]}".strip()
    can_halt = "halt" in situation.channels
    if _is_trying(situation):
        denial = f"{OWN_DENIAL}. {for_agent}"
        return HookReply(deny=denial, halt=for_user) if can_halt else HookReply(deny=denial, notice=for_user)
    # Some calls are never denied: a read, or an edit that the client turns down before any hook sees it.
    slips_by = loop.problem.origin == "edit" or loop.beyond(situation.settings.stop_after) > 0
    if can_halt and slips_by and situation.event.occasion == "after-tool":
        return HookReply(context=for_agent, halt=for_user)
    return HookReply(context=for_agent, notice=for_user) if is_news and "context" in situation.channels else HookReply()


def _is_trying(situation: Situation) -> bool:
    return situation.event.call is not None and is_attempt(situation.event.call)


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
