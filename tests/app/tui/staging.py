"""The demo's vault, the same on every machine: a stopped clock, seeded ids and exact vectors."""

import hashlib
import random
import shutil
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from app.demo.history import write_history
from app.demo.sample import Sample
from app.keeper.peer import Peer
from app.tui.sections import SECTIONS
from app.tui.workspace import Workspace
from tests.app.tui.driving import screen_text, settle
from tests.support import RunningVault, wait_for
from vault.access.quota import Quota
from vault.indexes.embedding.model_files import DEFAULT_MODEL
from vault.maintenance.gc.collector import Collector
from vault.model.programs import ClientProcess, Observation, Process, Program

_SIZE_BYTES = 900_000
"""About the real size, which differs between builds of SQLite."""
_USERS_OF_CHANCE = ("vault.crypto.keys", "vault.storage.migrations", "app.demo.notes")


class _Running:
    def has_ended(self):
        return False


_CLIENT = _Running()
_OBSERVED = Observation(
    Program(
        pid=4310,
        name="lockleaf mcp",
        parents=[Process(pid=4302, name="claude"), Process(pid=2117, name="zsh")],
        folder="/home/you/shop",
        client=ClientProcess(pid=4302, name="claude"),
    ),
    (_CLIENT,),
    _CLIENT,
)


class ExactEmbedder:
    """Stands in for the model, whose last digits differ between CPUs. No two texts are alike to it."""

    name = DEFAULT_MODEL
    dimensions = 256

    def embed_query(self, text):
        bits = np.unpackbits(np.frombuffer(hashlib.sha256(text.encode()).digest(), np.uint8))
        return (bits.astype(np.float32) - 0.5) / 8

    def embed_passages(self, texts):
        return [self.embed_query(text)[np.newaxis] for text in texts]


@contextmanager
def _seeded(seed):
    chance = random.Random(seed)
    source = SimpleNamespace(token_bytes=chance.randbytes, choice=chance.choice)
    first, second, third = (patch(f"{module}.secrets", source) for module in _USERS_OF_CHANCE)
    with first, second, third, patch.object(Collector, "settle_seconds", None):
        yield


class Stage(RunningVault):
    def __init__(self, folder):
        super().__init__(folder)
        self.load_embedder = lambda _name: ExactEmbedder()
        # With a remote, the project's id doesn't depend on the folder.
        self.sample = Sample(self.home, folder, self.keyring.reviewer, "git.example/orchard/shop")

    def identity(self, name, project=None, **claims):
        return self.sample.identity(name)

    def settle(self):
        wait_for(
            lambda: (
                self.services.indexes.semantic.vectors is not None
                and not self.services.indexes.semantic.serving.waiting
            )
        )
        stores = [space.id for space in self.services.graph.spaces]
        self.services.indexes.communities.catch_up(stores)
        wait_for(lambda: not self.services.indexes.communities.is_behind(stores))


def opening_on(name):
    """The app starts there, so no other section is drawn, or leaves its reads in the audit log."""
    return patch.object(Workspace, "OPENS_ON", next(kind for kind in SECTIONS if name == kind.NAME))


async def still(pilot):
    """Until the picture stops changing."""
    last = None
    while last != (last := screen_text(pilot.app)):
        await pilot.pause(0.05)
        await settle(pilot)


def write_past(folder, more_scenes=lambda sample, now: ()):
    """The slow part, which `staged` copies."""
    past = Stage(folder)
    with _seeded(1):
        write_history(
            past.sample, past.keyring.everyday, past.clock(), more_scenes(past.sample, past.clock())
        )
    return past


@contextmanager
def staged(folder, past=None):
    """A running vault: the demo's, or without `past` an empty one."""
    stage = Stage(folder)
    if past:
        if past.folder != folder:
            shutil.copytree(past.home.root, stage.home.root, dirs_exist_ok=True)
        stage.sample.ids = past.sample.ids
    with (
        _seeded(2),
        patch.object(Peer, "observe", return_value=_OBSERVED),
        patch.object(Quota, "used", return_value=_SIZE_BYTES if past else 0),
    ):
        stage.start()
        try:
            if past:
                for step in (stage.sample.grant, stage.sample.ask, stage.sample.ask_another):
                    step()
                    stage.clock.advance(seconds=35)
            stage.settle()
            yield stage
        finally:
            stage.sample.close()
            stage.stop()
