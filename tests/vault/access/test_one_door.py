"""Walks the registry, so an operation that is added later is tried too."""

import json
import random
from contextlib import suppress
from itertools import islice

import pytest

from tests.arguments import Arguments
from tests.credentials import github_token
from tests.vault.features.sessions.records import capture, record
from vault.errors import Denied, Invalid, VaultError
from vault.operations.registry import all_operations

MARK = "zzmarked"
TRIES = 60
RETRY = "Payments retry three times"
MATCH_PAYMENTS = {"pii_patterns": [{"name": "word", "pattern": "finding|zz", "action": "redact"}]}
POLICY = """
    agents: {spy: {allowed_tiers: [semantic, graph, reflection, procedural], pii_redaction: true}}
    data_classification: {levels: [{name: sensitive, audit_all_access: false}]}
    supervisor: {rules: [{agent: spy, level: sensitive, space: "*/hr", action: deny}]}
"""
REVIEWERS = [operation for operation in all_operations().values() if operation.reviewer_only]
AGENTS = {name: operation for name, operation in all_operations().items() if not operation.reviewer_only}

# The exemptions, each with its reason.
NEVER_SUCCEEDS = {
    "use_secret": "it always asks a person, and nobody answers here",
    "sessions.import": "spy may not use the tier of sessions",
}
NAMES_NO_MEMORY = {
    **dict.fromkeys(["status", "spaces", "entities.stores"], "it counts or names stores"),
    **dict.fromkeys(["sync", "sync.state", "backup"], "it tells of encrypted files, which are searched too"),
    **dict.fromkeys(
        ["graph.stats", "graph.retention_status", "graph.verify_isolation", "runs.list"],
        "it gives a run graph's counts and dates",
    ),
    "approvals.keep": "it marks the caller's own requests, and its reply is empty",
    "injections.list": "it lists what hooks gave, and none has run here",
    "sessions.list": "spy may not use the tier of sessions, so its list is empty",
    **dict.fromkeys(["capture.off", "capture.status"], "it names clients and counts sessions"),
    "check": "only the reviewer is told what is damaged",
    "gc": "its report is counts, and nothing planted is due",
    "policy.show": "it reads the policy alone",
}


def examples(ids):
    """Requests that chance would seldom make."""
    uses = {"source": "payments", "target": "ledger", "rel_type": "depends_on"}
    rule = {
        "name": "any",
        "when": {"pattern": "(a)-[:found_in]->(b)"},
        "then": {"create_finding": {"label": "Follows"}},
    }
    reported = {"type": "finding", "label": "Payments finding", "file": "src/pay.ts", "line": 2}
    shared = [{"key": "payments"}, {"key": "hidden"}]
    return {
        "context.get": shared,
        "context.history": shared,
        "edges.invalidate": [uses],
        "edges.unlink": [uses],
        "edges.unlink_by_origin": [{"origin": "manual"}],
        "entities.delete": [{"entityNames": ["ledger"]}],
        "entities.unobserve": [{"deletions": [{"entityName": "payments", "observations": [RETRY]}]}],
        "entities.unrelate": [
            {"relations": [{"from": "payments", "to": "ledger", "relationType": "depends_on"}]}
        ],
        "graph.create": [{"graph_id": "review"}, {"graph_id": "payments"}],
        "graph.infer": [{"graph_id": "review", "rules": [rule]}],
        "graph.scan_and_filter": [{"graph_id": "review", "dry_run": True, "filter_config": MATCH_PAYMENTS}],
        "graph.import_results": [{"graph_id": "review", "results": [{"line": 1, "finding": reported}]}],
        "graph.triage": [{"graph_id": "review", "ids": [each], "status": "fixed"} for each in ids[8:10]],
        "hook": [
            {"moment": moment, "session": "s1", "prompt": "payments retry"}
            for moment in ("prompt", "start", "subagent")
        ],
        "import.settle": [{"file": "AGENTS.md", "held": [ids[0]]}],
        "import.undo": [{"import_id": "plain"}, {"import_id": "marked"}],
        "secret.set": [{"name": "payments_key", "value": "plum and anvil"}],
        "sessions.import": [{"record": record(RETRY).model_dump(mode="json")}],
        "use_secret": [{"id": each, "url": "https://api.example.test", "wait_seconds": 0} for each in ids],
        "revert": [{"id": ids[10]}, {"id": ids[11]}],
        "memory_search": [{"query": RETRY, "limit": 1, "wait_seconds": 0}],
    }


