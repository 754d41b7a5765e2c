import re

import pytest

from tests.credentials import github_token, private_key, ssn
from tests.support import covers, wait_for
from vault.errors import Denied, Invalid, NotFound, Rejected
from vault.operations.policy import ReclassifyRequest

EMAIL = "oncall.billing@acmeshop.io"
TICKET = "quokka-" + "481516"
SEAL_TICKETS = "pii_secret_filter: {secret_patterns: [{name: ticket, pattern: 'quokka-[0-9]{6}'}]}"


def level_of(vault, text, **arguments):
    return vault.agent().do("remember", text=text, **arguments)["level"]


def events(vault, memory):
    return [entry["event"] for entry in vault.reviewer().do("audit")["entries"] if entry["memory"] == memory]


def test_keyword_rules_look_at_metadata_keys_as_words(vault):
    assert level_of(vault, "a", metadata={"vault": {"authToken": "in the usual place"}}) == "sensitive"
    assert level_of(vault, "b", metadata={"max_tokens": 4096, "note": "a password is needed"}) == "normal"
    assert level_of(vault, "c", level="public", metadata={"pii": True}) == "sensitive"


@covers(
    "data_classification.classification_rules.match.metadata_contains",
    "data_classification.classification_rules.match.severity",
    "data_classification.classification_rules.match.type",
    "data_classification.classification_rules.auto_classify",
)
def test_rules_classify_new_and_stored_content(vault):
    stored = vault.agent().remember("stored before", metadata={"salary": 1})
    vault.set_policy("""
        data_classification:
          classification_rules:
            - {match: {metadata_contains: [salary]}, auto_classify: restricted}
            - {match: {severity: [critical], type: finding}, auto_classify: restricted}
            - {match: {severity: low}, auto_classify: public}
    """)
    assert vault.agent().do("show", id=stored)["level"] == "sensitive"
    assert vault.put_in_run("a", metadata={"severity": "Critical"}).level == "sensitive"
    assert vault.put_in_run("b", metadata={"severity": "high"}).level == "normal"
    assert level_of(vault, "c", metadata={"severity": "critical"}) == "normal"
    assert level_of(vault, "d", metadata={"severity": "low"}) == "public"
    assert level_of(vault, "e", metadata={"severity": "low"}, level="internal") == "normal"


@covers("data_classification.default_classification", "data_classification.enforce_on_add")
def test_a_write_without_a_level_gets_the_default_or_is_refused(vault):
    vault.set_policy("data_classification: {default_classification: restricted}")
    assert level_of(vault, "a") == "sensitive"
    vault.set_policy("data_classification: {default_classification: null}")
    with pytest.raises(Rejected, match="wants a level"):
        level_of(vault, "b")
    assert level_of(vault, "b", level="public", about=["thing"]) == "public"
    vault.set_policy("data_classification: {enforce_on_add: false}")
    assert level_of(vault, "c") == "normal"


@covers(
    "data_classification.categories.name",
    "data_classification.categories.pattern",
    "data_classification.categories.tags",
)
def test_category_and_tags_come_from_the_table(vault):
    def filed(text, **arguments):
        shown = vault.agent().do("show", id=vault.agent().remember(text, **arguments))
        return shown.get("category"), shown.get("tags")

    assert filed("Docker runs the Postgres migrations") == ("devops", ["devops", "database"])
    assert filed("Postgres is on 16", tags=["mine"]) == ("database", ["mine"])
    assert filed("Lunch is at noon") == (None, None)
    vault.set_policy("data_classification: {categories: [{name: food, pattern: '(?i)dinner', tags: [meal]}]}")
    assert filed("Dinner is at six") == ("food", ["meal"])


@covers("data_classification.levels.name", "data_classification.levels.audit_all_access")
def test_reads_of_a_level_are_audited_if_the_policy_says_so(vault):
    memory = vault.agent().remember("An ordinary note")
    vault.agent().texts("note")
    vault.set_policy("data_classification: {levels: [{name: internal, audit_all_access: true}]}")
    assert events(vault, memory) == ["stored"]
    vault.agent().texts("note")
    assert events(vault, memory) == ["stored", "read"]


