import pytest

from tests.repositories import repository
from vault.access.call import Call
from vault.graph.projects import decision_of
from vault.model.caller import KEEPER
from vault.storage.changes import Warrant


def listed(replica):
    projects = replica.reviewer(None).do("projects.list")["projects"]
    return {project["name"]: (project["id"], project["links"]) for project in projects}


@pytest.fixture
def three(replicas, pair):
    """Each project holds a memory that is its name."""
    for name in ("shop", "blog", "wiki"):
        pair[0].agent(project=name).remember(name)
    replicas.settle()
    return pair


def test_another_replicas_folder_does_not_rename_the_project(replicas, pair, tmp_path):
    agents = []
    for replica, name in zip(pair, ("api", "api-copy"), strict=True):
        agents.append(replica.agent(project=repository(tmp_path / name, "git@example.org:acme/api")))
        pair[1].clock.advance(minutes=1)
    replicas.settle()
    assert [agent.do("status")["project"] for agent in agents] == ["api", "api"]


@pytest.mark.parametrize(
    ("here", "there", "read"),
    [
        (("merge", "shop", "blog"), ("merge", "blog", "shop"), ["blog", "shop"]),
        (("merge", "shop", "blog"), ("merge", "shop", "wiki"), ["blog", "shop", "wiki"]),
        (("link", "shop", "blog"), ("link", "shop", "wiki"), ["blog", "shop", "wiki"]),
        (("link", "shop", "blog"), ("merge", "blog", "wiki"), ["blog", "shop", "wiki"]),
        (("unlink", "shop", "blog"), ("link", "shop", "blog"), ["shop"]),
        (("link", "shop", "blog"), ("unlink", "shop", "blog"), ["shop"]),
        (("rename", "shop", "store"), ("rename", "shop", "stall"), ["shop"]),
    ],
)
def test_decisions_made_at_once_converge(replicas, three, here, there, read):
    laptop, desktop = three
    laptop.reviewer(None).decide(*here)
    desktop.reviewer(None).decide(*there)
    assert [state["problems"] for state in replicas.settle()] == [[], []]
    assert laptop.texts() == desktop.texts() == read
    assert listed(laptop) == listed(desktop)
    assert desktop.reviewer().do("check")["ok"]


@pytest.mark.parametrize("forgery", ["unsigned", "replayed", "overwriting", "renaming"])
def test_a_replica_takes_no_decision_that_the_reviewer_did_not_sign(replicas, three, forgery):
    laptop, desktop = three
    laptop.reviewer(None).decide("link", "shop", "blog")
    [signed] = laptop.sql("SELECT statement, signature FROM warrants ORDER BY key DESC LIMIT 1")
    laptop.reviewer(None).decide("unlink", "shop", "blog")
    replicas.settle()
    before, graph = listed(desktop), laptop.services.graph
    linked, unlinked = sorted(graph.decisions, key=lambda decision: decision.turn)
    call = Call(laptop.services, KEEPER, None if forgery == "unsigned" else Warrant(*signed))
    with call.db.transaction():
        if forgery == "renaming":
            graph.projects.update(call.author, linked.project, name="store")
        elif forgery == "overwriting":
            graph.decisions.add(call.author, unlinked.id, linked.model_copy(update={"id": unlinked.id}))
        else:
            again = decision_of(graph.ids, "link", dict(linked) | {"turn": 3})
            graph.decisions.add(call.author, again.id, again)
    laptop.sync()
    assert desktop.sync()["problems"]
    assert (listed(desktop), desktop.texts()) == (before, ["shop"])