def plant(vault):
    """Marked content that the agent `spy` may not have, each linked to something that it may."""
    writer, token = vault.agent("writer"), github_token()
    near = {"about": ["payments"], "session": "s1"}
    marked = {"tags": [f"{MARK}-tag"], "metadata": {f"{MARK}-key": f"{MARK}-value"}}
    vault.agent("writer", "blog").remember(f"Payments in another project {MARK}", about=[f"{MARK}-name"])
    ids = [
        writer.remember(RETRY, **near),
        writer.remember(f"Payments push with {token}", **near),
        writer.remember(f"Payments door {MARK}", level="secret", title="Payments door", **near, **marked),
        writer.remember(f"Payments pay {MARK}", level="sensitive", context="hr", about=[MARK], **marked),
        writer.remember(f"Payments broke {MARK}", tier="episodic", **near, **marked),
        writer.remember(f"Payments are owned by {MARK}@fastmail.com", **near),
        writer.remember(f"Payments once used {MARK}", **near),
        vault.agent("writer", "blog").remember(f"Payments elsewhere {MARK}"),
        vault.put_in_run("Payments finding", metadata={"file": "src/pay.ts", "severity": "low"}).id,
        vault.put_in_run(
            f"Payments {MARK}", level="sensitive", metadata={"file": "src/pay.ts", "note": MARK}
        ).id,
    ]
    plant_other_kinds(vault, writer, ids, token)
    for original in ("Payments went by cheque", f"Payments were run by {MARK}@fastmail.com"):
        ids.append(writer.remember(f"Payments changed, {len(ids)}", supersedes=writer.remember(original)))
    writer.do("forget", id=ids[6])
    vault.reviewer().do("policy.set", text=POLICY)
    for memory in ids[1:3]:
        with pytest.raises(VaultError, match="approval_pending"):
            writer.do("reveal", id=memory, reason="to deploy", wait_seconds=0)
    with pytest.raises(VaultError, match="approval_pending"):
        writer.do("use_secret", id=ids[1], url=f"https://api.example.test/{MARK}", body=MARK, wait_seconds=0)
    return ids, token


def plant_other_kinds(vault, writer, ids, token):
    """One of each that `spy` may read, and a marked twin."""
    said = ["We prefer {} over cheques", "PAY stands for {}", "Currently working on {}"]
    writer.do("remember", items=[{"text": text.format("payments")} for text in said])
    writer.do(
        "remember", items=[{"text": text.format(MARK)} for text in said], level="sensitive", context="hr"
    )
    writer.remember("Payments are idempotent", always=True)
    writer.remember(f"Payments obey {MARK}", paths=[f"{MARK}/**"], level="sensitive", context="hr")
    vault.agent("writer", "blog").remember(f"Payments follow {MARK}", always=True)
    for value in (f"Payments use {token}", "Payments are up"):
        writer.do("context.set", key="payments", value=value)
    writer.do("context.set", key="hidden", value=MARK, level="secret")
    writer.do("context.set", key="payments", value=MARK, level="sensitive", context="hr")
    for name, text in (("plain", "Payments are in euros"), ("marked", f"Payments ask {MARK}@fastmail.com")):
        fact = {"line": 1, "heading_line": 1, "text": text}
        writer.do("import", import_id=name, source="AGENTS.md", file="AGENTS.md", entries=[fact])
    writer.do("secret.set", name="payments", value=MARK)
    vault.agent("writer", "blog").do("secret.set", name=MARK, value="of another project")
    capture(vault, f"Payments {MARK}", project="blog")
    capture(vault, f"Payments {MARK}", source_id="s2", given=[ids[3]])
    writer.do("edges.link", source="payments", target="ledger", rel_type="depends_on")
    writer.do("code.store", files=[{"path": "src/pay.ts"}])
    vault.agent("writer", "blog").do("code.store", files=[{"path": f"{MARK}.ts"}])
    edges = [{"type": "found_in", "source": finding, "target": "src/pay.ts"} for finding in ids[8:10]]
    vault.agent("scanner").do("graph.add", graph_id="review", edges=edges)
    (vault.folder / "sync").mkdir()
    vault.reviewer().do("sync.set", destination={"url": str(vault.folder / "sync")})


