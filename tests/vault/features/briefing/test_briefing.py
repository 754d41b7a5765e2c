import json

import pytest

from tests.credentials import github_token
from vault.operations.briefing import Briefing, LiveGit
from vault.text.briefing_text import briefing_text
from vault.text.cues.git_claims import contradiction

HERE, THERE = "a1" * 20, "b2" * 20
GIT = {
    "branch": "feature/cart",
    "head": HERE,
    "refs": {"feature/cart": HERE, "main": THERE, "origin/main": THERE},
}


def texts(entries):
    return [entry["text"] for entry in entries]


def test_each_section_holds_its_own(vault):
    agent = vault.agent()
    agent.remember("Tester owns the smoke tests", about=["Shop_Roles_Current"])
    agent.remember("The release is blocked by the expired certificate")
    agent.remember("Prefer pnpm over npm", location="global")
    agent.remember("DLQ stands for dead letter queue")
    agent.remember("The sale ends on Friday", ttl="2d")
    agent.remember("CI is green")
    vault.agent(project="blog").remember("Blocker: another project's")
    reply = agent.do("briefing")
    assert reply["store"] == {"location": "project", "project": "shop", "contexts": ["default"]}
    assert [(e["name"], texts(e["facts"])) for e in reply["current"]] == [
        ("Shop_Roles_Current", ["Tester owns the smoke tests"])
    ]
    assert texts(reply["blockers"]) == ["The release is blocked by the expired certificate"]
    assert texts(reply["preferences"]) == ["Prefer pnpm over npm"]
    assert reply["glossary"][0]["term"] == "DLQ"
    assert texts(reply["expiring"]) == ["The sale ends on Friday"]
    assert [(fact["text"], fact["transient"]) for fact in reply["stale"]] == [("CI is green", "a CI status")]
    assert not reply["truncated"]


def test_no_project_is_said_first_at_any_budget(vault):
    reply = vault.agent(project=None).do("briefing", budget_tokens=1)
    assert reply["store"]["location"] == "global"
    assert briefing_text(Briefing.model_validate(reply)).startswith("NO PROJECT FOUND")


def test_changes_are_each_agents_own_and_survive_a_restart(vault):
    old = vault.agent("writer").remember("Staging is in Dublin")
    assert texts(vault.agent("reader").do("briefing")["recent"]) == ["Staging is in Dublin"]
    vault.restart()
    writer, reader = vault.agent("writer"), vault.agent("reader")
    writer.remember("Invoices are numbered by year")
    writer.do("forget", id=old)
    assert "last_visit" not in writer.do("briefing")
    reply = reader.do("briefing")
    assert [(fact["text"], fact["by"]) for fact in reply["changed"]] == [
        ("Invoices are numbered by year", "writer")
    ]
    assert reply["forgotten"] == 1
    assert not {"changed", "forgotten"} & reader.do("briefing").keys()


def test_the_budget_holds_and_what_is_left_out_is_counted(vault):
    agent = vault.agent()
    items = [{"text": f"Blocker: 障害 {n} " + "é" * n * 9, "importance": n / 40} for n in range(30)]
    items += [{"text": f"Service {n} has an owner", "about": [f"Part{n % 3}_Current"]} for n in range(30)]
    items += [{"text": f"Prefer tool{n} over make"} for n in range(30)]
    agent.do("remember", items=items)
    for budget in (70, 100, 150, 250, 400, 777, 2000, 5000):
        reply = vault.agent(f"reader{budget}").do("briefing", budget_tokens=budget, git=GIT)
        assert len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()) <= budget * 4
        assert len(briefing_text(Briefing.model_validate(reply)).encode()) <= budget * 4
        shown = {name: len(reply[name]) for name in ("blockers", "preferences")}
        shown["current"] = sum(len(entity["facts"]) for entity in reply["current"])
        assert {count + reply.get("left_out", {}).get(name, 0) for name, count in shown.items()} == {30}
        assert budget < 150 or reply["blockers"][0]["text"].startswith("Blocker: 障害 29")


def test_it_neither_shows_nor_counts_what_the_gate_withholds(vault):
    token, writer = github_token(), vault.agent("writer")
    writer.remember(f"Deploys are blocked by the token {token}")
    writer.remember("Blocker: the layoffs", level="sensitive", about=["Staff_Current"])
    vault.set_policy("supervisor: {rules: [{agent: coder, level: sensitive, action: deny}]}")
    reply = vault.agent().do("briefing")
    assert [fact["sealed"] for fact in reply["blockers"]] == [True]
    assert not [word for word in (token, "layoffs", "Staff", "left_out") if word in json.dumps(reply)]


def test_only_the_projects_facts_are_held_against_git(vault):
    agent = vault.agent()
    agent.remember("main is at c3c3c3c", location="global")
    agent.remember("origin/main is at b2b2b2b")
    agent.remember("main is at d4d4d4d")
    stale = agent.do("briefing", git=GIT)["stale"]
    assert [fact.get("contradicted") for fact in stale] == ["main is at b2b2b2b2b2b2", None, None]
    assert stale[0]["text"] == "main is at d4d4d4d"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("origin/main is exact SHA c3c3c3c", "origin/main is at"),
        ("The head of main is `C3C3C3C`", "main is at"),
        ("main HEAD: c3c3c3c", "main is at"),
        ("main is at commit c3c3c3c.", "main is at"),
        ("The latest commit on the main branch is c3c3c3c", "main is at"),
        ("HEAD is now c3c3c3c", "HEAD is at"),
        ("Current head SHA is c3c3c3c", "HEAD is at"),
        ("The current HEAD is at commit c3c3c3c", "HEAD is at"),
        ("The current branch is main", "the worktree is on feature/cart"),
        ("We are working on branch fix/login", "the worktree is on feature/cart"),
        ("Current branch: feature/cart at c3c3c3c", "feature/cart is at"),
        ("The current branch is feature/cart", None),
        ("HEAD is a1a1a1a and main is at b2b2b2b", None),
        ("main HEAD is b2b2b2b", None),
        ("PR #5 is green on head SHA c3c3c3c", None),
        ("main was at c3c3c3c for the audit", None),
        ("We decided to drop Redis on main in c3c3c3c", None),
        ("The default branch is main", None),
        ("The current branch is shown in the prompt", None),
        ("Prod is at c3c3c3c", None),
    ],
)
def test_what_git_contradicts(text, says):
    found = contradiction(text, LiveGit(**GIT), GIT["refs"])
    assert (found or "").startswith(says) if says else found is None
