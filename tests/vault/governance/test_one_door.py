"""Walks the registry, so an operation that is added later is tried too."""

import json
import random

import pytest

from tests.arguments import Arguments
from tests.credentials import github_token
from vault.errors import Invalid, VaultError
from vault.operations.registry import all_operations

MARK = "zzmarked"
TRIES = 60
POLICY = """
    agents: {spy: {allowed_tiers: [semantic, graph, reflection, procedural], pii_redaction: true}}
    data_classification: {levels: [{name: sensitive, audit_all_access: false}]}
    supervisor: {rules: [{agent: spy, level: sensitive, space: "*/hr", action: deny}]}
"""


def plant(vault):
    """Marked content that the agent `spy` may not have, each linked to something that it may."""
    writer, token = vault.agent("writer"), github_token()
    near = {"about": ["payments"], "session": "s1"}
    marked = {"tags": [f"{MARK}-tag"], "metadata": {f"{MARK}-key": f"{MARK}-value"}}
    vault.agent("writer", "blog").remember(f"Payments in another project {MARK}", about=[f"{MARK}-name"])
    ids = [
        writer.remember("Payments retry three times", **near),
        writer.remember(f"Payments push with {token}", **near),
        writer.remember(f"Payments door {MARK}", level="secret", title="Payments door", **near, **marked),
        writer.remember(f"Payments pay {MARK}", level="sensitive", context="hr", about=[MARK], **marked),
        writer.remember(f"Payments broke {MARK}", tier="episodic", **near, **marked),
        writer.remember(f"Payments are owned by {MARK}@example.org", **near),
        writer.remember(f"Payments once used {MARK}", **near),
        vault.agent("writer", "blog").remember(f"Payments elsewhere {MARK}"),
        vault.put_in_run("Payments finding", metadata={"file": "src/pay.ts", "severity": "low"}).id,
        vault.put_in_run(
            f"Payments {MARK}", level="sensitive", metadata={"file": "src/pay.ts", "note": MARK}
        ).id,
    ]
    writer.do("forget", id=ids[6])
    vault.reviewer().do("policy.set", text=POLICY)
    for memory in ids[1:3]:
        with pytest.raises(VaultError, match="approval_pending"):
            writer.do("reveal", id=memory, reason="to deploy", wait_seconds=0)
    return ids, token


def words_for(ids):
    names = ["payments", "Payments", "src/pay.ts", "Payments finding", "s1"]
    return {
        "id supersedes memory of ids": ids,
        "graph_id graph": ["review"],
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


@pytest.mark.parametrize("operation", all_operations().values(), ids=all_operations())
def test_no_reply_error_event_or_file_gives_an_agent_what_it_may_not_have(vault, operation, monkeypatch):
    monkeypatch.chdir(vault.folder)
    ids, token = plant(vault)
    spy = vault.agent("spy")
    events = vault.agent("spy").events()
    make_arguments = Arguments(operation.request, words_for(ids), random.Random(operation.name))
    seen, understood = [], 0
    for _ in range(TRIES * 50):
        arguments = make_arguments()
        try:
            if not operation.reviewer_only:
                operation.request.parse(arguments)
        except Invalid:
            continue
        try:
            seen.append(json.dumps(spy.call_raw(operation, arguments)))
            assert not operation.reviewer_only
        except VaultError as error:
            assert "fault in Lockleaf" not in error.message, arguments
            seen.append(str(error))
        if (understood := understood + 1) == (1 if operation.reviewer_only else TRIES):
            break
    assert understood, "no made-up request was valid; teach words_for what this operation takes"
    last = vault.agent("writer").remember("The last event")
    for event in events:
        seen.append(event.model_dump_json())
        if event.memory == last:
            break
    seen += [repr(path.read_bytes()) for path in vault.folder.rglob("*") if path.is_file()]
    assert not [text[:500] for text in seen if MARK in text.lower() or token[4:] in text]
