import pytest

from tests.support import covers
from tests.vault.features.retention.passing_time import (
    collect,
    in_run,
    in_store,
    is_stored,
    row,
    run_for,
    set_policy,
)
from vault.errors import Denied


def level_policy(level, setting):
    return f"temporal_retention: {{policies: [{{classification: {level}, {setting}}}]}}"


@covers("temporal_retention.enabled")
def test_turned_off_only_a_ttl_ends_anything(vault):
    kept, brief = in_store(vault, "sensitive"), in_store(vault, "normal", "Lunch is late", ttl="1d")
    set_policy(vault, "temporal_retention: {enabled: false}")
    vault.clock.advance(days=400)
    assert collect(vault) == {"deleted": 1}
    assert (row(vault, kept)["state"], row(vault, kept)["expires_at"]) == ("active", None)
    assert not is_stored(vault, brief)


@covers("temporal_retention.enforce_mandatory_expiry")
def test_a_finding_can_be_pinned_only_without_mandatory_expiry(vault):
    finding = in_run(vault, "sensitive")
    with pytest.raises(Denied, match="enforce_mandatory_expiry"):
        vault.reviewer().do("retention.pin", ids=[finding])
    set_policy(vault, "temporal_retention: {enforce_mandatory_expiry: false}")
    assert vault.reviewer().do("retention.pin", ids=[finding])["memories"][0]["expires_at"] is None
    set_policy(vault, "temporal_retention: {enforce_mandatory_expiry: true}")
    assert (row(vault, finding)["pinned"], row(vault, finding)["fate"]) == (False, "deleted")


@covers("temporal_retention.purge_stores")
def test_stores_are_purged_only_by_choice_and_after_a_warning(vault):
    memory = in_store(vault, "normal")
    vault.clock.advance(days=100)
    assert collect(vault) == {"dormant": 1}
    set_policy(vault, "temporal_retention: {purge_stores: true}")
    assert collect(vault) == {"warned": 1}
    run_for(vault, 6)
    assert is_stored(vault, memory)
    run_for(vault, 1)
    assert not is_stored(vault, memory)


@covers(
    "temporal_retention.policies.classification",
    "temporal_retention.policies.max_retention_days",
    "data_classification.levels.retention_days",
)
@pytest.mark.parametrize(
    "policy",
    [
        level_policy("restricted", "max_retention_days: 5"),
        "data_classification: {levels: [{name: restricted, retention_days: 5}]}",
    ],
)
def test_a_levels_period_applies_to_what_is_already_stored(vault, policy):
    memory, other = in_store(vault, "sensitive"), in_store(vault, "secret")
    set_policy(vault, policy)
    vault.clock.advance(days=5)
    assert (row(vault, memory)["state"], row(vault, other)["state"]) == ("archived", "active")
    assert "Invoices go out on Fridays" not in vault.agent().texts("invoices")


@covers("temporal_retention.policies.auto_purge", "temporal_retention.policies.archive_before_purge")
@pytest.mark.parametrize("setting", ["auto_purge: false", "archive_before_purge: true"])
def test_a_finding_can_be_archived_instead_of_deleted(vault, setting):
    finding = in_run(vault, "normal")
    set_policy(vault, level_policy("internal", f"max_retention_days: 2, {setting}"))
    run_for(vault, 10)
    assert [each["id"] for each in vault.reviewer().do("archive.list", query="rounded")["memories"]] == [
        finding
    ]


@covers("temporal_retention.policies.warn_before_purge_days")
def test_the_warning_comes_as_early_as_the_policy_says(vault):
    in_store(vault, "sensitive")
    vault.clock.advance(days=10)
    assert collect(vault) == {}
    set_policy(vault, level_policy("sensitive", "warn_before_purge_days: 20"))
    assert collect(vault) == {"warned": 1}


@covers("agents.max_retention_days")
def test_an_agents_maximum_caps_only_what_it_wrote(vault):
    set_policy(vault, "agents: {intern: {max_retention_days: 2}, coder: {max_retention_days: 900}}")
    capped = vault.agent("Intern").remember("Lunch is at noon")
    other = in_store(vault, "normal")
    vault.clock.advance(days=2)
    assert (row(vault, capped)["state"], row(vault, other)["state"]) == ("dormant", "active")
    vault.clock.advance(days=88)
    assert row(vault, other)["state"] == "dormant"
