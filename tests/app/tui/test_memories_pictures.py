import pytest

from tests.app.tui.driving import make_app, opened, screen_text, settle
from tests.app.tui.staging import opening_on, staged, still
from vault.formats.markdown_notes import Document

NOTES = """# Shop

## Never

- Force a push to `main`.
- Log a **card number**, even a part of one.

## Releases

Tag the commit, and see [the checklist](docs/release.md).

## Services

| service | port | is for |
|---|---|---|
| `api` | 8000 | orders, carts and all that the storefront asks for |
| `worker` | 8010 | refunds and mail |
"""


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_imported_facts_with_two_marked(snap_compare, tmp_path, size):
    async def run(pilot):
        await opened(pilot)
        await pilot.press("j", "space", "space", "g")
        await settle(pilot)
        await still(pilot)
        shown = screen_text(pilot.app)
        assert "2 marked" in shown
        assert "Never: Force a push to main." in shown
        assert "service  port  is for" in shown
        assert "? Help" in shown

    with staged(tmp_path) as stage, opening_on("memories"):
        for note in Document(NOTES, "notes").entries({}):
            stage.agent("coder").remember(note.opening + note.text, title=note.title)
            stage.clock.advance(hours=5)
        stage.settle()
        assert snap_compare(make_app(stage), terminal_size=size, run_before=run)