@covers("pii_secret_filter.secret_patterns.name", "pii_secret_filter.secret_patterns.pattern")
def test_a_pattern_added_later_seals_what_it_now_matches(vault):
    agent, token = vault.agent("writer"), github_token()
    old = agent.remember("The door opens for unknown")
    plain = agent.remember(f"The door opens for {TICKET}", about=["office", TICKET], supersedes=old)
    agent.remember(f"Gate {TICKET} takes {token}")
    forgotten = agent.remember(f"Once it was {TICKET}")
    agent.do("forget", id=forgotten)
    vault.set_policy(SEAL_TICKETS)
    assert "481516" not in vault.dump()
    agent, reviewer = vault.agent(), vault.reviewer()
    with pytest.raises(NotFound):
        agent.do("show", id=plain)
    found = {hit["text"]: hit["id"] for hit in agent.do("recall")["results"]}
    door = "The door opens for [SEALED:ticket]"
    gate = "Gate [SEALED:possible_credential] takes [SEALED:github_token]"
    assert found.keys() == {door, gate}
    shown = agent.do("show", id=found[door])
    assert (shown["author"], agent.do("show", id=old)["superseded_by"]) == ("writer", found[door])
    assert {"office", "The door opens for unknown"} < {link["text"] for link in shown["links"]}
    assert reviewer.read_secret(found[door]).text == f"The door opens for {TICKET}"
    assert reviewer.read_secret(found[gate]).text == f"Gate {TICKET} takes {token}"


def test_until_the_sweep_gets_there_the_gate_classifies_each_read(vault, monkeypatch):
    memory = vault.agent().remember(f"The door opens for {TICKET}")
    with monkeypatch.context() as patch:
        patch.setattr("vault.storage.node_scan.NodeScan.step", lambda *_: False)
        vault.set_policy(SEAL_TICKETS)
        assert vault.agent().texts("door") == []
        with pytest.raises(Denied, match="about to be sealed"):
            vault.agent().do("show", id=memory)
    vault.restart()
    agent = vault.agent()
    assert wait_for(lambda: agent.texts("door")) == ["The door opens for [SEALED:ticket]"]


def test_a_cleared_false_alarm_stays_cleared(vault):

    text = f"The sample in the docs is {github_token()}"
    sealed = vault.agent().remember(text, about=["docs"], tags=["kept"])
    cleared = vault.reviewer().reclassify(ReclassifyRequest(id=sealed, level="normal"))
    vault.set_policy(SEAL_TICKETS)
    agent = vault.agent()
    shown = agent.do("show", id=cleared.id)
    assert (shown["text"], shown["level"], shown["tags"], shown["links"][0]["text"]) == (
        text,
        "normal",
        ["kept"],
        "docs",
    )
    assert agent.do("remember", text=text, about=["docs"])["id"] == cleared.id
    assert level_of(vault, f"Another is {github_token()}") == "secret"
    raised = vault.reviewer().reclassify(ReclassifyRequest(id=cleared.id, level="secret"))
    assert agent.texts(id=raised.id) == ["The sample in the docs is [SEALED:github_token]"]
    assert text[-30:].lower() not in vault.dump()
    assert level_of(vault, text) == "secret"


@pytest.mark.parametrize(
    "arguments", [{"text": f"Write to {EMAIL}"}, {"text": "Budget", "metadata": {"token": "n/a"}}]
)
def test_a_lowered_sensitive_memory_is_not_raised_again(vault, arguments):
    memory = vault.agent().do("remember", **arguments)
    assert memory["level"] == "sensitive"
    vault.reviewer().do("reclassify", id=memory["id"], level="normal")
    vault.set_policy(SEAL_TICKETS)
    assert vault.agent().do("remember", **arguments)["level"] == "normal"


def test_the_reviewer_can_seal_what_no_rule_finds(vault):
    memory = vault.agent().remember("Knock twice, then say marmalade")
    reviewer = vault.reviewer()
    with pytest.raises(Denied):
        vault.agent().do("reclassify", id=memory, level="public")
    with pytest.raises(Invalid, match="title"):
        reviewer.do("reclassify", id=memory, level="secret")
    sealed = reviewer.do("reclassify", id=memory, level="secret", title="Way in")["id"]
    assert vault.agent().texts() == ["Way in"]
    assert "marmalad" not in vault.dump()
    assert reviewer.read_secret(sealed).text == "Knock twice, then say marmalade"


