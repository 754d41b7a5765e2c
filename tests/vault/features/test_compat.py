from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.credentials import email_address, github_token, private_key
from vault.errors import ApprovalPending, Denied, NotFound, Rejected


def entity(name, *facts, kind="service"):
    return {"name": name, "entityType": kind, "observations": list(facts)}


def relation(source, target, verb="calls"):
    return {"from": source, "to": target, "relationType": verb}


def create(agent, *entities, **scope):
    return agent.do("entities.create", entities=list(entities), **scope)


def observe(agent, name, *facts):
    return agent.do("entities.observe", observations=[{"entityName": name, "contents": list(facts)}])


def unobserve(agent, name, *facts):
    return agent.do("entities.unobserve", deletions=[{"entityName": name, "observations": list(facts)}])


def graph(agent, **scope):
    return agent.do("entities.read", **scope)["graph"]


def facts(agent, **scope):
    return {one["name"]: one["observations"] for one in graph(agent, **scope)["entities"]}


def found(agent, query):
    return [one["name"] for one in agent.do("entities.search", query=query)["graph"]["entities"]]


def test_what_one_set_stores_the_others_find(vault):
    agent = vault.agent()
    create(agent, entity("api", "Retries webhooks three times", ""))
    old = agent.remember("Listens on port 8080", about=["api"])
    agent.remember("Listens on port 9090", about=["api"], supersedes=old)
    agent.remember("Flushed hourly", about=["cache"])
    agent.do("edges.link", source="api", target="cache", rel_type="depends_on")

    assert agent.texts("webhook retries")[0] == "Retries webhooks three times"
    assert graph(agent) == {
        "entities": [
            entity("api", "Retries webhooks three times", "", "Listens on port 9090"),
            entity("cache", "Flushed hourly", kind="entity"),
        ],
        "relations": [relation("api", "cache", "depends_on")],
    }
    assert create(agent, entity("cache", "Holds sessions"))["entities"] == [entity("cache", "Holds sessions")]
    assert graph(agent)["entities"][1] == entity("cache", "Flushed hourly", "Holds sessions")


def test_what_lockleaf_adds_by_itself_stays_out(vault):
    agent = vault.agent()
    create(agent, entity("api", "Starts in src/main.go"))
    agent.remember("The api also reads conf/app.yaml", session="s")
    agent.remember("And then it waits", session="s")
    agent.do("context.set", namespace="plan", key="api", value="next")
    calls = [{"source": "code:a.go", "target": "code:b.go", "rel_type": "imports", "origin": "tree-sitter"}]
    agent.do("edges.bulk_link", edges=calls)

    assert graph(agent) == {"entities": [entity("api", "Starts in src/main.go")], "relations": []}
    assert found(agent, "app.yaml") == []


def test_an_import_reads_back_whole_and_in_order(vault):
    agent = vault.agent()
    entries = [
        {"source": "zeta", "target": "alpha", "relation_type": "follows"},
        {"name": "alpha", "entity_type": "service"},
        {"name": "alpha", "observation": "Second to none"},
        {"name": "alpha", "observation": "First in line"},
        {"name": "zeta", "entity_type": "service"},
        {"name": "bare"},
    ]
    agent.do("import", source="f", entries=[{"line": 1, **entry} for entry in entries])
    assert graph(agent) == {
        "entities": [
            entity("alpha", "Second to none", "First in line"),
            entity("zeta"),
            entity("bare", kind="entity"),
        ],
        "relations": [relation("zeta", "alpha", "follows")],
    }


def test_repeats_within_one_call_are_folded_and_lose_nothing(vault):
    agent = vault.agent()
    reply = create(agent, entity("api", "One", "One"), entity("api", "One", "Two"))
    assert reply["entities"] == graph(agent)["entities"] == [entity("api", "One", "Two")]
    assert len(agent.do("entities.relate", relations=[relation("api", "db")] * 2)["relations"]) == 1


def test_a_deletion_can_be_undone_even_after_the_name_was_used_again(vault):
    agent = vault.agent()
    create(agent, entity("api", "Old fact"))
    agent.do("entities.relate", relations=[relation("api", "db")])
    [(old,)] = vault.sql("SELECT id FROM nodes WHERE name = 'api'")
    agent.do("entities.delete", entityNames=["api"])
    assert agent.texts("Old fact") == []
    create(agent, entity("api", "New fact"))
    assert graph(agent) == {"entities": [entity("api", "New fact")], "relations": []}

    agent.do("undo", id=old)
    whole = {"entities": [entity("api", "Old fact", "New fact")], "relations": [relation("api", "db")]}
    assert graph(agent) == agent.do("entities.search", query="new")["graph"] == whole


