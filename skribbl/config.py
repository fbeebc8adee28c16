"""The optional config.toml: its keys, their defaults, and errors that say what is allowed."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, inspect

from skribbl.errors import SkribblError, reason
from skribbl.storage import config_dir
from skribbl.text import clip, detect_encoding

MAX_NUMBER = 10**9
Tokens = Annotated[int, Meta(ge=1000, le=MAX_NUMBER)]
Attempts = Annotated[int, Meta(ge=2, le=MAX_NUMBER)]
Dollars = Annotated[float, Meta(ge=0, le=1e6)]
Via = Literal["agent", "claude-code", "codex", "endpoint", "command"]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of settings, in which a misspelt key is an error."""


class ContextConfig(Table, frozen=True):
    warn_at: Tokens | None = None  # by default 200k, or less on a small window
    limit: Tokens | None = None  # where sessions compact, if skribbl gets it wrong
    long_minutes: Annotated[int, Meta(ge=0, le=MAX_NUMBER)] = 0  # of work in one context; 0: no notice
    tokenizer: str = ""  # a copy of the o200k_base vocabulary


class HandoffConfig(Table, frozen=True):
    max_lines: Annotated[int, Meta(ge=12, le=MAX_NUMBER)] = 40
    max_chars: Annotated[int, Meta(ge=1500, le=MAX_NUMBER)] = 6000
    automatic: bool = False  # the pane writes the note when fill crosses the warning line


class SignalConfig(Table, frozen=True):
    enabled: bool = True
    threshold: Annotated[int, Meta(ge=1, le=MAX_NUMBER)] | None = None


class GuardConfig(Table, frozen=True):
    breaker: Literal["off", "warn", "stop"] = "stop"
    warn_after: Attempts = 3
    stop_after: Attempts = 5
    handoff: bool = True
    reground: bool = True
    carry_on: bool = True
    claim_check: Literal["off", "tell", "send-back"] = "tell"
    trim: bool = False


class NotifyConfig(Table, frozen=True):
    method: Literal["off", "bell", "terminal", "desktop"] = "bell"
    command: tuple[str, ...] = ()
    when_blocked: bool = True  # or failed
    when_waiting: bool = False
    min_seconds: Annotated[int, Meta(ge=0, le=MAX_NUMBER)] = 30


class AuditConfig(Table, frozen=True):
    via: Via = "agent"  # the one that wrote the session
    model: str = ""
    url: str = ""
    key_variable: str = ""  # the name of the environment variable that holds the endpoint's key
    command: tuple[str, ...] = ()
    timeout_seconds: Annotated[int, Meta(ge=1, le=MAX_NUMBER)] = 600  # of one call
    live: bool = False  # the pane audits at the end of a turn, within these limits for each session
    live_percent: Annotated[float, Meta(ge=0, le=100)] = 3
    live_max_dollars: Dollars = 2
    live_max_calls: Annotated[int, Meta(ge=0, le=MAX_NUMBER)] = 10
    max_tokens: Annotated[int, Meta(ge=6000, le=MAX_NUMBER)] = 100_000  # of one prompt; a longer session goes in parts


class McpConfig(Table, frozen=True):
    all_projects: bool = False


class PriceConfig(Table, frozen=True):
    """Dollars per million tokens. Cache rates that are left out equal the input rate."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None
    cache_write_1h: Dollars | None = None


class Config(Table, frozen=True):
    theme: str = "dark"
    context: ContextConfig = ContextConfig()
    handoff: HandoffConfig = HandoffConfig()
    guard: GuardConfig = GuardConfig()
    notify: NotifyConfig = NotifyConfig()
    audit: AuditConfig = AuditConfig()
    mcp: McpConfig = McpConfig()
    signals: dict[str, SignalConfig] = {}
    prices: dict[str, PriceConfig] = {}
    roots: dict[str, tuple[str, ...]] = {}  # more folders to search, by agent


def config_path() -> Path:
    return config_dir() / "config.toml"


def read_config(signals: Collection[str], agents: Collection[str]) -> Config:
    """The user's settings, given the names that are allowed under [signals] and [roots]."""
    path = config_path()
    if not os.path.lexists(path):  # a dangling link is an error
        return Config()
    data = read_toml(path)
    try:
        config = msgspec.convert(data, Config)
    except msgspec.ValidationError as error:
        raise SkribblError(f"{path}: {_first_error(data, inspect.type_info(Config), '') or error}") from None
    for table, allowed in (("signals", signals), ("roots", agents)):
        for name in getattr(config, table):
            if name not in allowed:
                raise SkribblError(f"{path}: unknown key {table}.{name}; allowed: {', '.join(allowed)}")
    return config


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file in UTF-8, UTF-16 or UTF-32."""
    import tomllib

    try:
        raw = path.read_bytes()
        return tomllib.loads(raw.decode(detect_encoding(raw)))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise SkribblError(f"{path}: line {line} is not {error.encoding.upper()}; save the file as UTF-8") from None
    except (OSError, ValueError, RecursionError) as error:
        raise SkribblError(f"{path}: {reason(error)}") from None


def _first_error(value: object, expected: inspect.Type, key: str) -> str | None:
    """The first thing wrong with a value. msgspec names neither a table's keys nor what would be right."""
    if isinstance(expected, inspect.UnionType):
        expected = expected.types[0]  # the other is None, which TOML cannot write
    if isinstance(value, dict) and isinstance(expected, inspect.StructType | inspect.DictType):
        prefix = f"{key}." if key else ""
        if isinstance(expected, inspect.DictType):
            fields = dict.fromkeys(value, expected.value_type)
        else:
            fields = {field.name: field.type for field in expected.fields}
            if missing := [field.name for field in expected.fields if field.required and field.name not in value]:
                if split := [name for name in value if isinstance(value[name], dict)]:
                    return f'{key}: put a name with a dot in quotes: "{key.partition(".")[2]}.{split[0]}"'
                return f"{prefix}{missing[0]} is missing"
        if unknown := [name for name in value if name not in fields]:
            return f"unknown key {prefix}{unknown[0]}; allowed: {', '.join(fields)}"
        return next(filter(None, (_first_error(value[name], fields[name], prefix + name) for name in value)), None)
    fits, allowed = _check_value(value, expected)
    return None if fits else f"{key} is {clip(repr(value), 80)}; allowed: {allowed}"


def _check_value(value: Any, expected: inspect.Type) -> tuple[bool, str]:
    """Whether the value is valid, and what would be."""
    match expected:
        case inspect.LiteralType(values=values):
            return value in values, ", ".join(f'"{choice}"' for choice in values)
        case inspect.IntType(ge=int(least)):
            return type(value) is int and least <= value <= MAX_NUMBER, f"a whole number from {least} to {MAX_NUMBER}"
        case inspect.FloatType(ge=least, le=most) if least is not None and most is not None:
            return type(value) in (int, float) and least <= value <= most, f"a number from {least:.0f} to {most:.0f}"
        case inspect.BoolType():
            return isinstance(value, bool), "true, false"
        case inspect.StrType():
            return isinstance(value, str), "text in quotes"
        case inspect.VarTupleType():
            return isinstance(value, list) and all(isinstance(item, str) for item in value), 'a list such as ["a", "b"]'
    return False, "a table"
