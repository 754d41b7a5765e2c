import pytest

from tests.credentials import email_address
from vault.model.graph import Content
from vault.text.cues.definitions import definitions_in
from vault.text.cues.preferences import preferences_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The user prefers pnpm over npm because it is faster.", ("prefer", "pnpm", "npm")),
        ("Dana strongly prefers tabs to spaces", ("prefer", "tabs", "spaces")),
        ("I'd rather use pytest than unittest", ("prefer", "pytest", "unittest")),
        ("In this repo, use uv instead of pip", ("prefer", "uv", "pip")),
        ("CI broke. Never force-push to main!", ("never", "force-push to main", None)),
        ("- We always squash commits", ("always", "squash commits", None)),
        ("The team dislikes long functions", ("avoid", "long functions", None)),
    ],
)
def test_preferences_are_read(text, expected):
    [found] = preferences_in(Content(text=text))
    assert (found.fields["stance"], found.fields["choice"], found.fields["over"]) == expected


@pytest.mark.parametrize(
    ("text", "term", "meaning"),
    [
        ("DLQ stands for dead letter queue.", "DLQ", "dead letter queue"),
        ("In this repo, k8s is short for Kubernetes", "k8s", "Kubernetes"),
        ('"Cold start" means the first request', "Cold start", "the first request"),
        ("We missed the Service Level Objective (SLO) twice", "SLO", "Service Level Objective"),
        ("The TTL (time to live) is short", "TTL", "time to live"),
        ("Glossary: tenant: one paying company", "tenant", "one paying company"),
    ],
)
def test_definitions_are_read(text, term, meaning):
    assert [found.fields for found in definitions_in(Content(text=text))] == [
        {"term": term, "definition": meaning}
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The build always fails on Fridays",
        "We never found the cause",
        "Never mind the warning",
        "Does the user prefer tabs?",
        "The user no longer prefers yarn",
        "The resolver prefers IPv6",
        "Looks like a race",
        "This means the cache is stale",
        "A slow disk means we wait",
        "Deployed to Frankfurt (EU) today",
        "Error: connection refused",
        "```\nalways restart\n```",
    ],
)
def test_ordinary_notes_teach_nothing(text):
    assert preferences_in(Content(text=text)) == definitions_in(Content(text=text)) == []


def test_evidence_adds_up_and_follows_the_memories(vault):
    agent = vault.agent()
    ids = [agent.remember(text) for text in ("The user prefers pnpm over npm", "Use pnpm instead of npm.")]
    vault.agent("other").remember("Use pnpm instead of npm.")
    old = agent.remember("Always indent with tabs")
    new = agent.remember("Four spaces", tags=["Preference"], supersedes=old)
    vault.agent("coder", "blog").remember("Never use semicolons")
    listed = agent.do("preferences")["preferences"]
    assert [(entry["evidence"], entry["memories"]) for entry in listed] == [(3, ids[::-1]), (1, [new])]
    assert agent.do("preferences", limit=1)["preferences"] == listed[:1]
    agent.do("forget", id=ids[1])
    assert {entry["evidence"] for entry in agent.do("preferences")["preferences"]} == {1}


def test_only_what_the_caller_may_read_is_learned(vault):
    agent, address = vault.agent(), email_address()
    agent.remember(f"Oncall: whoever reads {address}", tags=["glossary"])
    agent.remember("ZED stands for the takeover", level="secret", title="A codename")
    agent.remember("QA stands for quality assurance", tier="episodic")
    vault.set_policy("agents: {narrow: {allowed_tiers: [semantic], pii_redaction: true}}")
    oncall, qa = vault.agent().do("glossary")["glossary"]
    assert (oncall["definition"], qa["term"]) == (f"whoever reads {address}", "QA")
    [seen] = vault.agent("narrow").do("glossary")["glossary"]
    assert seen["term"] == "Oncall"
    assert address not in seen["definition"]
