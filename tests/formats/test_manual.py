"""A reader written from docs/internals/format.md alone, with none of the product's code."""

import gzip
import json
import shutil
import zlib
from base64 import urlsafe_b64decode as raw
from hashlib import sha256
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from sqlcipher3 import dbapi2

from tests.formats.make_fixtures import ARCHIVED, SECRET
from tests.support import PASSPHRASE

FILES = Path(__file__).with_name("format_1")


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def derive(key, label):
    return HKDF(SHA256(), 32, None, b"lockleaf/1/" + label).derive(key)


def decrypt(key, label, data, bound):
    return AESGCM(key).decrypt(data[:12], data[12:], b"lockleaf/1/" + label + b"\0" + bound)


def frames(data):
    while data:
        end = 4 + int.from_bytes(data[:4])
        yield data[4:end], end == len(data)
        data = data[end:]


@pytest.fixture(scope="module")
def header():
    return json.loads((FILES / "vault/header.json").read_text())


@pytest.fixture(scope="module")
def keyring(header):
    costs, public = header["argon2id"], header["public"]
    key = Argon2id(
        salt=raw(costs["salt"]),
        length=32,
        iterations=costs["passes"],
        lanes=costs["lanes"],
        memory_cost=costs["memory_kib"],
    ).derive(PASSPHRASE.encode())
    bound = canonical([1, *(raw(public[name]).hex() for name in ("verifying", "sealing", "recovery"))])
    return decrypt(key, b"passphrase-wrap", raw(header["passphrase_wrap"]), bound)


def secret_in(database, keyring):
    db = dbapi2.connect(str(database))
    db.execute(f"PRAGMA key = \"x'{derive(keyring[:32], b'database').hex()}'\"")
    node = json.loads(db.execute("SELECT body FROM nodes WHERE sealed").fetchone()[0])
    db.close()
    info = b"lockleaf/1/envelope\0" + sha256(canonical([node["id"], node["space"], node["text"]])).digest()
    suite = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
    private = X25519PrivateKey.from_private_bytes(keyring[64:])
    return json.loads(suite.decrypt(raw(node["envelope"])[1:], private, info=info))["text"]


def test_the_vault(keyring, tmp_path):
    assert secret_in(shutil.copy(FILES / "vault/vault.db", tmp_path), keyring) == SECRET


def test_the_backup(keyring, tmp_path):
    rest = (FILES / "vault.backup").read_bytes().split(b"\n", 2)[2]
    key, digest = derive(keyring[:32], b"backup"), rest[:32]
    _, *pieces = (
        decrypt(key, b"backup", frame, digest + number.to_bytes(8))
        for number, (frame, _) in enumerate(frames(rest[32:]))
    )
    (tmp_path / "vault.db").write_bytes(b"".join(pieces))
    assert secret_in(tmp_path / "vault.db", keyring) == SECRET


def test_the_archive(keyring):
    first, rest = (FILES / "old.archive").read_bytes().split(b"\n", 1)
    line = gzip.decompress(decrypt(derive(keyring, b"archive"), b"archive", rest, first))
    assert json.loads(line)["text"] == ARCHIVED


def test_the_segments_and_their_warrants(keyring, header):
    key, length, orders = derive(keyring[:32], b"sync"), len(b"lockleaf-segment 1\n") + 16, set()
    reviewer = Ed25519PublicKey.from_public_bytes(raw(header["public"]["verifying"]))
    for data in map(Path.read_bytes, FILES.rglob("*.segment")):
        for number, (frame, is_last) in enumerate(frames(data[length:])):
            bound = data[:length] + number.to_bytes(4) + bytes([is_last])
            fields = json.loads(zlib.decompress(decrypt(key, b"sync", frame, bound)))
            for signature, statement in fields.get("warrants", {}).items():
                reviewer.verify(bytes.fromhex(signature), b"lockleaf/1/warrant\0" + raw(statement))
                orders.add(json.loads(raw(statement))["operation"])
    assert orders == {"policy.set", "retention.pin", "purge"}