def words_for(ids):
    names = ["payments", "Payments", "src/pay.ts", "Payments finding", "s1"]
    return {
        "id supersedes memory of ids": ids,
        "graph_id graph": ["review"],
        "key": ["payments", "hidden"],
        "rel_type": ["about", "follows", "depends_on"],
        "context": ["default", "hr"],
        "at since until as_of from to valid_from valid_to": ["2026-03-01", "2026-03-03"],
        "ttl duration": ["1h"],
        "pattern label_pattern": [".", "(a)-[]->(b)", "(a)<-[*1..3]-(b)"],
        "condition": ["a.label != b.label"],
        "by": ["coder", "spy"],
        "order_by": ["label"],
        "select": ["node", "edges", "metadata"],
        "": [*names, *names, *ids],
    }


def requests_for(operation, ids):
    """Its examples, then made-up requests that are valid."""
    yield from examples(ids).get(operation.name, [])
    make_arguments = Arguments(operation.request, words_for(ids), random.Random(operation.name))
    for _ in range(TRIES * 50):
        arguments = make_arguments()
        with suppress(Invalid):
            operation.request.parse(arguments)
            yield arguments


def try_out(spy, operation, ids):
    """Its replies, and its errors."""
    replies, errors = [], []
    for arguments in islice(requests_for(operation, ids), TRIES):
        try:
            replies.append(json.dumps(spy.call_raw(operation, arguments)))
        except VaultError as error:
            assert "fault in Lockleaf" not in error.message, arguments
            errors.append(str(error))
    return replies, errors


def assert_it_was_really_tried(name, replies, errors, ids, has_written):
    assert bool(replies) != (name in NEVER_SUCCEEDS), (
        f"{name} succeeded {len(replies)} times. An error is no try: plant what it needs in `plant`, and "
        f"give it a request in `examples`. Only if it can't succeed, say why in NEVER_SUCCEEDS. {errors[:3]}"
    )
    has_reached = any(word in reply.lower() for reply in replies for word in ("payments", "pay.ts", *ids))
    assert has_reached or has_written or name in NEVER_SUCCEEDS | NAMES_NO_MEMORY, (
        f"{name} named nothing planted and changed nothing. Plant what it reads in `plant`, and give it a "
        f"request in `examples`. Only if it can do neither, say why in NAMES_NO_MEMORY. {replies[:2]}"
    )


def test_each_example_and_exemption_is_of_an_operation():
    assert {*examples([None] * 20), *NEVER_SUCCEEDS, *NAMES_NO_MEMORY} <= AGENTS.keys()


def test_an_agent_is_refused_each_of_the_reviewers_operations(vault):
    spy = vault.agent("spy")
    for operation in REVIEWERS:
        with pytest.raises(Denied, match="only the reviewer"):
            spy.call_raw(operation, {})


@pytest.mark.parametrize("operation", AGENTS.values(), ids=AGENTS)
def test_no_reply_error_event_or_file_gives_an_agent_what_it_may_not_have(vault, operation, monkeypatch):
    monkeypatch.chdir(vault.folder)
    ids, token = plant(vault)
    events = vault.agent("spy").events()
    replies, errors = try_out(vault.agent("spy", folder=str(vault.folder)), operation, ids)
    has_written = bool(vault.sql("SELECT 1 FROM changes WHERE agent = 'spy' AND kind != 'project'"))
    assert_it_was_really_tried(operation.name, replies, errors, ids, has_written)
    seen = [*replies, *errors]
    last = vault.agent("writer").remember("The last event")
    for event in events:
        seen.append(event.model_dump_json())
        if event.memory == last:
            break
    seen += [repr(path.read_bytes()) for path in vault.folder.rglob("*") if path.is_file()]
    assert not [text[:500] for text in seen if MARK in text.lower() or token[4:] in text]
