import pytest

from tests import credentials
from tests.vault.features.runs.findings.support import edge, find, finding, labels, make_graph, read
from vault.errors import Invalid

CONFIG = "pii_secret_filter:\r\n  secret_patterns:\r\n    - {name: ticket, pattern: 'TKT-[0-9]+'}\r\n"


def test_a_dry_run_reports_what_a_scan_then_erases(vault):
    vault.set_policy("pii_secret_filter: {apply_on: [export]}")
    token, address = credentials.github_token(), credentials.email_address()
    leak = f"Leaked {token}"
    items = (
        finding(leak),
        finding("Owner", agent=address),
        finding("Clean"),
        edge(leak, "found_in", "src/a.ts"),
    )
    lead = make_graph(vault.agent(), *items)

    dry = read(lead, "scan_and_filter", dry_run=True)
    assert (dry["nodes_scanned"], dry["nodes_redacted"], dry["nodes_restricted"]) == (4, 2, 1)
    assert token not in repr(dry)
    assert leak in labels(lead)

    assert read(lead, "scan_and_filter")["nodes_redacted"] == 2
    assert token.lower() not in vault.dump()
    assert address.lower() not in vault.dump()
    assert find(lead, label="Owner")[0]["classification"] == "restricted"
    [linked] = read(lead, "neighbors", node_label="src/a.ts")["nodes"]
    assert (linked["label"], linked["metadata"]["line"]) == ("Leaked [REDACTED:github_token]", 1)
    assert read(lead, "scan_and_filter")["matches"] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_agents_filter_config_is_for_dry_runs_only(vault, encoding):
    lead = make_graph(vault.agent(), finding("See TKT-12"))
    (vault.folder / "projects/shop/filter.yaml").write_bytes(CONFIG.encode(encoding))
    for config in ("filter.yaml", CONFIG):
        dry = read(lead, "scan_and_filter", filter_config=config, dry_run=True)
        assert [match["label"] for match in dry["matches"]] == ["See [REDACTED:ticket]"]
    assert "dry runs only" in read(lead, "scan_and_filter", filter_config="filter.yaml")["warnings"][0]
    assert labels(lead) == ["See TKT-12"]
    read(vault.reviewer(), "scan_and_filter", filter_config="filter.yaml")
    assert labels(lead) == ["See [REDACTED:ticket]"]


def test_a_bad_or_missing_filter_config(vault):
    lead = make_graph(vault.agent())
    with pytest.raises(Invalid, match=r"filter_config, line 3: .*pattern"):
        read(lead, "scan_and_filter", filter_config=CONFIG.replace("]+", ""), dry_run=True)
    assert (
        "no such file" in read(lead, "scan_and_filter", filter_config="x.yaml", dry_run=True)["warnings"][0]
    )
