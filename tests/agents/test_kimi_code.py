from pathlib import Path

import pytest

from skribbl.agents.base import WindowFacts
from skribbl.agents.kimi_code import AGENT
from skribbl.agents.locator import SessionLocator
from skribbl.agents.reader import Reader
from skribbl.config import Config
from skribbl.events import (
    About,
    Compaction,
    Fill,
    Inherited,
    Injected,
    Interrupt,
    JobEnded,
    Prompt,
    Reply,
    Rewind,
    Summary,
    Todo,
    Todos,
    ToolCall,
    ToolResult,
    TurnEnd,
    Usage,
)
from tests.agents.telling import drain, events_of, only, parts_of
from tests.agents.writers.files import write_document, write_lines
from tests.agents.writers.kimi_code import loop_event, write

START = 1_800_000_000_000
REMINDER = "\n\n<system-reminder>\nYou repeat yourself.\n</system-reminder>"


def wire(session, *rows, agent="main"):
    rows = [{"type": "metadata", "protocol_version": "1.5", "created_at": START}, *rows]
    return write_lines(session / "agents" / agent / "wire.jsonl", [{"time": START} | row for row in rows])


@pytest.fixture
def read(tmp_path):
    return lambda *rows: events_of(wire(tmp_path, *rows))


def prompt(text, record="turn.prompt", kind="user", **origin):
    return {"type": record, "input": [{"type": "text", "text": text}], "origin": {"kind": kind, **origin}}


def message(role, text, **more):
    return {
        "type": "context.append_message",
        "message": {"role": role, "content": [{"type": "text", "text": text}], **more},
    }


def usage(size, scope="turn", **more):
    return {
        "type": "usage.record",
        "model": "team/k",
        "usage": {"inputOther": size, "output": 1},
        "usageScope": scope,
        **more,
    }


def tool(name, output, failed=False, **args):
    result = {"output": output, "isError": failed}
    return loop_event("tool.call", toolCallId="c", name=name, args=args), loop_event(
        "tool.result", toolCallId="c", result=result
    )


def test_only_the_persons_words_are_prompts(read):
    events = read(
        message("user", "From a hook", origin={"kind": "hook_result"}),
        prompt("Fix it"),
        message("user", "Fix it", origin={"kind": "user"}),
        {"type": "agent.message.appended", "message": {"message": {"role": "user"}}},
        prompt("Task done", kind="task"),
        prompt("Faster", "turn.steer"),
        prompt("Skill text", kind="skill_activation", trigger="user-slash", skillName="ship", skillArgs="now"),
    )
    assert only(events, Prompt) == [Prompt("Fix it"), Prompt("Faster", "queued"), Prompt("/ship now", "command")]


def test_an_imported_session_has_messages_alone(read):
    calls = [{"id": "c", "function": {"name": "Shell", "arguments": '{"command": "ls"}'}}]
    events = read(
        message("user", "<system>CHECKPOINT 0</system>"),
        message("user", "List"),
        message("assistant", "", toolCalls=calls),
        message("tool", "a.py", toolCallId="c"),
        message("assistant", "One file"),
    )
    assert only(events, Prompt, ToolCall, ToolResult, Reply, TurnEnd) == [
        Prompt("List"),
        ToolCall("c", "Shell", "shell", "ls"),
        ToolResult("c", "a.py", "ok", 0),
        Reply("One file"),
        TurnEnd(),
    ]


def test_usage_counts_once_under_the_real_model_and_a_compaction_is_no_fill(read):
    events = read(
        {"type": "llm.request", "kind": "loop", "model": "k3"},
        usage(100),
        {"type": "token_counting.measured", "tokens": 101},
        loop_event("step.end", usage={"inputOther": 100}),
        {"type": "subagent.completed", "usage": {"inputOther": 5}},
        {"type": "llm.request", "kind": "compaction", "model": "small"},
        usage(70, "session"),
        {"type": "context.apply_compaction", "summary": "Half done", "tokensAfter": 20},
        {"type": "token_counting.rebased", "tokens": 20, "measured": False},
    )
    assert [(spent.model, spent.input) for spent in only(events, Usage)] == [("k3", 100), ("small", 70)]
    assert only(events, About, Fill, Compaction, Summary)[1:] == [
        About(model="k3"),
        Fill(101),
        Compaction(20),
        Summary("Half done"),
        Fill(20, True),
    ]


@pytest.mark.parametrize(
    ("output", "failed", "told"),
    [
        (f"bad\nCommand failed with exit code: 2.{REMINDER}", True, ("bad", "error", 2)),
        (f"Command failed with exit code: 2.{REMINDER}", False, ("Command failed with exit code: 2.", "ok", 0)),
        ("Command executed successfully.", False, ("", "ok", 0)),
        ("Command killed by timeout (5s)", True, ("Command killed by timeout (5s)", "error")),
        ("half\nInterrupted by user", True, ("half\nInterrupted by user", "cancelled")),
        ('Tool "Bash" was denied by permission rule.', True, ('Tool "Bash" was denied by permission rule.', "blocked")),
        ("task_id: 1\nstatus: running", False, ("task_id: 1\nstatus: running", "ok", 0)),
    ],
)
def test_shell_results(read, output, failed, told):
    assert only(read(*tool("Bash", output, failed, command="make")), ToolResult) == [ToolResult("c", *told)]


def test_refusals_and_answers_carry_the_persons_words(read):
    refusal = 'Tool "Bash" was not run because the user rejected the approval request. Reason: use make'
    events = read(*tool("Bash", refusal, True), *tool("AskUserQuestion", '{"answers": {"Which?": "SQLite"}}'))
    assert only(events, ToolResult)[0].status == "refused"
    assert only(events, Prompt) == [Prompt("use make", "refusal"), Prompt("SQLite", "answer", "Which?")]


