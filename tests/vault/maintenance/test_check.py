import json

import pytest

from tests.credentials import github_token
from tests.support import wait_for
from tests.vault.maintenance.support import problems_in
from vault.errors import VaultError

PAGE = 4096


@pytest.fixture
def coder(vault):
    coder = vault.agent()
    coder.remember("Payments retry three times", about=["payments"], tags=["billing"])
    coder.remember("Deploys happen on Tuesdays", tags=["ops"])
    coder.remember(f"Push with {github_token()}")
    coder.remember("Ask ana@acmeshop.io about refunds")
    coder.do("edges.link", source="api", rel_type="depends_on", target="db")
    vault.agent("other", "zzblog").remember("Zzcontent of another project")
    vault.reviewer().do("purge", ids=[coder.remember("Soon gone")])
    vault.reviewer().do("policy.set", text="gc: {stale_after_days: 9}")
    wait_for(
        lambda: (
            vault.services.indexes.semantic.vectors is not None
            and not vault.services.indexes.semantic.serving.waiting
        )
    )
    return coder


def test_a_text_of_several_chunks_is_no_damage(vault, coder):
    coder.remember(" ".join(f"Step {number} moves table t{number} to the new host." for number in range(80)))
    wait_for(lambda: len(vault.sql("SELECT DISTINCT length(data) FROM vectors")) == 2)
    assert coder.do("check")["ok"]


def test_a_vector_that_stops_the_index_from_loading_is_found(vault, coder):
    vault.sql("UPDATE vectors SET data = x'00' WHERE node = (SELECT min(node) FROM vectors)")
    vault.restart()
    wait_for(lambda: parts(vault.agent().do("check")["problems"]) == {"vectors"}, seconds=10)


def parts(problems):
    return {problem["part"] for problem in problems}


def flip(path, place):
    with path.open("r+b") as file:
        file.seek(place)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ 1]))


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("state", "UPDATE nodes SET body = replace(body, 'three', 'nine')"),
        ("state", "UPDATE nodes SET body = '{' WHERE body LIKE '%Payments retry%'"),
        ("state", "UPDATE nodes SET hidden = 1"),
        ("state", "DELETE FROM nodes WHERE body LIKE '%payments%'"),
        ("state", "UPDATE edges SET strength = 0.01"),
        ("state", "DELETE FROM edges"),
        ("state", "DELETE FROM records"),
        ("state", "DELETE FROM tombstones"),
        ("state", "DELETE FROM changes WHERE action = 'add'"),
        ("facets", "UPDATE facets SET value = 'wrong' WHERE name = 'tag'"),
        ("keywords", "DELETE FROM node_terms"),
        ("keywords", "INSERT INTO node_terms (rowid, terms) VALUES (99, 'stray')"),
        ("database", "UPDATE node_terms_content SET c0 = 'other'"),
        ("vectors", "DELETE FROM vectors"),
        ("vectors", "UPDATE vectors SET data = x'00' WHERE node = (SELECT min(node) FROM vectors)"),
    ],
)
def test_what_is_derived_is_found_wrong_and_rebuilt(vault, coder, part, damage):
    texts, edges = sorted(coder.texts()), vault.sql("SELECT id, strength FROM edges ORDER BY id")
    assert coder.do("check")["ok"]
    vault.sql(damage)
    found = coder.do("check")
    assert not found["ok"] and part in parts(found["problems"])
    assert "zz" not in json.dumps(found).lower()
    assert not any(problem["ids"] for problem in found["problems"])
    assert "found damage" in coder.do("status")["problems"][0]
    mended = coder.do("check", repair=True)
    assert mended["problems"] == [] and part in parts(mended["repaired"])
    assert coder.do("status")["problems"] == []
    assert sorted(coder.texts()) == texts
    assert vault.sql("SELECT id, strength FROM edges ORDER BY id") == edges
    assert coder.texts("retry", modes=["keyword"])[0] == "Payments retry three times"
    assert coder.texts("which weekday do we release?")[0] == "Deploys happen on Tuesdays"


def test_a_header_copy_and_the_snapshot_are_mended_and_the_audit_chain_is_not(vault, coder):
    vault.home.header.write_text("{")
    vault.home.derived.mkdir(exist_ok=True)
    vault.home.vector_snapshot.write_bytes(b"not a snapshot")
    vault.sql("DROP TRIGGER audit_no_update")
    vault.sql("UPDATE audit SET agent = 'someone' WHERE seq = 2")
    report = coder.do("check", repair=True)
    assert parts(report["repaired"]) == {"header", "snapshot"}
    assert [problem["message"] for problem in report["problems"]] == ["the chain breaks at entry 2: changed"]


def test_a_flipped_bit_is_found_on_disk_though_the_keeper_has_the_page_cached(vault, coder, tmp_path):
    assert problems_in(vault.services) == []
    flip(vault.home.database, 9 * PAGE + 100)
    assert parts(coder.do("check", repair=True)["problems"]) == {"pages"}
    with pytest.raises(VaultError, match="damaged"):
        coder.do("backup", output_path=str(tmp_path / "copy"))
    assert not list(tmp_path.glob("*copy*"))


def test_no_flipped_page_is_served_or_goes_unreported(vault, coder):
    texts = sorted(coder.texts())
    vault.stop()
    sound = vault.home.database.read_bytes()
    for page in range(len(sound) // PAGE):
        for path in vault.home.root.glob("vault.db-*"):
            path.unlink()
        vault.home.database.write_bytes(sound)
        flip(vault.home.database, page * PAGE + 2000)
        calls = [
            lambda: sorted(vault.agent().texts()) == texts,
            lambda: "three" in vault.agent().texts("payments retry", modes=["keyword"])[0],
            lambda: not vault.agent().do("check")["ok"],
            lambda: vault.agent().remember("One more", tags=["new"], about=["payments"]),
            lambda: vault.reviewer().do("audit.verify")["intact"],
        ]
        for call in [lambda: vault.start() is None, *calls]:
            try:
                assert call(), page
            except VaultError as error:
                assert "lockleaf restore" in error.message, page
            if vault.keeper is None:
                break
        vault.stop()


def test_writes_and_purges_go_on_while_the_file_is_frozen(vault, coder):
    doomed = coder.remember("Purged meanwhile")
    log = vault.home.database.with_name("vault.db-wal")
    with vault.services.db.frozen() as frozen:
        before = vault.home.database.stat().st_mtime_ns, frozen.value("SELECT count(*) FROM changes")
        coder.remember("Written meanwhile")
        vault.reviewer().do("purge", ids=[doomed])
        assert before == (
            vault.home.database.stat().st_mtime_ns,
            frozen.value("SELECT count(*) FROM changes"),
        )
        held = log.stat().st_size
    assert log.stat().st_size < held
