import pytest

from tests.app.tui.driving import fill, make_app, running, screen_text, see, settle, until
from tests.app.tui.staging import opening_on, still

STYLE = 120


def result(tool, rule, message, file, line, severity="low", **more):
    metadata = {"agent": tool, "rule": rule, "file": file, "line": line, "severity": severity}
    metadata |= {"security": tool == "Bandit", **more}
    return {"type": "finding", "label": f"{rule}: {message}", "metadata": metadata}


@pytest.fixture
def lint(vault):
    """More than two pages, with the linter's results first."""
    nodes = [
        result("ruff", "D102", "Missing docstring in public method", f"shop/views/page_{n % 9}.py", n + 1)
        for n in range(STYLE)
    ]
    nodes += [result("ruff", "T201", "`print` found", "shop/cart.py", n, fix="Remove it") for n in (4, 18)]
    shell = {"cwe": "CWE-78", "description": "The order's `name` reaches a shell.", "fix": "Pass a list"}
    nodes += [
        result("Bandit", "B101", "Use of assert detected", "shop/cart.py", 31),
        result("Bandit", "B602", "subprocess call with shell=True", "shop/labels.py", 52, "high", **shell),
        result("Bandit", "B108", "Probable insecure temp file", "shop/labels.py", 12, "medium"),
    ]
    agent = vault.agent("ci")
    agent.do("graph.create", graph_id="lint")
    agent.ids = [node["id"] for node in agent.do("graph.add", graph_id="lint", nodes=nodes)["nodes"]]
    return agent


def statuses(agent):
    return agent.do("graph.stats", graph_id="lint")["findings_by_status"]


def view(pilot):
    return pilot.app.workspace.section.view


def rules(pilot):
    return [row.metadata["rule"] for row in view(pilot).table.items]


async def press(pilot, *keys):
    for key in keys:
        await pilot.press(key)
        await settle(pilot)


async def test_one_key_triages_a_row_and_the_cursor_goes_on_to_the_next(vault, lint):
    async with running(vault, section="findings") as pilot:
        assert rules(pilot)[:4] == ["B602", "B108", "B101", "D102"]
        await pilot.press("x", "p")
        await settle(pilot)
        assert statuses(lint) == {"open": STYLE + 3, "fixed": 1, "false_positive": 1}
        assert view(pilot).current.metadata["rule"] == "B101"
        await press(pilot, "u", "u")
        assert statuses(lint) == {"open": STYLE + 5}
        await press(pilot, "y")
        assert pilot.app.clipboard.splitlines() == [
            "shop/labels.py:52: B602: subprocess call with shell=True",
            "The order's `name` reaches a shell.",
            "Fix: Pass a list",
        ]


async def test_marked_rows_take_a_note_that_can_be_searched(vault, lint):
    async with running(vault, "space", "space", "t", section="findings") as pilot:
        await see(pilot, "Triage 2 findings")
        await fill(pilot, "Only staff reach it")
        await see(pilot, "Marked 2 findings accepted")
        await press(pilot, "slash")
        await fill(pilot, "STAFF labels.py")
        await until(pilot, lambda: rules(pilot) == ["B602", "B108"])
        await see(pilot, "accepted · Only staff reach it")


async def test_a_whole_group_is_triaged_beyond_what_is_loaded_and_taken_back(vault, lint):
    lint.do("graph.triage", graph_id="lint", ids=lint.ids[:1], status="fixed", note="Wrote one")
    async with running(vault, "b", section="findings") as pilot:
        assert [row.name for row in view(pilot).table.items] == ["B602", "B108", "B101", "D102", "T201"]
        await press(pilot, "G", "k", "a")
        assert statuses(lint) == {"open": 5, "accepted": STYLE}
        assert view(pilot).table.items[-1].name == "D102"
        await press(pilot, "u")
        [fixed] = lint.do("graph.find", graph_id="lint", query={"status": "fixed"})["nodes"]
        assert (fixed["metadata"]["triage_note"], statuses(lint)["open"]) == ("Wrote one", STYLE + 4)
        await press(pilot, "b", "j", "enter")
        assert rules(pilot) == ["B101", "T201", "T201"]
        await press(pilot, "escape")
        assert view(pilot).current.name == "shop/cart.py"
        await press(pilot, "b")
        assert [(row.name, len(row.ids)) for row in view(pilot).table.items] == [("Bandit", 3), ("ruff", 122)]


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"rule": "t201"}, ["T201", "T201"]),
        ({"status": "fixed"}, ["B108"]),
        ({"status": "open", "tool": "Bandit"}, ["B602", "B101"]),
        ({"group": "high"}, ["B602"]),
    ],
)
async def test_filters(vault, lint, filters, found):
    lint.do("graph.triage", graph_id="lint", ids=lint.ids[-1:], status="fixed")
    async with running(vault, "f", section="findings") as pilot:
        await see(pilot, "Show only")
        for name, value in filters.items():
            pilot.app.screen.query_one(f"#{name}").value = value
        await press(pilot, "ctrl+o")
        await until(pilot, lambda: rules(pilot) == found)


async def test_a_fixed_finding_that_comes_back_is_listed_with_the_open_ones(vault, lint):
    again = result("Bandit", "B108", "Probable insecure temp file", "shop/labels.py", 12, "medium")
    lint.do("graph.triage", graph_id="lint", ids=lint.ids[-1:], status="fixed")
    async with running(vault, section="findings") as pilot:
        assert "B108" not in rules(pilot)
        lint.do("graph.add", graph_id="lint", nodes=[again])
        await see(pilot, "! still reported · B108")


async def test_another_section_can_point_at_a_finding_of_any_graph(vault, lint):
    vault.clock.advance(minutes=1)
    lint.do("graph.create", graph_id="later")
    async with running(vault, section="findings") as pilot:
        assert "No findings in this graph" in screen_text(pilot.app)
        await pilot.app.workspace.action_open("findings", lint.ids[STYLE])
        await until(pilot, lambda: view(pilot).current and view(pilot).current.id == lint.ids[STYLE])
        await see(pilot, "findings of lint")
        await press(pilot, "n")
        await see(pilot, "No findings in this graph")
        await press(pilot, "[", "j", "enter")
        await see(pilot, "findings of lint")


async def test_a_finding_leads_to_all_that_is_known_of_its_file(vault, lint):
    async with running(vault, "F", section="findings") as pilot:
        await until(pilot, lambda: view(pilot).NAME == "files")
        await see(pilot, "B108")
        assert "B101" not in screen_text(pilot.app)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        ("", "Pass a list"),
        ("bjjj", "120 findings, 116 open"),
        ("t", "Triage 1 finding"),
        ("v", "11 of 11 files covered"),
        ("vv", "119 open findings"),
        ("[", "coordinator ci"),
    ],
    ids=["list", "rules", "note", "coverage", "synthesis", "graphs"],
)
def test_picture(snap_compare, vault, lint, size, keys, shown):
    lint.do("graph.triage", graph_id="lint", ids=lint.ids[:4], status="accepted", note="Private pages")
    lint.do("graph.triage", graph_id="lint", ids=lint.ids[STYLE : STYLE + 2], status="fixed")

    async def run(pilot):
        await see(pilot, "B602")
        await press(pilot, *keys)
        await see(pilot, shown)
        await still(pilot)

    with opening_on("findings"):
        assert snap_compare(make_app(vault), terminal_size=size, run_before=run)
