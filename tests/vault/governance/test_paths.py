"""A credential in a path or URL that a caller gave."""

import pytest

from tests.credentials import github_token
from vault.errors import VaultError


def test_status_masks_a_backups_name(vault):
    token = github_token()
    path = vault.folder / "me@fastmail.com" / f"{token} before.lockleaf"
    vault.agent().do("backup", output_path=str(path))
    shown = vault.agent("other").do("status")["backup"]["latest"]["path"]
    assert shown == str(path).replace(token, "[SEALED:github_token]")
    assert path.exists()


def test_status_and_the_audit_log_mask_the_sync_folder(vault):
    token, reviewer = github_token(), vault.reviewer()
    (vault.folder / token).mkdir()
    told = [reviewer.do("sync.set", destination={"url": str(vault.folder / token)})]
    told += [vault.agent().do(operation) for operation in ("sync", "sync.state", "status")]
    for reply in (*told, reviewer.do("audit")):
        assert token not in repr(reply)
        assert "[SEALED:github_token]" in repr(reply)


@pytest.mark.parametrize("operation", ["backup", "store.export"])
def test_an_error_masks_the_path_and_keeps_its_words(vault, operation):
    taken = vault.folder / f"{github_token()} old.json"
    taken.write_text("mine")
    vault.agent().remember("Something to export")
    with pytest.raises(VaultError, match=r"/\[SEALED:github_token\] old\.json exists; name another file"):
        vault.agent().do(operation, output_path=str(taken))
