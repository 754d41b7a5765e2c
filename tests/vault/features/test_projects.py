import pytest

from tests.repositories import clone, git, repository
from tests.support import make_project, wait_for
from vault.access.audience import Audience
from vault.access.callers import caller_for
from vault.errors import ApprovalPending, Denied, Invalid, NotFound
from vault.formats.checkout import find_checkout
from vault.model.project_names import told_apart

FACT = "The shop runs on Postgres"
SECRET = {"level": "secret", "title": "Router login"}


def id_of(vault, name):
    return vault.reviewer(None).do("projects.find", word=name)["id"]


def decide(vault, action, project, other):
    return vault.reviewer(None).decide(action, project, other)


def detach(vault, folder):
    checkout = find_checkout(folder, named=True).model_dump()
    return vault.reviewer(None).do("projects.detach", checkout=checkout)


def ask_for(vault, agent, secret):
    """The request and its envelope, as the reviewer sees them."""
    with pytest.raises(ApprovalPending):
        agent.do("reveal", id=secret, reason="to log in", wait_seconds=0)
    return card_of(vault, secret)


def card_of(vault, secret):
    reviewer = vault.reviewer(None)
    [request] = [each for each in reviewer.do("approvals.list")["approvals"] if each["memory"] == secret]
    return reviewer.examine(request["id"])


def test_only_the_reviewer_decides_and_each_decision_is_audited(vault):
    shop = make_project(vault.folder, "shop")
    agent, _ = vault.agent(), vault.agent(project="blog")
    both = {"project": id_of(vault, "shop"), "other": id_of(vault, "blog")}
    orders = {
        "list": {},
        "find": {"word": "blog"},
        "rename": {"project": both["project"], "name": "store", "turn": 1},
        "link": both | {"turn": 2},
        "unlink": both | {"turn": 3},
        "merge": both | {"turn": 4},
        "detach": {"checkout": find_checkout(shop).model_dump()},
    }
    for action, arguments in orders.items():
        with pytest.raises(Denied):
            agent.do(f"projects.{action}", **arguments)
        vault.reviewer().do(f"projects.{action}", **arguments)
    assert vault.sql("SELECT event FROM audit WHERE event LIKE 'project%' ORDER BY seq") == [
        (f"project_{done}",) for done in ("renamed", "linked", "unlinked", "merged", "detached")
    ]
    assert vault.reviewer().do("check")["ok"]


def test_a_link_is_one_way_is_not_passed_on_and_reaches_connected_agents(vault):
    shop, blog, wiki = (vault.agent(project=name) for name in ("shop", "blog", "wiki"))
    for agent, text in [(shop, "tea"), (blog, "posts"), (wiki, "pages")]:
        agent.remember(text)
    decide(vault, "link", "shop", "blog")
    decide(vault, "link", "blog", "wiki")
    assert [(hit["text"], hit.get("project")) for hit in shop.do("recall")["results"]] == [
        ("posts", "blog"),
        ("tea", None),
    ]
    assert (blog.texts(), wiki.texts(), shop.texts(location="project")) == (
        ["pages", "posts"],
        ["pages"],
        ["tea"],
    )
    decide(vault, "unlink", "shop", "blog")
    assert shop.texts() == ["tea"]


def test_a_link_lets_nothing_be_changed(vault):
    shop, blog = vault.agent(), vault.agent(project="blog")
    theirs, ours = blog.remember("Posts are static", about=["posts"]), shop.remember(FACT)
    skill = blog.remember("Publish a post", steps=["build"])
    corrected = blog.remember("It has comments", supersedes=blog.remember("It has no comments"))
    gone = blog.do("forget", id=blog.remember("A draft"))["id"]
    blog.do("edges.link", source=theirs, target=skill, rel_type="depends_on")
    space = blog.do("spaces")["spaces"][0]["id"]
    decide(vault, "link", "shop", "blog")
    before = vault.sql("SELECT * FROM changes")
    edge = {"rel_type": "depends_on"}
    for operation, arguments in [
        ("forget", {"id": theirs}),
        ("undo", {"id": gone}),
        ("revert", {"id": corrected}),
        ("remember", {"text": "x", "supersedes": theirs}),
        ("remember", {"text": "x", "supersedes": theirs, "location": "project"}),
        ("remember", {"text": "x", "supersedes": theirs, "location": "global"}),
        ("remember", {"text": "x", "space": space}),
        ("remember", {"id": skill, "outcome": "failure"}),
        ("context.set", {"namespace": "n", "key": "k", "value": 1, "space": space}),
        ("entities.delete", {"entityNames": ["posts"], "space": space}),
        ("edges.link", {"source": ours, "target": theirs, **edge}),
        ("edges.link", {"source": theirs, "target": ours, **edge}),
        ("edges.unlink", {"source": theirs, "target": skill}),
        ("edges.invalidate", {"source": theirs, "target": skill}),
    ]:
        with pytest.raises(Denied, match="linked project"):
            shop.do(operation, **arguments)
    assert shop.do("edges.unlink_by_origin", origin="manual")["removed"] == 0
    assert vault.sql("SELECT * FROM changes") == before


