import json

import pytest

from app.mcp.tools import find_tool
from tests.credentials import github_token
from tests.mcp_client import mcp_agent
from tests.support import make_project
from vault.access.call import Call
from vault.access.callers import caller_for
from vault.access.scope import store_to_write
from vault.errors import ApprovalPending, Denied, NotFound, VaultError
from vault.operations.base import Scoped
from vault.operations.relations import BULK_LINK

PROJECT, DECISION = "projects/my-project.md", "decisions/architecture.md"
TYPES = """related_to supersedes depends_on contradicts specializes part_of alternative_to builds_on
    calls imports inherits elaborates cause_effect""".split()  # noqa: SIM905


class Graph:
    def __init__(self, agent):
        self.agent = agent

    def __call__(self, action, **arguments):
        use = find_tool("knowledge_graph").use({"action": action, **arguments})
        return self.agent.call_raw(use.operation, use.arguments)

    def link(self, source, target, rel_type="calls", **arguments):
        return self("link", source=source, target=target, rel_type=rel_type, **arguments)

    def pairs(self, **arguments):
        return [(edge["source"], edge["target"]) for edge in self("list", **arguments)["edges"]]

    def periods(self, **arguments):
        return [(edge["valid_from"], edge["valid_to"]) for edge in self("list", **arguments)["edges"]]

    def depths(self, entry, **arguments):
        return {node["path"]: node["depth"] for node in self("traverse", entry=entry, **arguments)["nodes"]}


@pytest.fixture
def graph(vault):
    return Graph(vault.agent())


def calls(*pairs, **terms):
    return [{"source": source, "target": target, "rel_type": "calls", **terms} for source, target in pairs]


async def test_every_action_through_a_real_client(vault):
    async with mcp_agent(vault.home, cwd=make_project(vault.folder, "shop")) as agent:

        async def do(action, **arguments):
            return await agent.do("knowledge_graph", action=action, **arguments)

        ends = {"source": PROJECT, "target": DECISION}
        edge = {**ends, "rel_type": "depends_on", "strength": 0.5, "origin": "manual"}
        edge |= {"valid_from": None, "valid_to": None, "location": "project", "context": "default"}
        assert await do("link", **ends, rel_type="depends_on", valid_from=None) == edge | {"created": True}
        assert await do("list", entry=DECISION, rel_type="depends_on") == {
            "edges": [edge],
            "next_cursor": None,
        }
        walked = await do("traverse", entry=PROJECT, depth=2, direction="outbound", as_of="2026-01-01")
        assert walked["nodes"] == [{"path": PROJECT, "depth": 0}, {"path": DECISION, "depth": 1}]
        assert walked["edges"] == [edge]
        assert await do("invalidate", **ends) == {"updated": 1, "valid_to": "2026-03-02"}
        code = calls(("code:src/a.ts::f", "code:src/b.ts::g"), strength=1, origin="tree-sitter")
        assert (await do("bulk_link", edges=code))["created"] == 1
        assert await do("unlink_by_origin", origin="tree-sitter") == {"removed": 1}
        assert await do("unlink", **ends) == {"removed": 1}
        assert (await do("list"))["edges"] == []
        assert "bulk_link" in await agent.failure("knowledge_graph", action="merge")


def test_each_type_is_an_edge_of_its_own(graph):
    for rel_type in TYPES:
        graph.link("a", "b", rel_type)
    assert not graph.link("a", "b", " Depends-On", strength=0)["created"]
    assert [edge["strength"] for edge in graph("list", rel_type="depends_on")["edges"]] == [0]
    assert graph("invalidate", source="a", target="b", rel_type="imports")["updated"] == 1
    assert graph("unlink", source="a", target="b", rel_type="calls") == {"removed": 1}
    assert graph("unlink", source="b", target="a") == {"removed": 0}
    assert graph("unlink", source="a", target="b") == {"removed": 12}
    assert graph.link("a", "b")["created"]


def test_a_relation_that_holds_again_keeps_both_periods(vault, graph):
    graph.link("a", "b", valid_from="2025-01-01")
    graph("invalidate", source="a", target="b", valid_to="2025-06-01")
    graph.link("a", "b", valid_from="1 September 2025")
    assert not graph.link("a", "b")["created"]
    vault.restart()
    graph = Graph(vault.agent())
    first, second = ("2025-01-01", "2025-06-01"), ("2025-09-01", None)
    assert graph.periods() == [first, second]
    days = ["2024-12-31", "2025-01-01", "2025-06-01", "2025-09-01"]
    assert [graph.periods(as_of=day) for day in days] == [[], [first], [], [second]]
    assert graph.depths("a", as_of="2025-07-01") == {"a": 0}
    assert graph("invalidate", source="a", target="b")["updated"] == 1
    graph.link("a", "b")
    vault.clock.advance(hours=1)
    graph("invalidate", source="a", target="b")
    today = ("2026-03-02T09:00:00Z", "2026-03-02T10:00:00Z")
    assert graph.periods() == [first, ("2025-09-01", "2026-03-02"), today]