def test_a_run_graph_redacts_hashes_and_rejects(vault):
    token = github_token()
    redacted = vault.put_in_run(f"Leaked {token}", metadata={"file": "a.ts"})
    assert (redacted.text, redacted.level, redacted.metadata) == (
        "Leaked [REDACTED:github_token]",
        "normal",
        {"file": "a.ts"},
    )
    hashed = [vault.put_in_run(f"{word} {EMAIL}") for word in ("Logs", "Mail")]
    assert re.fullmatch(r"Logs \[HASHED:email_address:[0-9a-f]{24}\]", hashed[0].text)
    assert (hashed[0].text[4:], hashed[0].level) == (hashed[1].text[4:], "sensitive")
    assert (events(vault, redacted.id), events(vault, hashed[0].id)) == (
        ["stored", "redacted"],
        ["stored", "hashed"],
    )
    for text in (private_key(), f"SSN {ssn()}"):
        with pytest.raises(Rejected):
            vault.put_in_run(text, level="secret", title="t")
        with pytest.raises(Rejected):
            vault.agent().remember(text)
    assert events(vault, None) == ["rejected", "rejected"]
    assert not [text for text in (token.lower(), EMAIL) if text in vault.dump()]


@covers(
    "pii_secret_filter.secret_patterns.action",
    "pii_secret_filter.pii_patterns.name",
    "pii_secret_filter.pii_patterns.pattern",
    "pii_secret_filter.pii_patterns.action",
    "pii_secret_filter.redaction_config.replacement",
    "pii_secret_filter.redaction_config.preserve_metadata",
    "pii_secret_filter.redaction_config.log_redactions",
)
def test_actions_govern_run_graphs_and_patterns_govern_stores_too(vault):
    vault.set_policy("""
        pii_secret_filter:
          secret_patterns: [{name: github_token, action: reject}]
          pii_patterns: [{name: staff, pattern: 'EMP[0-9]{4}', action: redact}]
          redaction_config: {replacement: '<{pattern_name}>', preserve_metadata: false, log_redactions: false}
    """)
    with pytest.raises(Rejected, match="github_token"):
        vault.put_in_run(github_token())
    node = vault.put_in_run("Ask EMP1234", metadata={"file": "a.ts"})
    assert (node.text, node.metadata, events(vault, node.id)) == ("Ask <staff>", {}, ["stored"])
    assert (level_of(vault, "Ask EMP1234"), level_of(vault, github_token())) == ("sensitive", "secret")


@covers("pii_secret_filter.enabled", "pii_secret_filter.apply_on")
@pytest.mark.parametrize("setting", ["enabled: false", "apply_on: [export]"])
def test_the_filter_can_be_switched_off_for_run_graphs_but_stores_still_seal(vault, setting):
    vault.set_policy(f"pii_secret_filter: {{{setting}}}")
    token = github_token()
    assert vault.put_in_run(token).text == token
    assert level_of(vault, token) == "secret"
    vault.reviewer().do("policy.set", text="", replace=True)
    assert token.lower() not in vault.dump()


@covers("agents.allowed_tiers")
def test_an_agent_reads_and_writes_only_its_tiers(vault):
    episode = vault.agent().remember("The deploy failed", tier="episodic")
    vault.agent().remember("The deploy takes an hour")
    vault.set_policy("agents: {Intern: {allowed_tiers: [semantic]}}")
    intern = vault.agent("intern")
    reply = intern.do("recall", query="deploy")
    assert ([hit["text"] for hit in reply["results"]], reply["withheld"]) == (["The deploy takes an hour"], 1)
    for operation, arguments in [
        ("show", {"id": episode}),
        ("forget", {"id": episode}),
        ("recall", {"tier": "episodic"}),
        ("remember", {"text": "a", "tier": "episodic"}),
    ]:
        with pytest.raises(Denied, match="episodic tier"):
            intern.do(operation, **arguments)
    assert len(vault.agent().texts("deploy")) == 2


@covers("agents.pii_redaction")
def test_personal_data_is_hidden_from_an_agent_and_cannot_be_probed(vault):
    text = f"Escalate outages to {EMAIL}"
    memory = vault.agent().remember(text, tags=[EMAIL])
    vault.set_policy("agents: {'*': {pii_redaction: true}, coder: {}}")
    intern = vault.agent("intern")
    (hit,) = intern.do("recall", query="outages")["results"]
    assert (hit["text"], hit["tags"]) == (
        "Escalate outages to [REDACTED:email_address]",
        ["[REDACTED:email_address]"],
    )
    assert events(vault, memory)[-1] == "redacted"
    assert intern.texts("oncall billing", modes=["keyword"]) == intern.texts(tags=[EMAIL]) == []
    assert vault.agent().texts("oncall billing", modes=["keyword"]) == [text]
    assert intern.do("remember", text=text)["status"] == "stored"