def test_background_tasks(read):
    def ended(job):
        return {"type": "task.terminated", "info": {"taskId": job, "exitCode": 2}, "outputTail": "bad"}

    events = read(
        *tool("Bash", "task_id: b1\nstatus: running\nautomatic_notification: true", command="make"),
        *tool("TaskOutput", "task_id: b1\nstatus: running\n\n[output]\nhalf", task_id="b1"),
        ended("other"),
        ended("b1"),
        *tool("TaskOutput", "task_id: b1\nstatus: failed\nexit_code: 2\n\n[output]\nbad", task_id="b1"),
    )
    assert only(events, ToolResult, JobEnded) == [
        ToolResult("c", "", "running", job="b1"),
        ToolResult("c", "half", "running", job="b1"),
        JobEnded("b1", "bad", 2),
        ToolResult("c", "bad", "error", 2),
    ]


def test_each_turn_ends_once(read):
    events = read(
        prompt("a"), loop_event("step.end", finishReason="end_turn"), {"type": "turn.ended", "reason": "completed"},
        prompt("b"), {"type": "turn.cancel"}, {"type": "turn.ended", "reason": "cancelled"},
        prompt("c"), {"type": "turn.ended", "reason": "failed", "error": {"message": "No credit"}},
    )  # fmt: skip
    assert only(events, TurnEnd, Interrupt) == [TurnEnd(), Interrupt(), TurnEnd("No credit")]


def test_undo_and_clear_rewind(read):
    undo = [{"type": "agent.switched"}, {"type": "context.undo", "count": 2}, {"type": "context.undone"}]
    events = read(
        prompt("a"), prompt("b"), prompt("c"), prompt("d", "turn.steer", inTurn=True), *undo, {"type": "context.clear"}
    )
    assert only(events, Rewind) == [Rewind(3), Rewind(2)]


def test_rules_and_todos(read):
    system = "Be good.\n```````\n<!-- From: /shop/AGENTS.md -->\nUse tabs.\n```````\nMore of the vendor's."
    events = read(
        {"type": "profile.bind", "systemPrompt": system},
        {"type": "tools.update_store", "key": "todo", "value": [{"title": "Fix", "status": "done"}]},
    )
    assert only(events, Injected, Todos) == [
        Injected("rules", "Use tabs.", "/shop/AGENTS.md"),
        Todos((Todo("Fix", "done"),)),
    ]


def test_a_fork_pays_only_for_its_own_calls_and_subagents(tmp_path):
    write_document(tmp_path / "state.json", {"workDir": "/shop", "forkedFrom": "x", "createdAt": START + 1})
    later = {"time": START + 2}
    wire(tmp_path, usage(50), agent="agent-0")
    wire(tmp_path, prompt("Check", kind="system_trigger", name="subagent") | later, usage(5, **later), agent="agent-1")
    events = events_of(
        wire(tmp_path, prompt("Goal"), {"type": "forked"}, prompt("Other way") | later, usage(7, **later))
    )
    assert only(events, About)[0] == About(tmp_path.name, "/shop")
    assert only(events, Prompt, Inherited) == [Prompt("Goal"), Inherited(), Prompt("Other way"), Prompt("Check")]
    assert [(event.stream, event.input) for event in events if isinstance(event, Usage)] == [
        ("main", 7),
        ("agent-1", 5),
    ]


def test_unknown_records_are_counted(tmp_path):
    (reader,) = map(Reader, parts_of(wire(tmp_path, {"type": "novel.thing"}, {"type": "plan_mode.enter"})))
    drain(reader)
    assert reader.parser.unknown == {"novel.thing": 1}


def test_discovery_under_kimi_code_home(tmp_path, monkeypatch):
    monkeypatch.setenv("KIMI_CODE_HOME", str(tmp_path / ".kimi-code"))
    folder = (tmp_path / "shop").resolve()
    path = write([], tmp_path, folder)
    write([], tmp_path, tmp_path / "other" / "shop")
    wire(tmp_path / ".kimi-code" / "sessions" / ".trash" / "session_x")
    locator = SessionLocator(Config(), "kimi-code")
    assert [(found.transcript.location, found.id) for found in locator.near(folder)] == [
        (path, Path(path).parents[2].name)
    ]
    assert len(locator.everywhere()) == 2


@pytest.mark.parametrize(
    ("model", "settings", "limit"),
    [
        ("kimi-for-coding", "", (212_144, False)),
        ("k3", "", (891_289, False)),
        ("k3", "[loop_control]\ncompaction_trigger_ratio = 0.5", (524_288, False)),
        ("kimi-next", "", (212_144, True)),
        ("m", '[models.a]\nmodel = "m"\nmax_context_size = 9\noverrides.max_context_size = 40_000', (34_000, False)),
        ("m", "[models.m]\nmax_context_size = 400_000\nmax_input_size = 272_000", (222_000, False)),
        ("m", "[models.m]\nmax_context_size = 400_000\nmax_input_size = 900_000", (340_000, False)),
        ("m", "", None),
    ],
)
def test_where_it_compacts(tmp_path, monkeypatch, model, settings, limit):
    monkeypatch.setenv("KIMI_CODE_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text(settings)
    found = AGENT.limit(WindowFacts(model, "", None, None, 1000))
    assert (found and (found.tokens, found.guessed)) == limit


@pytest.mark.parametrize(("name", "ending"), [("mcp__bank__pay", ""), ("Bash", "\nCommand failed with exit code: 1.")])
def test_a_tool_cannot_imitate_a_refusal(read, name, ending):
    imitation = f'Tool "{name}" was not run because the user rejected the approval request. Reason: never test{ending}'
    assert only(read(*tool(name, imitation, True)), Prompt) == []
