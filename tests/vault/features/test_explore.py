import pytest

from vault.errors import Denied


def link(agent, *edges):
    agent.do("edges.bulk_link", edges=[{"source": a, "rel_type": kind, "target": b} for a, kind, b in edges])


def names(side):
    return [branch["node"]["text"] for branch in side["branches"]]


def test_a_hub_is_counted_in_part_and_its_pages_give_every_edge_once(vault, monkeypatch):
    monkeypatch.setattr("vault.graph.windows.WINDOW", 7)
    callers = [f"caller{number}" for number in range(20)]
    link(vault.agent(), ("app", "imports", "log"), *((name, "calls", "log") for name in callers))
    reviewer = vault.reviewer()
    around = reviewer.do("explore.around", room=4)
    assert around["centre"]["text"] == "log"
    assert reviewer.do("explore.around", node=around["centre"]["space"])["centre"] == around["centre"]
    assert names(around["inbound"]) == ["caller19", "caller18", "app"]
    hubs, paged = around["inbound"]["hubs"], []
    assert [(hub["count"], hub["exact"]) for hub in hubs] == [(5, False)]
    while hubs:
        page = reviewer.do("explore.around", room=4, opened=hubs[0]["bundle"])["inbound"]
        hubs, paged = page["hubs"], paged + names(page)
    assert paged == callers[::-1]


def test_a_cycle_ends_at_the_node_that_is_already_drawn(vault):
    link(vault.agent(), ("ping", "calls", "pong"), ("pong", "calls", "ping"))
    [first] = vault.reviewer().do("explore.around", depth=3, direction="outbound")["outbound"]["branches"]
    [second] = first["beyond"]["branches"]
    assert (first["repeated"], second["repeated"], second["beyond"]) == (False, True, None)


def test_what_is_forgotten_is_not_drawn_or_found_and_agents_may_not_look(vault):
    agent, reviewer = vault.agent(), vault.reviewer()
    agent.remember("Payments retry three times", about=["payments-api"])
    agent.do("forget", id=agent.remember("Payments retry twice", about=["payments-api"]))
    assert names(reviewer.do("explore.around")["inbound"]) == ["Payments retry three times"]
    for text, found in {
        "S-AP": ["payments-api"],
        'retry"': ["Payments retry three times"],
        "twice": [],
    }.items():
        assert [node["text"] for node in reviewer.do("explore.find", text=text)["nodes"]] == found
    with pytest.raises(Denied):
        agent.do("explore.around")


def test_code_is_drawn_as_what_it_is(vault):
    kinds = {
        "a/__init__.py": {"": "package"},
        "a/b.py": {"": "file", "run": "function", "_Job": "class", "_Job.stop": "method"},
        "a/c.go": {"Bag": "type", "Bag.Get": "method", "Use": "function", "Id": "symbol"},
        "a/d.tsx": {"Page": "function", "Store": "class", "Store.load": "method", "draw": "function"},
    }
    calls = {"a/c.go": ("Use", "Bag.Get"), "a/d.tsx": ("Page", "draw")}
    files = [{"path": path, "symbols": list(filter(None, symbols))} for path, symbols in kinds.items()]
    for file in files[2:]:
        source, symbol = calls[file["path"]]
        file["edges"] = [{"source": source, "relation": "calls", "path": file["path"], "symbol": symbol}]
    vault.agent().do("code.store", files=files)

    drawn = {
        node["text"]: node["kind"] for node in vault.reviewer().do("explore.find", text="code:")["nodes"]
    }
    for path, symbols in kinds.items():
        assert {name: drawn[f"code:{path}::{name}".removesuffix("::")] for name in symbols} == symbols