def test_a_linked_secret_is_asked_for_as_another_projects(vault):
    shop, secret = vault.agent(), vault.agent(project="blog").remember("the value", **SECRET)
    decide(vault, "link", "shop", "blog")
    request, verified = ask_for(vault, shop, secret)
    assert (request.project, verified.store) == ("shop", "blog/default")
    vault.reviewer().approve(request.id, verified, None)
    decide(vault, "unlink", "shop", "blog")
    with pytest.raises(NotFound):
        shop.do("reveal", id=secret, reason="to log in", wait_seconds=0)


def test_a_merge_loses_nothing(vault):
    old, shop = vault.agent(project="old"), vault.agent()
    old.remember(FACT, context="work")
    shop.remember("It sells tea")
    secret = old.remember("the value", **SECRET)
    old.do("graph.create", graph_id="review")
    assert decide(vault, "merge", "old", "shop")["name"] == "shop"
    assert sorted(old.texts()) == sorted(shop.texts()) == ["It sells tea", "Router login", FACT]
    assert old.do("status")["project"] == "shop"
    assert shop.do("graph.create", graph_id="review")["created"] is False
    request, verified = ask_for(vault, shop, secret)
    assert (verified.store, verified.sealed_in) == ("shop/default", "old/default")
    vault.reviewer().approve(request.id, verified, None)
    assert shop.do("reveal", id=secret, reason="to log in")["text"] == "the value"
    vault.restart()
    [listed] = vault.reviewer().do("projects.list")["projects"]
    assert listed["folders"] == [str(make_project(vault.folder, name)) for name in ("old", "shop")]


def test_merged_projects_take_writes_as_one(vault):
    old, shop = vault.agent(project="old"), vault.agent()
    memory, key = old.remember(FACT, about=["shop"]), {"namespace": "n", "key": "k"}
    old.do("context.set", **key, value="first")
    decide(vault, "merge", "old", "shop")
    for agent in (shop, old):
        repeat = agent.do("remember", text=FACT, about=["shop"], tags=["db"])
        assert (repeat["id"], repeat["status"]) == (memory, "duplicate")
    assert shop.do("context.set", **key, value="second", expected_version=1)["version"] == 2
    assert [entry["value"] for entry in old.do("context.list")["entries"]] == ["second"]
    shop.remember("The shop runs on SQLite", about=["shop"], supersedes=memory, context="default")
    assert old.texts(about=["shop"]) == ["The shop runs on SQLite"]
    assert vault.sql("SELECT count(*) FROM nodes WHERE name = 'shop'") == [(1,)]
    assert vault.reviewer().do("check")["ok"]
    with pytest.raises(Invalid, match="one project already"):
        decide(vault, "merge", "shop", "shop")


def test_what_was_imported_before_a_merge_is_known_after_it(vault):
    old, shop = vault.agent(project="old"), vault.agent()
    old.do("code.store", files=[{"path": "src/pay.py", "symbols": ["charge"]}])
    decide(vault, "merge", "old", "shop")
    assert shop.do("code.files")["paths"] == ["src/pay.py"]
    assert shop.do("code.store", files=[{"path": "src/pay.py", "symbols": ["charge"]}])["changed"] == []
    shop.do("code.store", deleted=["src/pay.py"])
    assert old.do("code.files")["paths"] == []


def test_links_follow_a_merge(vault):
    shop = vault.agent()
    for name in ("old", "blog"):
        vault.agent(project=name).remember(name)
    decide(vault, "link", "shop", "old")
    decide(vault, "merge", "old", "blog")
    assert shop.texts() == ["blog", "old"]
    assert decide(vault, "unlink", "shop", "blog")["links"] == shop.texts() == []


