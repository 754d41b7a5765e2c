import json

import pytest

from tests.support import START

FORGED = "'2026-03-02T09:00:00Z', 'read', 'x', NULL, NULL, '{}', x'00'"


@pytest.fixture(autouse=True)
def _nine_entries_in_small_steps(vault, monkeypatch):
    monkeypatch.setattr("vault.features.audit.entries.STEP", 2)
    monkeypatch.setattr("app.cli.commands.audit._PAGE", 3)
    for seq in range(1, 10):
        append(vault, seq)


def append(vault, seq):
    at = START.replace(second=seq, microsecond=seq % 2)
    with vault.services.db.transaction():
        vault.services.audit.append(
            at, "read" if seq % 2 else "denied", f"a{seq % 3}", f"m{seq % 4}", None, {}
        )


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ({"event": "Denied"}, [2, 4, 6, 8]),
        ({"event": "read,denied", "by": "a0"}, [3, 6, 9]),
        ({"memory": "m1", "limit": 2}, [5, 9]),
        ({"since": "2026-03-02T09:00:03", "until": "2026-03-02T10:00:06+01:00"}, [3, 4, 5, 6]),
        ({"before": 8, "limit": 4}, [4, 5, 6, 7]),
        ({"after": 2, "limit": 4}, [3, 4, 5, 6]),
        ({"by": "' OR 1 --"}, []),
    ],
)
def test_filters_and_pages(vault, filters, expected):
    assert [entry["seq"] for entry in vault.reviewer().do("audit", **filters)["entries"]] == expected


def test_the_command_joins_the_pages(cli):
    def numbers(*flags):
        return [entry["seq"] for entry in cli.json("audit", *flags, *cli.as_reviewer)]

    assert numbers("--limit", 5, "--event", "read", "--event", "denied") == [5, 6, 7, 8, 9]
    assert numbers("--after", 1) == [2, 3, 4, 5, 6, 7, 8, 9]


@pytest.mark.parametrize(
    ("statements", "seq", "problem"),
    [
        (["UPDATE audit SET agent = 'x' WHERE seq IN (4, 7)"], 4, "changed"),
        (["UPDATE audit SET details = x'ff' WHERE seq = 9"], 9, "changed"),
        (["DELETE FROM audit WHERE seq = 1"], 1, "removed"),
        (["DELETE FROM audit WHERE seq = 5"], 5, "removed"),
        (["DELETE FROM audit WHERE seq > 6"], 7, "cut off"),
        (["DELETE FROM audit"], 1, "cut off"),
        ([f"INSERT INTO audit VALUES (0, {FORGED})"], 0, "inserted"),
        (
            ["UPDATE audit SET seq = 10 WHERE seq = 9", f"INSERT INTO audit VALUES (9, {FORGED})"],
            9,
            "inserted",
        ),
    ],
)
def test_the_first_broken_entry_is_named_even_after_later_writes(vault, statements, seq, problem):
    reviewer = vault.reviewer(project=None)
    for statement in ["DROP TRIGGER audit_no_update", "DROP TRIGGER audit_no_delete", *statements]:
        vault.sql(statement)
    assert reviewer.do("audit.verify")["broken"] == {"seq": seq, "problem": problem}
    if "seq = 10" not in statements[0]:
        append(vault, 10)
        assert reviewer.do("audit.verify")["broken"] == {"seq": seq, "problem": problem}


def test_verify_exits_1_when_the_chain_is_broken(vault, cli):
    assert "intact: 9 entries" in cli("audit", "--verify", *cli.as_reviewer).out
    vault.sql("DROP TRIGGER audit_no_delete")
    vault.sql("DELETE FROM audit WHERE seq = 3")
    done = cli("audit", "--verify", "--json", *cli.as_reviewer)
    assert (done.status, json.loads(done.out)["broken"]["seq"]) == (1, 3)
