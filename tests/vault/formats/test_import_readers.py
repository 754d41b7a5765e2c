"""Whatever a file holds, its reader gives entries, problems or a clean refusal."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vault.errors import VaultError
from vault.formats import notebook
from vault.formats.markdown_blocks import blocks_of
from vault.formats.markdown_notes import Document
from vault.formats.source import Source
from vault.operations.importing import NodeEntry, NoteEntry

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

PIECES = [
    *(
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "\t",
        "- ",
        "1. ",
        "# ",
        "> ",
        "```",
        "---\n",
        "===\n",
        "<div>",
        "<!--",
        "|",
    ),
    *(
        "[[",
        "]]",
        "[",
        "]",
        "{",
        "}",
        '"',
        "'",
        "\\",
        "=",
        ": ",
        "title: ",
        "tags: ",
        "&a ",
        "*a",
        "!!set ",
        "? ",
    ),
    *(
        "word",
        "A",
        "2020-13-45",
        "\ufeff",
        "\u2028",
        '{"type":"entity","name":',
        "<!-- lockleaf:node ",
        "<graph>",
    ),
]
soup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)
OPENINGS = [
    ("a.md", ""),
    ("a.md", "---\ntype: "),
    ("a.md", notebook.OPENING + "\n- a <!-- lockleaf:node "),
    (".env", "A="),
    ("a.jsonl", '{"type":"_aim"}\n'),
    ("a.json", '{"graph_id":"a","edges":[],"nodes":'),
    ("a.graphml", "<graphml>"),
    ("a.archive", '{"format":"lockleaf-archive"'),
]


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with suppress(VaultError):
        for part in Source(path, unwrap=None).parts({}):
            for entry in part.entries:
                assert json.loads(entry.model_dump_json())["line"] >= 1


@pytest.mark.parametrize(("name", "opening"), OPENINGS)
@quick
@given(text=soup, closing=st.sampled_from([b"", b"\n---\n", b"}", b"\xff", b"</graphml>"]))
def test_any_text_is_read_or_refused(tmp_path, name, opening, text, closing):
    read(tmp_path / name, (opening + text).encode() + closing)


@quick
@given(st.dictionaries(st.sampled_from([*NodeEntry.model_fields, "store", "data"]), values, max_size=3))
def test_any_node_is_read_or_refused(tmp_path, fields):
    node = {"id": "1", "type": "fact", "label": "a", "store": "a/b"} | fields
    read(tmp_path / "a.json", json.dumps({"graph_id": "a", "nodes": [node], "edges": [node]}))


@pytest.mark.parametrize(("name", "opening"), OPENINGS)
def test_huge_lines_and_deep_nesting_end(tmp_path, name, opening):
    for piece in ("[", " ", "- ", "> ", "`", '{"type":', "<a>", "[[a", '"'):
        read(tmp_path / name, opening + "a"[: piece == " "] + piece * 3_000 + "x\n---\n")


def test_pasted_bullets_are_bullets():
    blocks = blocks_of(["#\xa0Build", "-\xa0One", "-\xa0Two"])
    assert [(block.text, block.headings[0].text) for block in blocks] == [("One", "Build"), ("Two", "Build")]


@settings(quick, max_examples=300)
@given(soup)
def test_markdown_loses_no_word(text):
    lines = text.replace("\r", "\n").split("\n")
    blocks = list(blocks_of(lines))
    headings = {heading for block in blocks for heading in block.headings}
    kept = " ".join(item.text for item in (*blocks, *headings))
    assert len(re.findall("word", kept)) == text.count("word")


def facts(text):
    entries = Document(text, "0007-queue").entries({})
    return [entry.opening + entry.text for entry in entries if isinstance(entry, NoteEntry)]


@settings(quick, max_examples=300)
@given(soup)
def test_grouping_loses_no_word(text):
    text = "Start\n\n" + text.replace("\r", "\n").replace("word", "w{}d")
    words = [f"w{number}d" for number in range(text.count("w{}d"))]
    for number in range(len(words)):
        text = text.replace("w{}d", words[number], 1)
    kept = " ".join(facts(text))
    assert [word for word in words if word not in kept] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# Use Kafka\n## Status\nRejected\n## Decision\nWe use it.",
            ["Use Kafka (Rejected) > Status: Rejected", "Use Kafka (Rejected) > Decision: We use it."],
        ),
        ("## Status\nRejected", ["0007-queue (Rejected) > Status: Rejected"]),
        ("No mocks.\n\n**Why:** They hid a bug.\n\n**How:**\n- Use the database", None),
        ("1. Stop it\n2. Start it", None),
        ("Drop the table.\n\nBut only in tests.", None),
        ("- Poll each minute\n\nThis spares the server.", None),
        ("Pairs are joined, for example:\n- GBPUSD\n- EURUSD", None),
        (
            "**Never:**\n- Push\n\n**Always:**\n- Lint\n\nBe brief",
            ["Never: Push", "Always: Lint", "Be brief"],
        ),
        ("**Examples**\n\n`f(1)`\n\nLint first", ["**Examples**\n\n`f(1)`", "Lint first"]),
        ("Examples\n\n    f(1)\n\n- Lint first", ["Examples\n\n    f(1)", "Lint first"]),
        ("Example:\n\n> f(1)\n\n- Lint first", ["Example:\n\n> f(1)", "Lint first"]),
        ("Examples:\nf(1)\n- Lint first", ["Examples:\nf(1)", "Lint first"]),
        ("**Bad example**\n\nf(1)\n\nf(2)", ["Bad example: f(1)", "Bad example: f(2)"]),
        ("1. Never:\n- Push\n2. Lint", ["Never: Push", "Lint"]),
        ("---\nowner: Ops\n---\n# Queue\nIt is slow", ["Queue: owner: Ops", "Queue: It is slow"]),
    ],
)
def test_a_fact_can_be_read_alone(text, expected):
    assert facts(text) == (expected or [text])


@pytest.mark.parametrize("before", ["", "---\ntitle: note\npermalink: note\n---\n\n"])
def test_front_matter_that_is_not_yaml_or_comes_second_is_kept(before):
    text = f"{before}---\ntitle: Billing: retry rules\ntags:\n- pay\n---\n- Thrice\n- needs [[Bank]]"
    entity, *_, fact, link = Document(text, "note").entries({})
    assert (entity.name, fact.tags, link.relation_type) == ("Billing: retry rules", ["pay"], "needs")


def test_json_lines_with_another_key_for_the_type_are_told_so(tmp_path):
    (path := tmp_path / "memory.jsonl").write_text('{"_type": "entity", "name": "ci"}')
    with pytest.raises(VaultError, match='has "_type" where each line needs "type"'):
        Source(path, unwrap=None)


@quick
@given(soup | st.text())
def test_escaped_text_is_one_line_and_comes_back(text):
    escaped = notebook.escape(text)
    assert (len(escaped.splitlines()) <= 1, notebook.unescape(escaped.strip())) == (True, text)
