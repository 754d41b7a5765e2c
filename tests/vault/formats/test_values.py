"""What `.env` and YAML values are read as, and what is said of those that are left out."""

import pytest

from tests.support import START
from vault.formats import env_file
from vault.formats.markdown_notes import Document
from vault.formats.pipeline_file import Pipeline
from vault.operations.importing import Problem


def read(*lines):
    entries, warnings = env_file.read("\n".join(lines) + "\n", ".env", START)
    values = {each.variable: each.value for each in entries if not isinstance(each, Problem)}
    return values, {each.line: each.message for each in entries if isinstance(each, Problem)}, warnings


@pytest.mark.parametrize(
    "line",
    [
        r"B_DIR='ab\\cd'",
        r"B_DIR='C:\out\'",
        r"export B_DIR = 'C:\out\' # note",
        r'B_DIR="C:\out\"',
        r'B_DIR="C:\temp"',
        "B_DIR='not closed",
        "B_DIR='one' two",
        "B_DIR: value",
        "B_DIR",
        "B_DIR=" + "x" * 70_000,
    ],
    ids=lambda line: line[:30],
)
def test_a_line_without_one_reading_is_named_and_its_neighbours_are_read(line):
    values, problems, _ = read("A=1", "", line, "C='x'", 'D="y"')
    assert values == {"A": "1", "C": "x", "D": "y"}
    assert list(problems) == [3]
    assert problems[3].startswith("B_DIR is left out: ")


@pytest.mark.parametrize(
    ("written", "value", "is_doubted"),
    [
        ("ab#cd", "ab#cd", True),
        ("ab #cd", "ab", True),
        ("`ab`", "`ab`", True),
        (r'"say \"hi\""', 'say "hi"', True),
        (r'"a\$b"', r"a\$b", True),
        (r'"one\ntwo"', "one\ntwo", False),
        (r"'C:\out#1' # it\'s", r"C:\out#1", False),
        (r"C:\out\\x # note", r"C:\out\\x", False),
        ("'one\ntwo'", "one\ntwo", False),
    ],
)
def test_a_value_that_most_readers_agree_on_is_read(written, value, is_doubted):
    values, problems, warnings = read(f"A={written}")
    assert (values, problems) == ({"A": value}, {})
    assert [warning[:10] for warning in warnings] == ["line 1: A "] * is_doubted


def test_empty_and_overridden_variables_are_named():
    values, _, warnings = read("A=old", r"A='a\\b'", "B=")
    assert values == {}
    assert warnings == ["line 1: A is left out: line 2 sets it again", "line 3: B is left out: it is empty"]


@pytest.mark.parametrize("last", ["Qz7rW==", "Qz7rWk=", "QZ7RW2QZ7RW2"])
def test_a_piece_of_a_key_is_never_given_as_a_name(last):
    _, problems, warnings = read("KEY=begin", last)
    assert problems or warnings
    assert "qz7" not in f"{problems}{warnings}".lower()


def test_front_matter_is_read_as_written():
    tags = ["no", "1.10", "010", "true", "12:30", "1_000", "2026-02-30", "null", "0x1F", "="]
    text = f"---\ntitle: 3.10\ntype: Off\non: call\ntags: [{', '.join(tags)}]\n---\n- Builds use ninja\n"
    entity, field, fact = Document(text, "note").entries({})
    assert (entity.name, entity.entity_type, field.text, fact.tags) == ("3.10", "Off", "on: call", tags)


def test_a_pipelines_names_are_read_as_written():
    pipeline = Pipeline("name: 1.10\nnodes: [{id: no, type: KnowledgeCurator, config: {graph_id: 010}}]", "p")
    assert (pipeline.name, pipeline.steps[0].id, pipeline.steps[0].graph_id) == ("1.10", "no", "010")


def test_a_policy_keeps_its_names_and_converts_its_flags_and_numbers(vault):
    vault.set_policy("""
        export_policy:
          blocked_destinations: [no, 1.10]
          internal_data: {strip_agent_ids: Yes}
        backup: {keep: 010, interval_hours: 12.0}
    """)
    policy = vault.services.policy
    assert policy.export_policy.blocked_destinations == ["no", "1.10"]
    assert policy.export_policy.internal_data.strip_agent_ids is True
    assert (policy.backup.keep, policy.backup.interval_hours) == (10, 12)
