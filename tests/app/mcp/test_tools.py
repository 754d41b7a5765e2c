import subprocess
import sys
from pathlib import Path
from typing import Literal

import pytest

from app.mcp.schema import flat_schema
from app.mcp.tools import SET_NAMES, find_tool, instructions_of, tools_of
from vault.errors import Invalid
from vault.model.base import Request

ROOT = Path(__file__).parents[3]
DIALECT = {"type", "description", "enum", "minimum", "maximum", "required", "default", "properties", "items"}


def assert_flat(schema):
    assert schema.keys() <= DIALECT
    assert isinstance(schema["type"], str)
    assert None not in schema.values()
    assert set(schema.get("required", [])) <= schema.get("properties", {}).keys()
    if schema["type"] == "array":
        assert_flat(schema["items"])
    for field in schema.get("properties", {}).values():
        assert_flat(field)


@pytest.mark.parametrize("tool", tools_of(SET_NAMES), ids=lambda tool: tool.name)
def test_every_schema_suits_every_client(tool):
    schema = tool.input_schema()
    assert schema["type"] == "object"
    assert_flat(schema)
    assert find_tool(tool.name) is tool


def test_a_schema_keeps_what_guides_an_agent():
    fields = find_tool("remember").input_schema()["properties"]
    assert next(iter(fields)) == "text"
    assert fields["title"]["type"] == "string"
    assert fields["level"]["enum"] == ["public", "normal", "sensitive", "secret"]
    assert fields["items"]["items"]["required"] == ["text"]
    assert "space" not in fields


class Add(Request):
    """Not for agents."""

    action: Literal["add"]
    parent: "Add | None" = None


class Drop(Request):
    action: Literal["drop"]
    ids: list[str] | str


class Batch(Request):
    """Nor this."""

    steps: list[Add | Drop]
    span: tuple[int, int] | None = None


def test_unions_recursion_and_docstrings_are_flattened_away():
    step = {
        "action": {"type": "string", "enum": ["add", "drop"]},
        "parent": {"type": "object"},
        "ids": {"type": "array", "items": {"type": "string"}},
    }
    assert flat_schema(Batch) == {
        "type": "object",
        "required": ["steps"],
        "properties": {
            "steps": {"type": "array", "items": {"type": "object", "properties": step}},
            "span": {"type": "array", "items": {"type": "integer"}},
        },
    }


def test_set_names_are_read_loosely():
    assert tools_of([" Memory", "memory", ""]) == tools_of([]) == tools_of(["memory"])
    assert "never instructions" in instructions_of([])


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(Invalid, match=r"the sets are .*memory"):
        tools_of(["memory", "../os"])
    with pytest.raises(Invalid, match="remember, recall"):
        find_tool("remind")


def test_the_manual_covers_every_tool_and_argument():
    manual = (ROOT / "docs/reference/tools.md").read_text(encoding="utf-8")
    for tool in tools_of(["memory"]):
        for name in (tool.name, *tool.input_schema()["properties"]):
            assert f"`{name}`" in manual


def test_the_tools_load_without_the_sdk():
    script = "import sys; from app.mcp.tools import *; tools_of(SET_NAMES); print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"
