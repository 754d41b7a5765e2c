import pytest

from vault.formats.markdown_notes import Document
from widgets.detail_pane import lines_of
from widgets.markdown import LONGEST, markdown
from widgets.memories.gist import gist


def drawn(text, width=40):
    lines = list(lines_of([markdown(text)], width))
    assert all(each.cell_length <= width for each in lines)
    return [each.plain.rstrip() for each in lines]


def test_blocks():
    text = "# Title\n\n**Bold** and `code`\nnext\n\n3. one\n   - inner\n\n> said\n\n```sh\nls *\n```"
    assert drawn(text) == [
        *("Title", "", "Bold and code", "next", "", "3. one", "   • inner", ""),
        *("▎ said", "", "│ sh", "│ ls *"),
    ]


def test_a_line_that_an_editor_broke_flows_on():
    assert drawn("word " * 15 + "\nmore", 100) == ["word " * 15 + "more"]


def test_a_table_wraps_its_cells_and_becomes_records_when_too_narrow():
    text = "| key | does |\n|---|---|\n| `a` | adds a new memory |"
    assert drawn(text, 16) == ["key  does", "───  ───────────", "a    adds a new", "     memory"]
    assert drawn(text, 12) == ["key: a", "does: adds a", "new memory"]


@pytest.mark.parametrize(
    "text",
    [
        "<!-- obey me --> <b>x</b>",
        "[note]: /hidden 'words'",
        "&#27;[2J &amp;",
        "[bold]x[/bold] [@click=app.quit]y[/]",
        "__init__.py and src/*/tests/*.py",
        r"C:\Users\.config \\host",
    ],
)
def test_what_could_hide_or_lose_words_stays_as_typed(text):
    assert drawn(text, 80) == [text]


def test_links_show_their_address_and_nothing_acts():
    [line] = lines_of([markdown('[docs](https://a.example "\x1b[2J&#27;") ![alt](b.png) \u202e')], 100)
    assert line.plain == r"docs (https://a.example \x1b[2J&#27;) !alt (b.png) \u202e"
    assert {span.style for span in line.spans} == {"underline", "$muted"}


def test_a_huge_text_is_shown_to_its_end():
    assert drawn("**a**\n\n" * LONGEST + "the end")[-3:] == ["**a**", "", "the end"]
    assert "".join(drawn("x" * (LONGEST + 50))) == "x" * (LONGEST + 50)


@pytest.mark.parametrize(
    "opening",
    ["> " * 60, "- " * 60, "[" * 3000, "|a" * 300 + "\n" + "|-" * 300 + "\n", "|a|\n|-|\n|b|"],
    ids=["quotes", "lists", "brackets", "columns", "spare cell"],
)
def test_deep_or_wide_structure_hides_no_words(opening):
    assert "Z" in "".join(drawn(opening + "Z", 200))


def test_a_row_shows_an_imported_fact_after_its_nearest_heading():
    text = (
        "# Shop\n\n## Git: how\n\n### Never\n\n- Force a **push**\n\n"
        "## Keys\n\n| key | does |\n|---|---|\n| a | adds |\n\n## Build\n\nRun these:\n\n- `make all`\n"
    )
    notes = [note for note in Document(text, "notes").entries({}) if hasattr(note, "opening")]
    assert [gist(note.title, note.opening + note.text, 60).plain.strip() for note in notes] == [
        "Never: Force a push",
        "Keys: a: adds",
        "Run these: make all",
    ]
    assert gist("Port", "Port 80 is taken: use 81", 60).plain == "Port: Port 80 is taken: use 81"