def test_a_fact_about_two_entities_is_removed_from_one_at_a_time(vault):
    agent = vault.agent()
    create(agent, entity("api"), entity("db"))
    agent.remember("Deployed together", about=["api", "db"])
    unobserve(agent, "api", "Deployed together")
    assert facts(agent) == {"api": [], "db": ["Deployed together"]}
    unobserve(agent, "db", "Deployed together")
    assert "Deployed together" not in agent.texts("Deployed together")


def test_secrets_come_back_as_stubs_and_the_old_one_goes_first(vault):
    agent, old, new = vault.agent(), github_token(), github_token()
    reply = create(agent, entity("ci", f"Pushes with {old}"))
    [stub] = reply["entities"][0]["observations"]
    assert "[SEALED" in stub
    assert reply["warnings"]
    newest = observe(agent, "ci", f"Pushes with {new}")["warnings"][0]
    assert facts(agent) == {"ci": [stub, stub]}
    assert found(agent, old[:12]) == []
    assert old.lower() not in vault.dump()

    assert unobserve(agent, "ci", f"Pushes with {old}")["warnings"]
    [left] = [result for result in agent.do("recall", query="Pushes")["results"] if result["sealed"]]
    assert left["id"] in newest


def test_a_credential_in_a_label_is_masked_and_kept_sealed(vault):
    agent, first, second = vault.agent(), github_token(), github_token()
    create(agent, entity(f"key {first}", "For pushing"))
    create(agent, entity(f"key {second}", "For pulling"))
    agent.do("entities.relate", relations=[relation("ci", f"key {first}")])
    [shown] = agent.do("entities.open", names=[f"key {first}"])["graph"]["entities"]
    assert {"For pushing", "For pulling"} < set(shown["observations"])
    assert vault.sql("SELECT count(*) FROM nodes WHERE sealed") == [(3,)]
    assert first.lower() not in vault.dump()


def test_a_refused_call_stores_nothing(vault):
    agent = vault.agent()
    with pytest.raises(Rejected):
        create(agent, entity("api", "Fine"), entity("ssh", private_key()))
    with pytest.raises(NotFound, match="Entity with name api not found"):
        observe(agent, "api", "Fine")
    assert agent.do("entities.stores")["project_databases"] == []


def test_the_gate_decides_what_is_read_searched_and_deleted(vault):
    address = email_address()
    create(vault.agent(), entity("api", "Written in Go", f"Owned by {address}"))
    vault.set_policy("""
        agents: {intern: {pii_redaction: true}}
        supervisor: {rules: [{agent: guest, level: sensitive, action: deny}]}
    """)
    guest, intern = vault.agent("guest"), vault.agent("intern")
    assert facts(guest) == {"api": ["Written in Go"]}
    assert found(guest, address) == found(intern, address) == []
    assert found(intern, "owned by") == ["api"]
    assert address not in str(graph(intern))
    unobserve(guest, "api", f"Owned by {address}")
    assert found(vault.agent(), address) == ["api"]
    assert facts(vault.agent(project="blog")) == {}


def test_retention_applies(vault):
    agent = vault.agent()
    create(agent, entity("api", "Written in Go", f"Owned by {email_address()}"))
    agent.remember("Frozen today", about=["api"], ttl="1h")
    vault.clock.advance(days=100)
    assert facts(agent) == {"api": ["Written in Go"]}


def test_global_writes_are_held_or_denied(vault):
    vault.set_policy("global_writes: ask")
    with pytest.raises(ApprovalPending):
        create(vault.agent(), entity("editor", "Tabs"), location="global")
    assert facts(vault.agent(), location="global") == {}
    vault.reviewer().approve_next()
    assert create(vault.agent(), entity("editor", "Tabs"), location="global")["entities"] == [
        entity("editor", "Tabs")
    ]

    vault.set_policy("global_writes: deny")
    with pytest.raises(Denied):
        vault.agent().do("entities.delete", entityNames=["editor"], location="global")
    assert facts(vault.agent(), location="global") == {"editor": ["Tabs"]}


def test_no_write_is_lost_between_agents(vault):
    create(vault.agent(), entity("log"))
    agents = [vault.agent(f"writer-{number}") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda w: [observe(agents[w], "log", f"Entry {w}-{n}") for n in range(10)], range(4)))
    assert len(set(facts(vault.agent())["log"])) == 40
