from tests.app.tui.driving import fill, running, screen_text, see, settle, until
from widgets.graph.view import GraphView


async def press(pilot, *keys):
    for key in keys:
        await pilot.press(key)
        await settle(pilot)
    return screen_text(pilot.app)


def link(agent, source, kind, target, **dates):
    agent.do("edges.link", source=source, rel_type=kind, target=target, **dates)


async def test_moving_about_and_changing_what_is_drawn(vault, coder):
    link(coder, "web", "calls", "api")
    link(coder, "api", "depends_on", "mysql", valid_from="2025-01-01", valid_to="2025-06-01")
    link(coder, "api", "depends_on", "postgres", valid_from="2025-06-01")
    link(coder, "postgres", "part_of", "cluster")
    async with running(vault, section="graph", size=(80, 24)) as pilot:
        await see(pilot, "Around api")
        assert "╌depends_on╌" in screen_text(pilot.app) and "─calls─" in screen_text(pilot.app)
        assert "Around web" in await press(pilot, "left", "enter")
        assert "this calls api" in await press(pilot, "b")
        assert "more →" in await press(pilot, "d")
        outgoing = await press(pilot, "r")
        assert "cluster" in outgoing and "web" not in outgoing
        then = await press(pilot, "left_square_bracket")
        assert "as of 2025-01-01" in then and "─depends_on─" in then and "postgres" not in then
        assert "· now" in await press(pilot, "right_square_bracket", "right_square_bracket")
        assert "mysql" not in await press(pilot, "t", "space", "enter")
        only = await press(pilot, "t", "o", "enter")
        assert "mysql" in only and "cluster" not in only
        await press(pilot, "a")
        await fill(pilot, "2024-05-01")
        await see(pilot, "as of 2024-05-01")


async def test_jumping_opening_a_hub_by_mouse_and_live_changes(vault, coder):
    edges = [{"source": f"job{number}", "rel_type": "calls", "target": "queue"} for number in range(12)]
    coder.do("edges.bulk_link", edges=edges)
    async with running(vault, section="graph", size=(80, 24)) as pilot:
        await see(pilot, "8 more")
        view = pilot.app.screen.query_one(GraphView)
        x, y = next(box.middle for box in view.canvas.boxes.values() if box.lines == ["8 more"])
        await pilot.click(view, (x - view.origin[0], y - view.origin[1]), times=2)
        await see(pilot, "· incoming calls")
        assert "job0" in await press(pilot, "n", "n")
        await press(pilot, "slash")
        await fill(pilot, "job3")
        await see(pilot, "Around job3")
        link(coder, "job3", "imports", "job4")
        await see(pilot, "─imports─")
        for fact in ("retries twice", "runs at night", "needs a lock", "writes a report"):
            coder.remember(f"The export job {fact}", about=["job3"])
        assert "by community" in await press(pilot, "c", "c")
        await press(pilot, "m")
        await see(pilot, "largest first")
        assert "Around " in await press(pilot, "enter")
        await press(pilot, "o")
        await until(pilot, lambda: pilot.app.screen.section.NAME == "memories")


async def test_a_run_graph_is_coloured_by_severity(vault, coder):
    async with running(vault, section="graph") as pilot:
        await see(pilot, "Nothing to draw yet")
        coder.do("graph.create", graph_id="review")
        finding = {"type": "finding", "label": "[b]SQL injection", "severity": "critical"}
        edge = {"source": finding["label"], "type": "found_in", "target": "db.py"}
        coder.do("graph.add", graph_id="review", nodes=[finding], edges=[edge])
        await see(pilot, "─found_in─")
        assert "[b]SQL injection" in screen_text(pilot.app)
        assert "▲ critical" in await press(pilot, "c")


async def test_boxes_show_what_differs_and_its_kind_and_can_be_copied(vault, coder):
    def imports(path):
        return {"source": "", "relation": "imports", "path": path, "symbol": ""}

    paths = ["app/tui/audit/section.py", "app/tui/graph/section.py", "app/tui/entry/__init__.py"]
    coder.do("code.store", files=[{"path": "app/tui/main.py", "edges": list(map(imports, paths))}])
    async with running(vault, section="graph", size=(80, 24)) as pilot:
        await see(pilot, "Around main.py")
        boxes = pilot.app.screen.query_one(GraphView).canvas.boxes.values()
        assert {(*box.lines, box.look.tag) for box in boxes} == {
            ("main.py", "□ file"),
            ("audit/section.py", "□ file"),
            ("graph/section.py", "□ file"),
            ("entry/", "▣ package"),
        }
        await press(pilot, "y")
        assert pilot.app.clipboard == "code:app/tui/main.py"
        await press(pilot, "Y")
        assert vault.reviewer().do("show", id=pilot.app.clipboard)["text"] == "code:app/tui/main.py"


async def test_a_long_text_is_copied_whole(vault, coder):
    text = "The export job " + "runs at night and " * 30 + "then stops."
    memory = coder.remember(text, about=["export"])
    async with running(vault) as pilot:
        await pilot.app.screen.action_open("graph", memory)
        await see(pilot, "Around The export")
        await press(pilot, "y")
        assert pilot.app.clipboard == text
