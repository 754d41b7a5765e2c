import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from tests.credentials import github_token
from tests.support import covers
from tests.vault.features.export.support import (
    HIDDEN,
    RESTRICTED,
    REVIEW,
    document,
    export,
    labels,
    pending_token,
    written,
)
from tests.vault.features.runs.findings.support import add, finding, make_graph, node
from vault.errors import Conflict, Denied, Invalid, Isolation, Unavailable

PLACEHOLDER = "[REDACTED: restricted finding]"
ALL = {"include_restricted": True}


@pytest.fixture
def lead(vault):
    return make_graph(vault.agent("lead", folder=str(vault.folder)), *REVIEW, *RESTRICTED)


@pytest.fixture
def under(vault, lead):
    def set_policy(text):
        vault.set_policy(text)
        return vault.agent("lead", folder=str(vault.folder))

    return set_policy


def audited(vault, event):
    return [e["details"] for e in vault.reviewer().do("audit", limit=200)["entries"] if e["event"] == event]


def test_a_token_works_once_and_only_after_approval(vault, lead):
    token = pending_token(lead, **ALL)
    assert pending_token(lead, **ALL, approval_token=token) == token
    assert not vault.home.exports.exists()
    request = vault.reviewer().approve_next()
    assert (request["id"], request["kind"]) == (token, "export")
    assert request["title"] == "Export 1 restricted node of shop/review as json"
    assert HIDDEN in labels(vault.agent("lead"), **ALL, approval_token=token)
    with pytest.raises(Denied, match="approval_token"):
        export(lead, **ALL, approval_token=token)
    (entry,) = audited(vault, "exported")
    assert (entry["approval"], entry["nodes"]["restricted"], entry["format"]) == (token, 1, "json")
    assert len(audited(vault, "export_denied")) == 1


def test_a_token_covers_only_what_the_person_was_shown(vault, lead):
    token = pending_token(lead, **ALL)
    vault.reviewer().approve_next()
    for other in ({"format": "dot"}, {"output_path": "elsewhere.json"}, {"overwrite": True}):
        with pytest.raises(Denied, match="approval_token"):
            export(lead, **ALL, approval_token=token, **other)
    with pytest.raises(Denied):
        export(vault.agent("other"), **ALL, approval_token=token)
    add(lead, finding("Added since", classification="restricted"))
    with pytest.raises(Denied, match="approval_token"):
        export(lead, **ALL, approval_token=token)


def test_an_approval_is_never_for_a_time_and_lapses(vault, lead):
    token = pending_token(lead, **ALL)
    with pytest.raises(Invalid, match="approved once"):
        vault.reviewer().approve_next(timedelta(hours=1))
    vault.reviewer().approve_next()
    vault.clock.advance(minutes=6)
    with pytest.raises(Denied, match="lapsed"):
        export(lead, **ALL, approval_token=token)


def test_a_denial_is_an_error(vault, lead):
    token = pending_token(lead, **ALL)
    vault.reviewer().do("approvals.deny", id=token, note="not yet")
    with pytest.raises(Denied, match="human approval: not yet"):
        export(lead, **ALL, approval_token=token)
    assert not vault.home.exports.exists()


def test_an_export_can_wait_for_the_answer(vault, lead):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(labels, lead, **ALL, wait_seconds=30)
        vault.reviewer().approve_next()
        assert HIDDEN in waiting.result()


def test_filters_tell_nothing_of_what_the_caller_may_not_read(vault, lead):
    other = vault.agent("other")
    for filters in ({"min_severity": "critical"}, {"agents": ["lead"]}, {"agents": ["nobody"]}):
        assert export(other, filters=filters)["withheld"] == 1
    with pytest.raises(Isolation):
        export(vault.agent("lead", run="another"))


@covers("export_policy.public_data.auto_redact_restricted")
def test_a_restricted_node_is_a_bare_placeholder_or_absent(lead, under):
    read = document(lead)
    (placeholder,) = [each for each in read["nodes"] if each["label"] == PLACEHOLDER]
    assert HIDDEN not in json.dumps(read)
    assert (placeholder["metadata"], len(read["edges"])) == ({}, 5)
    assert not {HIDDEN, PLACEHOLDER} & labels(
        under("export_policy: {public_data: {auto_redact_restricted: false}}")
    )


@covers(
    "export_policy.public_data.allowed_formats",
    "export_policy.internal_data.allowed_formats",
    "export_policy.restricted_data.allowed_formats",
)
@pytest.mark.parametrize("level", ["public", "internal", "restricted"])
def test_allowed_formats_hold_for_a_person_too(vault, under, level):
    under(f"export_policy: {{{level}_data: {{allowed_formats: [dot]}}}}")
    with pytest.raises(Denied, match=f"not allow json for {level} data; it allows dot"):
        export(vault.reviewer(), **ALL)
    assert HIDDEN in written(vault.reviewer(), format="dot", **ALL)


@covers("export_policy.public_data.require_approval", "export_policy.internal_data.require_approval")
@pytest.mark.parametrize(("level", "other_type"), [("public", "finding"), ("internal", "concept")])
def test_any_level_can_need_approval(vault, under, level, other_type):
    lead = under(f"export_policy: {{{level}_data: {{require_approval: true}}}}")
    assert labels(lead, filters={"node_types": [other_type]})
    token = pending_token(lead)
    assert level in vault.reviewer().approve_next()["title"]
    assert export(lead, approval_token=token)["withheld"] == 1


