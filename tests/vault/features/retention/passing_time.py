"""Moving the clock, and looking at what it did."""

from tests.support import wait_for
from vault.features.policy.recount import recount_step


def collect(vault):
    return vault.reviewer().do("gc")["expired"]


def run_for(vault, days):
    """Days in which the keeper runs. A bare `clock.advance` is a holiday."""
    reviewer = vault.reviewer()
    for _ in range(days):
        vault.clock.advance(days=1)
        reviewer.do("gc")


def row(vault, memory):
    listed = vault.reviewer().do("retention.list", limit=500)["memories"]
    return next((each for each in listed if each["id"] == memory), None)


def events(vault, memory):
    entries = vault.reviewer().do("audit", memory=memory)["entries"]
    return [entry["event"] for entry in entries if entry["event"] not in ("stored", "read", "sealed")]


def is_stored(vault, memory):
    return bool(vault.sql("SELECT 1 FROM nodes WHERE id = ?", memory))


def set_policy(vault, text):
    vault.set_policy(text)
    wait_for(lambda: not recount_step(vault.services))


def keep_graphs(vault):
    """So that a finding meets its own end, and not its graph's."""
    vault.set_policy(
        "temporal_retention: {graph_level_expiry: {max_graph_age_days: 999, idle_expiry_days: 999}}"
    )


def in_store(vault, level, text="Invoices go out on Fridays", **fields):
    title = "Invoices" if level == "secret" else None
    return vault.agent().remember(text, level=level, title=title, **fields)


def in_run(vault, level, text="Invoices are rounded twice"):
    return vault.put_in_run(text, level=level, title="Invoices" if level == "secret" else None).id
