"""Real parts, set up quickly."""

import json
import os
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from textwrap import dedent

from app.admin import control
from app.client.connection import Client
from app.client.reviewer import Reviewer
from vault.access.callers import caller_for
from vault.crypto.header import Header
from vault.crypto.header_file import write_header
from vault.crypto.keys import Keyring, Passphrase
from vault.crypto.recovery import RecoveryKey
from vault.errors import NoVault
from vault.files import make_private_folder
from vault.formats.checkout import find_checkout
from vault.home import Home
from vault.model.caller import Identity
from vault.model.graph import Content, Space
from vault.model.vocabulary import Level, NodeType
from vault.operations.registry import all_operations

PASSPHRASE = "correct horse battery"
START = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
LOCKLEAF = str(Path(sys.executable).with_name("lockleaf"))


class FakeClock:
    def __init__(self, now=START):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def covers(*keys):
    """Names the policy keys whose effect a test shows. Another test fails while any key has none."""
    return lambda test: test


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def make_project(parent, name):
    folder = parent / "projects" / name
    (folder / ".lockleaf").mkdir(parents=True, exist_ok=True)
    return folder


class Calls:
    """`client.do("remember", text=...)`: JSON in, JSON out."""

    def do(self, operation, /, **arguments):
        return self.call_raw(all_operations()[operation], arguments)

    def remember(self, text, **arguments):
        return self.do("remember", text=text, **arguments)["id"]

    def texts(self, query=None, **arguments):
        return [result["text"] for result in self.do("recall", query=query, **arguments)["results"]]


class TestAgent(Calls, Client):
    __test__ = False


class TestReviewer(Calls, Reviewer):
    __test__ = False

    def decide(self, action, project, other):
        """`other` is a project, or for a rename the new name."""
        found = self.do("projects.find", word=project)
        terms = (
            {"name": other} if action == "rename" else {"other": self.do("projects.find", word=other)["id"]}
        )
        return self.do(f"projects.{action}", project=found["id"], turn=found["turn"], **terms)

    def approve_next(self, duration=None):
        request = wait_for(lambda: self.do("approvals.list")["approvals"])[0]
        self.approve(request["id"], self.examine(request["id"])[1], duration)
        return request


@cache
def _keys():
    keyring, recovery = Keyring.generate(), RecoveryKey.generate()
    return keyring, Header.wrapping(keyring, Passphrase(PASSPHRASE), recovery.public)


@cache
def _shared_embedder(model):
    from vault.indexes.embedding.embedder import load_embedder

    return load_embedder(model)


class RunningVault:
    def __init__(self, folder):
        self.folder = folder
        self.home = Home(folder / "home")
        self.clock = FakeClock()
        self.load_embedder = _shared_embedder
        self.keyring, header = _keys()
        self.keeper = None
        self._clients = []
        make_private_folder(self.home.root)
        write_header(self.home, header)

    @property
    def engine(self):
        return self.keeper.engine

    @property
    def services(self):
        return self.keeper.engine.services

    def start(self):
        from app.keeper.server import Keeper

        self.keeper = Keeper(self.home, self.keyring.everyday, self.clock, self.load_embedder)
        self._thread = threading.Thread(target=self.keeper.serve, daemon=True)
        self._thread.start()

    def stop(self):
        while self._clients:
            self._clients.pop().close()
        if self.keeper:
            self.keeper.stop()
            self._thread.join()
            self.keeper = None

    def restart(self):
        self.stop()
        self.start()

    def identity(self, name, project="shop", **claims):
        """`project` is a name, a folder, or None for outside any project."""
        folder = make_project(self.folder, project) if isinstance(project, str) else project
        return Identity(agent=name, checkout=folder and find_checkout(folder), **claims)

    def agent(self, name="coder", project="shop", **claims):
        self._clients.append(TestAgent(self.home, self.identity(name, project, **claims)))
        return self._clients[-1]

    def reviewer(self, project="shop", **claims):
        identity = self.identity("reviewer", project, **claims)
        self._clients.append(TestReviewer(self.home, identity, self.keyring.reviewer))
        return self._clients[-1]

    def set_policy(self, text):
        """Across a restart, so that a test shows the policy being kept as well as obeyed."""
        reply = self.reviewer().do("policy.set", text=dedent(text))
        self.restart()
        return reply

    def dump(self):
        """Every table, full-text segments included, as lower-case text."""
        tables = [name for (name,) in self.sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return repr([self.sql(f"SELECT * FROM {table}") for table in tables]).lower()

    def put_in_run(self, text, *, graph="review", agent="scanner", level=None, **content):
        """Stores a finding in a run graph of the project `shop`, below the tools. Returns the node."""
        from vault.access.call import Call

        call = Call(self.services, caller_for(self.services, self.identity(agent)))
        with call.db.transaction():
            spaces = self.services.graph.spaces
            space = spaces.get(graph) or spaces.add(
                call.author,
                graph,
                Space(
                    id=graph,
                    kind="run",
                    project=call.caller.project_id,
                    name=graph,
                    run="default",
                    created_at=call.now,
                    creator="lead",
                ),
            )
            screened = call.screen(
                Content(text=text, **content), space, level and Level(level), NodeType.FINDING
            )
            return call.write.add(space, screened, type=NodeType.FINDING)[0]

    def sql(self, statement, *parameters):
        """Looks into the database with the key."""
        with self.services.db.transaction():
            return self.services.db.rows(statement, parameters)


class Machine:
    command = (LOCKLEAF,)

    def __init__(self, folder):
        self.folder = folder
        self.home = Home(folder / "home")
        self.project = make_project(folder, "shop")
        self.passphrase_file = folder / "passphrase"
        self.passphrase_file.write_text(PASSPHRASE + "\n")
        self.as_reviewer = ("--passphrase-file", str(self.passphrase_file))
        self.temp = folder / "temp"
        self.temp.mkdir()
        self.env = {**os.environ, "LOCKLEAF_HOME": str(self.home.root), "TMPDIR": str(self.temp)}
        self.env["LOCKLEAF_NOTIFY"] = "off"

    def run(self, *arguments, cwd=None, env=None, input=""):
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=cwd or self.project,
            env={**self.env, **(env or {})},
            input=input,
            capture_output=True,
            encoding="utf-8",
            start_new_session=True,
            timeout=120,
        )

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def init(self):
        return self.json("init", *self.as_reviewer)

    def clean_up(self):
        try:
            control.lock(self.home)
        except NoVault:
            return