def test_a_walk_keeps_to_its_direction_and_depth_and_ends_in_a_cycle(graph):
    graph("bulk_link", edges=calls("ab", "bc", "cd", "da"))
    assert graph.depths("a") == {"a": 0, "b": 1, "d": 1, "c": 2}
    assert graph.depths("a", direction="outbound") == {"a": 0, "b": 1, "c": 2}
    assert graph.depths("A", direction="inbound", depth=1) == {"a": 0, "d": 1}
    assert len(graph("traverse", entry="a", depth=10)["edges"]) == 4
    assert graph.pairs(entry="a", direction="inbound") == [("d", "a")]
    assert graph("traverse", entry="nowhere")["notes"]


@pytest.mark.parametrize("action", ["list", "traverse"])
def test_pages_add_up_to_the_whole(graph, action):
    graph("bulk_link", edges=calls(*(("hub", f"leaf {number}") for number in range(300))))
    pages = [graph(action, entry="hub")]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(graph(action, entry="hub", cursor=cursor))
    whole = graph(action, entry="hub", limit=300)
    for part in whole.keys() - {"next_cursor"}:
        assert [each for page in pages for each in page[part]] == whole[part]
    if action == "list":
        assert [len(page["edges"]) for page in pages] == [200, 100]
    else:
        assert all(11_000 < len(json.dumps(page, separators=(",", ":"))) < 12_300 for page in pages[:-1])
        assert pages[0]["next_cursor"] in pages[0]["notes"][0]
        assert len(graph(action, entry="hub", limit=300, budget_tokens=1)["edges"]) == 1


def test_a_batch_reports_repeats_and_recursion(graph):
    graph.link("a", "b")
    reply = graph("bulk_link", edges=calls("ab", "bc", "cc"), origin="script")
    assert (reply["created"], reply["existing"], len(reply["notes"])) == (1, 1, 1)
    assert graph("unlink_by_origin", origin="script") == {"removed": 1}
    assert graph.pairs() == [("a", "b")]


def test_ingested_names_are_found_and_differ_by_case(vault, graph):
    call = Call(vault.services, caller_for(vault.services, vault.identity("ingest")))
    names = ["code:src/a.ts::user", "code:src/a.ts::User", "code:src/b.ts::save"]
    with call.db.transaction():
        nodes = [call.write.entity(store_to_write(call, Scoped()), name) for name in names]
        call.write.link(nodes[0], nodes[1], "calls", origin="tree-sitter")
        call.write.link(nodes[1], nodes[2], "imported as", origin="tree-sitter")
    assert graph.depths(names[1], direction="outbound") == {names[1]: 0, names[2]: 1}
    assert graph.pairs(rel_type="imported as") == [(names[1], names[2])]


def test_ids_and_names_join_stores_but_never_projects(vault, graph):
    ours, shared = (
        graph.agent.remember("We queue", context="ops"),
        graph.agent.remember("Be kind", location="global"),
    )
    assert graph.link(shared, ours)["context"] == "ops"
    graph.link(ours, "redis")
    graph.link("redis", "linux", location="global")
    assert graph.depths(shared, depth=3) == {shared: 0, ours: 1, "redis": 2, "linux": 3}
    assert graph("traverse", entry=ours)["nodes"][0]["text"] == "We queue"
    assert graph.pairs(context="ops") == [(shared, ours), (ours, "redis")]
    other = Graph(vault.agent(project="blog"))
    assert other.pairs() == [("redis", "linux")]
    assert (other.depths(shared), other.depths(ours)) == ({shared: 0}, {})
    left_alone = graph("unlink", source="redis", target="linux")
    assert (left_alone["removed"], len(left_alone["notes"])) == (0, 1)
    assert graph("unlink", source=shared, target=ours) == {"removed": 1}


def test_what_may_not_be_read_is_not_shown_walked_through_or_removed(vault, graph):
    hidden = graph.agent.remember("Pay review", level="sensitive")
    graph("bulk_link", edges=calls(("a", hidden), (hidden, "b")))
    vault.set_policy("supervisor: {rules: [{agent: intern, level: sensitive, action: deny}]}")
    graph, intern = Graph(vault.agent()), Graph(vault.agent("intern"))
    assert (intern.pairs(), intern.depths("a")) == ([], {"a": 0})
    assert intern("unlink_by_origin", origin="manual") == {"removed": 0}
    with pytest.raises(Denied):
        intern.link("c", hidden)
    assert graph.depths("a") == {"a": 0, hidden: 1, "b": 2}
    assert vault.sql("SELECT agent FROM audit WHERE event = 'read' AND memory = ?", hidden) == [("coder",)]
    graph.agent.do("forget", id=hidden)
    assert graph.pairs() == []
    with pytest.raises(NotFound):
        graph.link("a", hidden)


