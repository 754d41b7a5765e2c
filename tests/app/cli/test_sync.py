import pytest

from app.admin.sync_destination import destination_at
from tests.credentials import github_token
from tests.support import Machine
from vault.errors import Invalid
from vault.home import Home


@pytest.fixture
def desktop(machine, tmp_path):
    (tmp_path / "desktop").mkdir()
    desktop = Machine(tmp_path / "desktop")
    desktop.project = machine.project
    yield desktop
    desktop.clean_up()


def test_a_second_machine_joins_with_the_passphrase(machine, desktop, tmp_path):
    shared, token = tmp_path / "Drop box" / "lockleaf", github_token()
    machine.init()
    secret = machine.json("remember", f"The deploy token is {token}")["id"]
    assert machine.run("sync", shared).returncode == 1
    assert machine.json("sync", shared, *machine.as_reviewer)["sent"]
    (wrong := tmp_path / "wrong").write_text("not the passphrase")
    assert "wrong passphrase" in desktop.run("join", shared, "--passphrase-file", wrong).stderr
    assert not desktop.home.has_vault()
    assert desktop.json("join", shared.as_uri(), *desktop.as_reviewer)["replicas"] == 2
    assert token in desktop.json("reveal", secret, "--reason", "check", *desktop.as_reviewer)["text"]
    desktop.json("remember", "From the desktop")
    desktop.json("sync", shared)
    machine.json("sync")
    assert machine.json("recall")["results"][0]["text"] == "From the desktop"
    assert machine.json("sync", "--off", *machine.as_reviewer)["url"] is None


def test_s3_keys_come_from_a_profile_as_people_save_it(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "os.environ", {"HOME": str(tmp_path), "AWS_PROFILE": "work", "AWS_REGION": "eu-north-1"}
    )
    (tmp_path / ".aws").mkdir()
    text = "\ufeff[work]\r\n\r\nAWS_ACCESS_KEY_ID = name\r\naws_secret_access_key=a%b\r\n"
    (tmp_path / ".aws/credentials").write_bytes(text.encode())
    destination = destination_at("S3://memory/vault/", Home(tmp_path / "home"))
    assert destination.url == "s3://memory/vault"
    assert destination.access == {"access_key_id": "name", "secret_access_key": "a%b", "region": "eu-north-1"}


@pytest.mark.parametrize("url", ["", "ftp://host/folder", "s3://", "s3://name:word@bucket", "{home}/sync"])
def test_other_urls_are_refused(tmp_path, url):
    with pytest.raises(Invalid, match="URL: "):
        destination_at(url.format(home=tmp_path), Home(tmp_path))