@pytest.mark.parametrize("part", ["clone", "worktree", "subfolder"])
def test_a_detached_folder_has_its_own_project_and_keeps_it(vault, tmp_path, part):
    main = clone(repository(tmp_path / "starter"), tmp_path / "main")
    folder = main / "billing" if part == "subfolder" else tmp_path / "billing"
    if part == "clone":
        clone(tmp_path / "starter", folder)
    elif part == "worktree":
        git(main, "worktree", "add", folder)
    (folder / "src").mkdir(parents=True)
    vault.agent(project=main).remember(FACT)
    inside = vault.agent(project=folder / "src")
    assert inside.texts() == [FACT]
    project = detach(vault, folder)
    assert (project["name"], project["folders"], inside.texts()) == ("billing", [str(folder)], [])
    inside.remember("Invoices are monthly")
    assert detach(vault, folder) == project
    vault.restart()
    assert vault.agent(project=main).texts() == [FACT]
    git(folder, "remote", "set-url", "origin", "https://example.org/acme/billing")
    assert vault.agent(project=folder).texts() == ["Invoices are monthly"]


def test_a_plain_folder_can_be_detached(vault, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    agent = vault.agent(project=None, folder=str(folder / "drafts"))
    detach(vault, folder)
    assert agent.do("show", id=agent.remember(FACT))["location"] == "project"


def test_a_subscriber_stops_hearing_of_the_project_that_it_left(vault, tmp_path):
    main = clone(repository(tmp_path / "starter"), tmp_path / "main")
    other = clone(tmp_path / "starter", tmp_path / "other")
    audience = Audience(vault.services, caller_for(vault.services, vault.identity("coder", other)))
    with vault.services.events.subscribe(audience.concerns) as subscription:
        detach(vault, other)
        vault.agent(project=main).remember(FACT)
        own = vault.agent(project=other).remember("Invoices are monthly")
        events = wait_for(lambda: subscription.take(0.1))
    assert {event.memory for event in audience.told(events)} <= {None, own}


def test_namesakes_are_told_apart_on_cards_even_if_sealed_before_there_were_two(vault, tmp_path):
    cards = []
    for name in ("work/app", "oss/app", "global"):
        agent = vault.agent(project=repository(tmp_path / name))
        cards.append(secret := agent.remember("the value", **SECRET))
        ask_for(vault, agent, secret)
    shown = [card_of(vault, secret) for secret in cards]
    assert [verified.store.split()[:2] for _, verified in shown[:2]] == [["app", "(work"], ["app", "(oss"]]
    assert shown[2][1].store.startswith("global (")
    assert all(verified.store == f"{request.project}/default" for request, verified in shown)
    assert not any(verified.sealed_in for _, verified in shown)
    with pytest.raises(Invalid, match=r"could be any.*work/app") as refusal:
        id_of(vault, "App")
    assert "oss/app" in refusal.value.message
    decide(vault, "rename", shown[0][0].project, "billing")
    request, verified = card_of(vault, cards[0])
    assert (request.project, verified.store, verified.sealed_in) == (
        "billing",
        "billing/default",
        "app/default",
    )


@pytest.mark.parametrize(
    "twin",
    ["App", "\u0430pp", "\u0430\u0440\u0440", "\uff41pp", "app ", "a\u200bpp", "\u0251pp", "a\u0301pp"],
)
def test_look_alike_names_are_both_tagged(twin):
    names = told_apart({"aaaaaaaa": ("app", "work"), "bbbbbbbb": (twin, ""), "cccccccc": ("blög", "")})
    assert names == {"aaaaaaaa": "app (work aaaaaa)", "bbbbbbbb": f"{twin} (bbbbbb)", "cccccccc": "blög"}


def test_a_name_cannot_pose_as_a_tagged_one():
    names = told_apart({"aaaaaaaa": ("app", ""), "bbbbbbbb": ("app", ""), "cccccccc": ("app (aaaaaa)", "")})
    assert names["cccccccc"] == "app (aaaaaa) (cccccc)"


def test_no_rename_merge_or_namesake_lifts_a_deny_rule(vault, tmp_path):
    vault.set_policy("supervisor: {rules: [{space: 'shop/*', action: deny}]}")
    vault.reviewer().remember(FACT)
    agent = vault.agent()
    vault.agent(project=repository(tmp_path / "other" / "shop"))
    vault.agent(project="blog")
    assert agent.texts() == []
    decide(vault, "rename", agent.do("status")["project"], "store")
    assert agent.texts() == []
    decide(vault, "merge", "store", "blog")
    assert (agent.texts(), vault.reviewer().texts()) == ([], [FACT])
