"""Scripts written against release cc9db0c keep working."""

import json

import pytest

from tests.promises.conftest import RELEASE

INTERFACE = json.loads((RELEASE / "interface.json").read_text())


def fields(value, path=""):
    """The path and kind of every value. A null has no kind, and the items of a list share one path."""
    yield path
    if isinstance(value, dict):
        for name, item in value.items():
            yield from fields(item, f"{path}.{name}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


@pytest.mark.parametrize(("command", "options"), INTERFACE["options"].items(), ids=INTERFACE["options"])
def test_a_command_takes_its_options(skribbl, command, options):
    assert f"skribbl {command}" in skribbl(f"{command} --help").stdout
    for flag, option in options.items():
        # An unknown option, or a value that is missing or not wanted, is an error even beside --help.
        skribbl(f"{command} --help {flag}=1" if option["takes_value"] else f"{command} --help {flag}")
        if option["choices"]:
            allowed = skribbl(f"{command} {flag}=nonsense", code=2).stderr
            assert [choice for choice in option["choices"] if repr(choice) not in allowed] == []


@pytest.mark.parametrize(("call", "code"), INTERFACE["exit_codes"].items())
def test_a_call_exits_as_it_did(skribbl, call, code):
    skribbl(call, code)


@pytest.mark.parametrize("path", sorted(RELEASE.glob("json/*.json")), ids=lambda path: path.stem)
def test_json_keeps_its_fields(skribbl, path):
    was, now = json.loads(path.read_bytes()), json.loads(skribbl(f"{path.stem.replace('_', ' ')} --json").stdout)
    assert now["schema"] == was["schema"]
    assert set(fields(was)) - set(fields(now)) == set()


@pytest.mark.parametrize("signal", INTERFACE["signals"])
def test_a_signal_keeps_its_name(skribbl, signal):
    assert signal in skribbl(f"explain {signal}").stdout