@pytest.mark.parametrize("action", ["link", "bulk_link", "unlink", "invalidate", "unlink_by_origin"])
def test_a_change_to_a_global_edge_is_denied_or_held(vault, graph, action):
    one, two = (graph.agent.remember(text, location="global") for text in ("Use tabs", "Use vim"))
    graph.link(one, two)
    arguments = {
        "link": {"source": two, "target": one, "rel_type": "calls"},
        "bulk_link": {"edges": calls("ab"), "location": "global"},
        "unlink_by_origin": {"origin": "manual", "location": "global"},
    }.get(action, {"source": one, "target": two})
    before = graph("list")
    for effect, error in (("deny", Denied), ("ask", ApprovalPending)):
        vault.reviewer().do("policy.set", text=f"global_writes: {effect}")
        with pytest.raises(error):
            graph(action, **arguments)
        assert graph("list") == before
    vault.reviewer().approve_next()
    assert graph("list") != before


def test_bad_input_names_its_field_and_stores_nothing(vault, graph):
    graph.link("x", "y", valid_from="2026-01-01")
    [good] = calls("ab")
    bad_edges = [
        ({"rel_type": "likes"}, "invalid: .*rel_type: .*related_to.*cause_effect"),
        ({"strength": 1.5}, "invalid: .*strength: must be from 0 to 1"),
        ({"valid_from": "soon"}, "invalid: .*valid_from: .*2026-03-01"),
        ({"valid_from": "2026-02-01", "valid_to": "2026-01-01"}, "invalid: .*valid_to: "),
        ({"source": " "}, "invalid: .*source: "),
        ({"origin": "automatic"}, "invalid: .*origin: "),
        ({"target": github_token()}, "rejected: .*target: "),
        ({"target": "c", "origin": github_token()}, "rejected: .*origin: "),
    ]
    for action, arguments, message in [
        *(("link", good | bad, message) for bad, message in bad_edges),
        *(("bulk_link", {"edges": [good, good | bad]}, message) for bad, message in bad_edges),
        ("link", good | {"target": "a"}, "invalid: target: "),
        ("bulk_link", {"edges": [good] * 10_001}, "limit: edges: .*10000"),
        ("invalidate", {"source": "x", "target": "y", "valid_to": "2025-01-01"}, "invalid: valid_to: "),
        ("unlink", {"source": "x", "target": "y", "rel_type": "likes"}, "invalid: rel_type: .*calls"),
        ("list", {"rel_type": "likes"}, "invalid: rel_type: .*calls"),
        ("list", {"cursor": "step:1"}, "invalid: cursor: "),
        ("traverse", {}, "invalid: entry: is required"),
        ("traverse", {"entry": "x", "depth": 11}, "limit: depth: .*10"),
        ("traverse", {"entry": "x", "direction": "up"}, "invalid: direction: .*outbound"),
    ]:
        with pytest.raises(VaultError, match=f"^{message}"):
            graph(action, **arguments)
    assert graph.periods() == [("2026-01-01", None)]
    assert vault.sql("SELECT count(*) FROM nodes") == [(2,)]


def test_a_batch_that_would_overfill_the_vault_stores_nothing(vault):
    vault.set_policy("gc: {max_size_mb: 1}")
    edges = [{"source": f"a{n} " + "wide " * 300, "target": "b", "rel_type": "calls"} for n in range(250)]
    with pytest.raises(VaultError, match="the vault is full"):
        vault.agent().do(BULK_LINK.name, edges=edges)
    assert vault.sql("SELECT count(*) FROM edges") == [(0,)]


def test_a_long_list_with_repeats_joins_the_right_ends(graph):
    pairs = [(f"f{number}", f"f{number + 1}") for number in range(300)]
    graph.link(*pairs[40])
    again = calls(pairs[3], pairs[290], strength=0.9)
    reply = graph("bulk_link", edges=calls(*pairs) + again)
    assert (reply["created"], reply["existing"]) == (299, 3)
    for number in (3, 31, 32, 40, 255, 256, 290):
        name = f"f{number}"
        assert sorted(graph.pairs(entry=name)) == sorted(pairs[number - 1 : number + 1])
    assert {edge["strength"] for edge in graph("list", entry="f290")["edges"]} == {0.5, 0.9}
