"""Backends for `keyring` that keep to a file of the test's, so no test meets this machine's keychain."""

import json
import os
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.backends import chainer, null

VARIABLE = "TEST_KEYCHAIN_FILE"


class Safe(KeyringBackend):
    priority = 5

    def _items(self):
        print("a banner that must reach nobody")
        return json.loads(Path(os.environ[VARIABLE]).read_text())

    def _save(self, items):
        Path(os.environ[VARIABLE]).write_text(json.dumps(items))

    def get_password(self, service, username):
        return self._items().get(username)

    def set_password(self, service, username, password):
        self._save({**self._items(), username: password})

    def delete_password(self, service, username):
        self._save({name: value for name, value in self._items().items() if name != username})


class PlaintextKeyring(Safe):
    priority = 9


class Forgetful(Safe):
    def set_password(self, service, username, password):
        return


class Failing(Safe):
    def set_password(self, service, username, password):
        raise RuntimeError(f"could not store {password}")


class UnsafeChain(chainer.ChainerBackend):
    backends = [PlaintextKeyring(), null.Keyring()]


class MixedChain(chainer.ChainerBackend):
    backends = [PlaintextKeyring(), Safe()]
