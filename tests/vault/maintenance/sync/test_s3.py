"""Through a real S3 server on loopback: SeaweedFS, started here if its `weed` is on the PATH."""

import json
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress
from http.client import HTTPConnection

import pytest

from tests.support import wait_for
from tests.vault.maintenance.sync.support import Replicas
from vault.errors import Invalid, Unavailable
from vault.maintenance.sync.remote import Remote
from vault.model.sync import Destination

PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def free_ports():
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in PORTS]
        return {name: each.getsockname()[1] for name, each in zip(PORTS, sockets, strict=True)}


def is_ready(filer_port, destination):
    with suppress(OSError, Unavailable):
        filer = HTTPConnection("127.0.0.1", filer_port, timeout=5)
        filer.request("POST", "/buckets/memory/")
        filer.getresponse().close()
        return Remote(destination).write("ready", b"1")


@pytest.fixture
def bucket(tmp_path):
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS's `weed` on the PATH; .ci/run installs it from conda-forge")
    ports, name, key = free_ports(), secrets.token_hex(8), secrets.token_hex(16)
    identity = {"name": "test", "credentials": [{"accessKey": name, "secretKey": key}], "actions": ["Admin"]}
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (tmp_path / "data").mkdir()
    options = {
        **ports,
        "ip": "127.0.0.1",
        "dir": "data",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
        "master.peers": "none",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 32,
        "volume.minFreeSpace": "10MiB",
    }
    access = {
        "access_key_id": name,
        "secret_access_key": key,
        "endpoint": f"http://127.0.0.1:{ports['s3.port']}",
    }
    destination = Destination(url="s3://memory/vault", access=access)
    command = ["weed", "server", "-s3", *(f"-{option}={value}" for option, value in options.items())]
    with (
        (tmp_path / "weed.log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, stderr=log) as server,
    ):
        try:
            wait_for(lambda: is_ready(ports["filer.port"], destination), seconds=90)
            yield destination
        finally:
            server.kill()


def test_two_replicas_converge_through_s3(bucket, tmp_path, model):
    replicas = Replicas(tmp_path, bucket)
    try:
        laptop, desktop = replicas.add(), replicas.add()
        doomed = laptop.coder.remember("Soon purged")
        laptop.coder.remember("From the laptop")
        desktop.coder.remember("From the desktop")
        replicas.settle()
        before = {name for name in Remote(bucket).versions() if name.endswith(".segment")}
        desktop.reviewer().do("purge", ids=[doomed])
        assert [state["problems"] for state in replicas.settle()] == [[], []]
        assert laptop.texts() == desktop.texts() == ["From the desktop", "From the laptop"]
        assert before and not before & Remote(bucket).versions().keys()
        assert bucket.access["secret_access_key"] not in str(laptop.reviewer().do("status"))
        wrong = {"url": bucket.url, "access": bucket.access | {"secret_access_key": "wrong"}}
        with pytest.raises(Unavailable, match="check the network, the bucket and its keys"):
            laptop.reviewer().do("sync.set", destination=wrong)
        assert laptop.sync()["problems"] == []
    finally:
        replicas.stop()


def test_without_keys_s3_is_refused_before_any_request():
    with pytest.raises(Invalid, match="AWS_ACCESS_KEY_ID"):
        Remote(Destination(url="s3://memory", access={"endpoint": "http://127.0.0.1:1"}))
