import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.released import OldMachine, unpack_release
from tests.support import Machine, RunningVault

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_SLOW_FIXTURES = {"machine", "old_machine"}
_SLOW_PLACES = [
    Path(__file__).parent / place
    for place in (
        "app/admin",
        "app/cli",
        "app/keeper/test_process.py",
        "app/mcp",
        "app/tui",
        "clients",
        "faults",
        "formats",
        "test_install.py",
        "vault/access/test_one_door.py",
        "vault/features",
        "vault/indexes",
        "vault/maintenance",
        "vault/text/detection/test_notes.py",
        "widgets/test_graph_layout.py",
    )
]


def pytest_configure():
    """A child inherits an ignored signal, as under `nohup` or `&`, but not a handler that does nothing."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that start processes, replicas, the app or many keepers, or try thousands of inputs, are slow."""
    for item in items:
        if _SLOW_FIXTURES & {*item.fixturenames} or any(map(item.path.is_relative_to, _SLOW_PLACES)):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def _away_from_the_users_vault(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCKLEAF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("LOCKLEAF_NOTIFY", "off")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def model():
    from vault.indexes.embedding.model_files import fetch_model

    return fetch_model()


@pytest.fixture
def vault(tmp_path, model):
    """A real keeper on a thread of this process, with a clock that the test moves."""
    running = RunningVault(tmp_path)
    running.start()
    yield running
    running.stop()


@pytest.fixture
def machine(tmp_path, model):
    """The installed `lockleaf` command, with no vault yet."""
    machine = Machine(tmp_path)
    yield machine
    machine.clean_up()


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The command of the released version."""
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def old_machine(tmp_path, model, release):
    """Like `machine`, with the released version until its `upgrade()`."""
    (tmp_path / "old").mkdir()
    machine = OldMachine(tmp_path / "old", release)
    yield machine
    machine.clean_up()


@pytest.fixture
def keychain(tmp_path, monkeypatch):
    """The JSON file behind a keychain of the test's own. Ask for it before `machine`."""
    file = tmp_path / "keychain-items.json"
    file.write_text("{}")
    monkeypatch.setenv("TEST_KEYCHAIN_FILE", str(file))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.keychains.Safe")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))
    return file
