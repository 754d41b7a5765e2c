"""Looks with the key, where no caller can."""

import zlib

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.credentials import github_token
from tests.support import wait_for
from tests.vault.features.retention.passing_time import events, is_stored
from vault.crypto.ciphers import decrypt
from vault.crypto.keys import Purpose

MARK = "qzmarked"
PAGE, SALT, RESERVED = 4096, 16, 80


def decrypted_pages(vault):
    """The whole file, free pages included, by SQLCipher 4's layout: each page ends with its IV and MAC."""
    key, data = vault.keyring.everyday.derive(Purpose.DATABASE).raw, vault.home.database.read_bytes()
    plain = b""
    for start in range(0, len(data), PAGE):
        page = data[start or SALT : start + PAGE]
        cipher = Cipher(algorithms.AES(key), modes.CBC(page[-RESERVED:][:16]))
        plain += cipher.decryptor().update(page[:-RESERVED])
    return plain.lower()


def snapshot(vault):
    semantic = vault.services.indexes.semantic
    wait_for(lambda: semantic.save_snapshot() or vault.home.vector_snapshot.exists())
    key, data = vault.keyring.everyday.derive(Purpose.INDEX_SNAPSHOT), vault.home.vector_snapshot.read_bytes()
    return decrypt(key, Purpose.INDEX_SNAPSHOT, data, semantic.model_name.encode())


def test_a_purge_leaves_nothing_in_any_table_page_or_log(vault):
    agent, reviewer = vault.agent(), vault.reviewer()
    kept = agent.remember("Payments retry three times", about=["payments"], session="s1")
    fields = {"tags": [f"{MARK}tag"], "metadata": {"note": f"{MARK}value"}, "title": f"{MARK}title"}
    # Enough words that some come first on a full-text page.
    words = " ".join(f"{MARK}{number:04}x" for number in range(3000))
    note = agent.remember(f"Payments {words}", about=["payments", f"{MARK}name"], session="s1", **fields)
    secret = agent.remember(f"The {MARK}bot pushes with {github_token()}")
    forgotten = agent.remember(f"A {MARK}mistake in src/{MARK}/pay.ts")
    agent.do("forget", id=forgotten)
    finding = vault.put_in_run(f"A {MARK}finding").id
    reviewer.do("retention.pin", ids=[note])
    vault.restart()
    assert MARK.encode() in decrypted_pages(vault)
    assert MARK in repr(vault.sql("SELECT term FROM node_terms_idx"))

    purged = [note, secret, forgotten, finding]
    assert vault.reviewer().do("purge", ids=purged) == {"purged": purged}

    assert MARK not in vault.dump()
    assert MARK.encode() not in decrypted_pages(vault)
    assert [vault.sql("SELECT action FROM changes WHERE subject = ?", each) for each in purged] == [
        [("purge",)]
    ] * 4
    assert events(vault, note) == ["pinned", "purged"]
    vault.sql("INSERT INTO node_terms (node_terms) VALUES ('integrity-check')")
    assert vault.agent().texts("payments") == ["Payments retry three times"]
    assert is_stored(vault, kept)


def test_a_purge_empties_the_write_ahead_log(vault):
    memory = vault.put_in_run(f"A {MARK} finding").id
    log = vault.home.database.with_name(vault.home.database.name + "-wal")
    assert log.stat().st_size
    vault.reviewer().do("purge", ids=[memory])
    assert log.stat().st_size == 0


def test_a_purged_vector_is_in_no_snapshot(vault):
    agent = vault.agent()
    memory = agent.remember("The merger with Initech closes in May")
    agent.remember("Payments retry three times")
    wait_for(lambda: len(vault.sql("SELECT 1 FROM vectors")) == 2)
    ((vector,),) = vault.sql("SELECT data FROM vectors JOIN nodes ON key = node WHERE id = ?", memory)
    # A snapshot holds no vectors, but names each by its checksum.
    checksum = zlib.crc32(vector).to_bytes(4, "little")
    wait_for(lambda: checksum in snapshot(vault))
    vault.reviewer().do("purge", ids=[memory])
    assert not vault.home.vector_snapshot.exists()
    assert checksum not in snapshot(vault)
    assert vector[-64:].lower() not in decrypted_pages(vault)