@covers(
    "export_policy.restricted_data.require_approval",
    "data_classification.levels.export_allowed",
    "data_classification.levels.export_requires_approval",
)
def test_the_level_and_the_export_policy_must_both_waive_approval(under):
    level = "data_classification: {levels: [{name: restricted, %s}]}"
    assert HIDDEN not in labels(under(level % "export_requires_approval: false"), **ALL)
    assert pending_token(under(level % "export_allowed: true"), **ALL)
    lead = under("export_policy: {restricted_data: {require_approval: false}}")
    assert HIDDEN in labels(lead, **ALL) - labels(lead)
    assert pending_token(under(level % "export_requires_approval: true"), **ALL)


@covers("export_policy.internal_data.strip_agent_ids")
def test_agent_ids_are_stripped_everywhere(vault, lead, under):
    add(vault.agent("hunter-2"), node("a", seen={"by": ["scanner-1"]}), reviewed=["src/clean.ts"])
    assert "hunter-2" in written(lead)
    lead = under("export_policy: {internal_data: {strip_agent_ids: true}}")
    for format in ("json", "graphml", "dot"):
        text = written(lead, format=format, layout={"cluster_by": "agent"})
        assert "agent 3" in text
        assert not [name for name in ("hunter-2", "scanner-1", "lead") if name in text]


def test_the_filter_applies_on_the_way_out(under):
    token = github_token()
    lead = under("pii_secret_filter: {apply_on: [export]}")
    add(lead, finding(f"Leaks {token}"))
    assert "Leaks [REDACTED:github_token]" in labels(lead)
    assert token in str(lead.do("graph.synthesize", graph_id="review"))
    lead = under("pii_secret_filter: {apply_on: [synthesize]}")
    assert token not in str(lead.do("graph.synthesize", graph_id="review"))


@covers("export_policy.blocked_destinations")
def test_blocked_destinations_hold_through_links(vault, under):
    shared = vault.folder / "shared"
    shared.mkdir()
    (vault.folder / "alias").symlink_to(shared)
    (vault.folder / "other-alias").symlink_to(shared)
    (vault.folder / "dangling.json").symlink_to(shared / "new.json")
    blocked = [str(vault.folder / "alias"), "public/", "*.html", "https://example.com"]
    lead = under(f"export_policy: {{blocked_destinations: {blocked}}}")
    for path in (
        "shared",
        "other-alias/a.json",
        "dangling.json",
        "x/../shared/y/a",
        "web/public/a",
        "a.HTML",
    ):
        with pytest.raises(Denied, match="blocked_destinations"):
            export(lead, output_path=path, overwrite=True)
    assert not list(shared.iterdir())
    assert Path(export(lead, output_path="shared-not/a.json")["output_path"]).is_file()


def test_nothing_is_overwritten_unasked(vault, lead):
    first, second = (Path(export(lead)["output_path"]) for _ in range(2))
    assert (first, second) == (vault.home.exports / "review.json", vault.home.exports / "review-2.json")
    assert first.stat().st_mode & 0o777 == 0o600
    mine = vault.folder / "mine.json"
    mine.write_text("mine")
    with pytest.raises(Conflict, match="overwrite"):
        export(lead, output_path="mine.json")
    assert mine.read_text() == "mine"
    export(lead, output_path="mine.json", overwrite=True)
    assert json.loads(mine.read_text())["graph_id"] == "review"


def test_places_that_cannot_take_an_export(vault, lead):
    with pytest.raises(Denied, match="vault's own files"):
        export(lead, output_path=str(vault.home.header), overwrite=True)
    with pytest.raises(Invalid, match="absolute path"):
        export(vault.agent("lead"), output_path="a.json")
    (vault.folder / "file").touch()
    with pytest.raises(Unavailable, match="can't write"):
        export(lead, output_path="file/a.json")
    assert len(audited(vault, "export_failed")) == 1


def test_a_graphs_name_cannot_choose_the_folder(vault):
    agent = make_graph(vault.agent(), graph_id="../../up")
    assert export(agent, graph_id="../../up")["output_path"] == str(vault.home.exports / "up.json")


@pytest.mark.parametrize("name", ["main.py", ".bashrc", ".mcp.json", "package.json", "graph.dot"])
def test_an_agent_cannot_replace_a_file_that_is_no_export(vault, lead, name):
    mine = vault.folder / name
    mine.write_text('{"name": "mine"}')
    (vault.folder / "link.json").symlink_to(mine)
    for path in (name, "link.json"):
        with pytest.raises(Denied, match="only a person"):
            export(lead, output_path=path, overwrite=True)
    assert mine.read_text() == '{"name": "mine"}'


def test_an_agent_replaces_an_export_of_any_name_until_someone_edits_it(vault, lead):
    for form in ("json", "dot"):
        export(lead, output_path="graph.txt", overwrite=True, format=form)
    (vault.folder / "graph.txt").write_text("my notes")
    with pytest.raises(Denied, match="not an earlier export"):
        export(lead, output_path="graph.txt", overwrite=True)


def test_a_token_for_a_file_does_not_put_the_document_in_the_reply(vault, lead):
    token = pending_token(lead, **ALL)
    vault.reviewer().approve_next()
    with pytest.raises(Denied, match="approval_token"):
        export(lead, **ALL, approval_token=token, inline=True)


def test_another_runs_request_is_listed_in_its_project_without_what_it_says(vault):
    lead = make_graph(vault.agent("lead", run="nightly"), *RESTRICTED)
    token = pending_token(lead, **ALL, reason="quokka")
    (listed,) = vault.agent("lead").do("approvals.list")["approvals"]
    assert (listed["id"], listed["kind"], listed["reason"]) == (token, "export", "(withheld)")
    assert "restricted" not in listed["title"]
    assert vault.agent(project="blog").do("approvals.list")["approvals"] == []
