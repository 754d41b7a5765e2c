import ast
from pathlib import Path

import pytest

from vault.errors import Denied, Invalid, Limit
from vault.governance.policy.keys import all_keys

PATTERN = "pii_secret_filter: {secret_patterns: [{name: ticket, pattern: 'quokka-[0-9]{6}'}]}"


def shown(vault):
    return vault.reviewer().do("policy.show")["policy"]


def test_a_file_is_merged_over_the_policy_and_survives_a_restart(vault):
    vault.set_policy("global_writes: deny\nagents: {codex: {pii_redaction: true}, old: {}}")
    reply = vault.set_policy(
        "\ufeffagents:\r\n  codex:\r\n\r\n    allowed_tiers: [Semantic]\r\n  old: null\r\n"
    )
    assert reply["changed"] == ["agents.codex.allowed_tiers", "agents.old"]
    policy = shown(vault)
    assert policy["global_writes"] == "deny"
    assert policy["agents"] == {
        "codex": {"allowed_tiers": ["semantic"], "pii_redaction": True, "max_retention_days": None}
    }
    entry = vault.reviewer().do("audit", limit=1)["entries"][0]
    assert (entry["event"], entry["details"]["keys"]) == ("policy_changed", reply["changed"])
    vault.reviewer().do("policy.set", text="", replace=True)
    assert shown(vault)["agents"] == {}


def test_a_choice_may_be_in_any_letter_case(vault):
    vault.set_policy("global_writes: Deny\nexport_policy: {public_data: {allowed_formats: [GraphML, JSON]}}")
    assert shown(vault)["global_writes"] == "deny"
    assert shown(vault)["export_policy"]["public_data"]["allowed_formats"] == ["graphml", "json"]


def test_only_the_reviewer_changes_it_or_sees_its_patterns(vault):
    vault.set_policy(PATTERN)
    with pytest.raises(Denied):
        vault.agent().do("policy.set", text="global_writes: deny")
    as_agent = vault.agent().do("policy.show")["yaml"]
    assert "quokka" not in as_agent
    assert vault.set_policy(as_agent)["changed"] == []
    assert vault.set_policy(vault.reviewer().do("policy.show")["yaml"])["changed"] == []


@pytest.mark.parametrize(
    "text",
    [
        "data_classification: {levels: [{name: internal, retention_days: 200}]}",
        "temporal_retention: {policies: [{classification: normal, max_retention_days: 200}]}",
        "data_classification: {levels: [{name: normal, retention_days: 200}]}\n"
        "temporal_retention: {policies: [{classification: normal, max_retention_days: 300}]}",
    ],
)
def test_the_two_keys_for_a_levels_period_stay_in_step(vault, text):
    vault.set_policy(text)
    policy = shown(vault)
    assert [row["retention_days"] for row in policy["data_classification"]["levels"]] == [365, 200, 30, 30]
    assert [row["max_retention_days"] for row in policy["temporal_retention"]["policies"]] == [
        365,
        200,
        30,
        30,
    ]


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("# note\n\ngc:\n  max_size: 5", "line 4: gc.max_size: is not a known name"),
        ("\nglobal_writes: never", "line 2: global_writes: .*'allow', 'deny' or 'ask'"),
        (
            "data_classification:\n  levels:\n    - name: restricted\n      retention_days: -1",
            r"line 4: data_classification.levels\[0\].retention_days: .*greater than 0",
        ),
        ("data_classification:\n  levels:\n    - name: top", "line 3: name: must be public"),
        ("pii_secret_filter:\n  secret_patterns:\n    - name: a\n      pattern: '(?=x)'", "line 4: .*RE2"),
        ("pii_secret_filter:\n  secret_patterns:\n    - {name: a, pattern: 'x*'}", "line 3: .*matches empty"),
        ("pii_secret_filter:\n  secret_patterns:\n    - name: novel", "line 3: pattern: is required"),
        ("gc: {}\ngc: {}", "line 2: repeats a key"),
        ("gc:\n\tdeduplicate: false", "line 2: is not valid YAML"),
        ("- a list", "line 1: expected `key: value`"),
        ("gc: !!python/object:os.system {}", "line 1: is not valid YAML"),
        ("# nothing", "holds no keys"),
    ],
)
def test_an_error_names_the_line_and_changes_nothing(vault, text, wording):
    before = shown(vault)
    with pytest.raises(Invalid, match=f"^invalid: mine.yaml.*{wording}"):
        vault.reviewer().do("policy.set", text=text, name="mine.yaml")
    assert shown(vault) == before


def test_a_small_file_that_expands_without_end_is_refused(vault):
    with pytest.raises(Limit):
        vault.reviewer().do("policy.set", text="gc: &a [*a, *a]")


def test_keys_that_only_describe_and_substitutions_are_named(vault):
    notes = vault.set_policy(r"""
        temporal_retention: {policies: [{classification: restricted, secure_delete: false}]}
        knowledge_fusion: {dedup_strategies: {semantic-similarity: {model: other}}}
        pii_secret_filter: {pii_patterns: [{name: phone_number, pattern: '\d{2,15}'}]}
    """)["notes"]
    assert len(notes) == 3
    assert "secure_delete only describes: every deletion is secure" in notes[0]
    assert "semantic-similarity.model only describes" in notes[1]
    assert "built-in rule" in notes[2]
    assert vault.agent().do("remember", text="Staging is on port 8443")["level"] == "normal"


def test_every_key_has_a_test_of_its_effect_or_says_that_it_only_describes():
    calls = (
        node
        for path in Path(__file__).parents[2].rglob("test_*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "covers"
    )
    covered = {argument.value for call in calls for argument in call.args}
    assert covered == {key for key, why in all_keys().items() if why is None}
