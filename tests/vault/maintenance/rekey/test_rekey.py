import json

import pytest

from app.admin import saved_key
from tests.credentials import github_token
from tests.support import wait_for
from tests.vault.maintenance.rekey.support import rekey, rekey_stopped, revealed
from vault.crypto.ciphers import decrypt_with
from vault.crypto.envelope import _binding, open_envelope
from vault.crypto.header_file import read_header, replace_header
from vault.crypto.keys import Purpose
from vault.errors import ApprovalPending, Conflict, Damaged, Rejected
from vault.model.approvals import SealedSecret
from vault.storage.database import Database

PATTERN = "pii_secret_filter: {secret_patterns: [{name: ticket, pattern: 'Quokka [A-Z][a-z]+'}]}"


def envelopes(vault, table):
    bodies = [json.loads(body) for (body,) in vault.sql(f"SELECT body FROM {table}")]
    return [
        SealedSecret.model_validate_json(json.dumps({**body, "stub": body["text"]}))
        for body in bodies
        if "envelope" in body
    ]


def innermost(vault, sealed):
    bound = _binding(sealed.id, sealed.space, sealed.stub)
    return json.loads(
        decrypt_with(vault.keyring.reviewer.opening, Purpose.ENVELOPE, sealed.envelope[1:], bound)
    )


def test_everything_moves_and_the_old_keys_open_nothing(vault):
    token, old = github_token(), vault.keyring
    vault.agent().remember("Staging uses port 8443")
    vault.agent().remember(f"For the Quokka Project the token is {token}")
    vault.set_policy(f"{PATTERN}\nglobal_writes: ask")
    wait_for(lambda: vault.services.governance.sweep.is_done(vault.services.classifier.fingerprint))
    assert innermost(vault, envelopes(vault, "nodes")[0])["earlier"]
    with pytest.raises(ApprovalPending):
        vault.agent().do("remember", text="Editors use tabs", location="global")
    identity = vault.services.graph.log.replica, vault.services.graph.ids.raw
    vault.stop()
    vault.home.derived.mkdir(exist_ok=True)
    vault.home.vector_snapshot.write_bytes(b"under the old key")

    outcome = rekey_stopped(vault)

    assert (outcome.generation, outcome.secrets, outcome.unopened, outcome.unverified) == (1, 2, [], 0)
    files = [path for path in vault.home.root.rglob("*") if path.is_file() and path.parent != vault.home.run]
    assert {path.name for path in files} == {"header.json", "header.spare.json", "vault.db"}
    assert all(path.stat().st_mode & 0o077 == 0 and b"8443" not in path.read_bytes() for path in files)
    with pytest.raises(Damaged):
        Database(vault.home.database, old.everyday.derive(Purpose.DATABASE))
    vault.start()
    assert (vault.services.graph.log.replica, vault.services.graph.ids.raw) == identity
    [sealed] = envelopes(vault, "nodes")
    assert envelopes(vault, "changes") == [sealed]
    assert innermost(vault, sealed)["earlier"] is None
    with pytest.raises(Rejected):
        open_envelope(old.reviewer, sealed)
    assert revealed(vault, sealed.id) == f"For the Quokka Project the token is {token}"
    vault.reviewer().approve_next()
    assert {"Editors use tabs", "Staging uses port 8443"} <= set(vault.agent().texts("use"))
    assert vault.sql("SELECT count(*) FROM audit WHERE event = 'rekeyed'") == [(1,)]
    assert vault.sql("PRAGMA auto_vacuum") == [(2,)]


def test_what_the_old_keys_do_not_prove_is_reported_and_not_adopted(vault):
    secret = vault.agent().remember(f"The token is {github_token()}")
    vault.reviewer().do("retention.pin", ids=[secret])
    vault.sql("UPDATE warrants SET statement = CAST('{}' AS BLOB)")
    vault.sql("UPDATE nodes SET body = json_set(body, '$.text', 'another stub') WHERE sealed")
    forged = vault.sql("SELECT signature FROM warrants")
    outcome = rekey(vault)
    assert (outcome.unopened, outcome.unverified) == ([secret], 1)
    assert vault.sql("SELECT signature FROM warrants") == forged


@pytest.mark.parametrize("paused", [False, True])
def test_a_remembered_key_is_renewed(keychain, vault, paused):
    saved_key.remember(vault.home, vault.keyring.everyday, pytest.fail)
    if paused:
        saved_key.pause(vault.home)
    rekey_stopped(vault)
    assert list(json.loads(keychain.read_text()).values()) == [vault.keyring.everyday.raw.hex()]
    assert saved_key.fetch(vault.home).raw == vault.keyring.everyday.raw


def test_a_slower_change_of_passphrase_cannot_put_the_old_keys_back(vault):
    old = read_header(vault.home)
    rekey_stopped(vault)
    with pytest.raises(Conflict, match="meanwhile"):
        replace_header(vault.home, old, old)
    assert read_header(vault.home) != old
