"""The program itself, and the clients that start it."""

import platform
import re
import shutil
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from app.client import versions
from app.connect.clients import client_called
from app.connect.connection import ClientStatus, Connection, client_statuses
from app.connect.servers import tools_in
from app.doctor.result import Result, ok, problem, warning
from vault.home import HOME_VARIABLE, Home


def install() -> Iterator[Result]:
    needed = (line for line in metadata.requires("lockleaf") or [] if ";" not in line)
    names = (re.split(r"[^\w.-]", line)[0] for line in needed)
    if missing := [name for name in names if not any(metadata.distributions(name=name))]:
        yield problem(f"Libraries are missing: {', '.join(missing)}.", "Run `make install` again.")
    else:
        yield ok(f"Lockleaf {versions.RUNNING} on Python {platform.python_version()}, in {sys.prefix}")


def path() -> Iterator[Result]:
    own, found = Path(sys.executable).with_name("lockleaf"), shutil.which("lockleaf")
    if found is None:
        yield warning("`lockleaf` is not on the PATH.", f"Run `make install`, or add {own.parent} to PATH.")
    elif own.exists() and not own.samefile(found):
        yield warning(
            f"`lockleaf` on the PATH is {found}, not this copy.",
            f"If that one is out of date, remove it, or put {own.parent} first in PATH.",
        )
    else:
        yield ok(found)


def clients(home: Home) -> Iterator[Result]:
    known = client_statuses()
    for status in known:
        if status.problem and status.found:
            yield warning(f"{status.title}: {status.problem}")
        if status.tools:
            yield from _connected(status, home)
    if not any(status.tools for status in known):
        name = next((status.client for status in known if status.found), "CLIENT")
        yield warning("No client's user settings name Lockleaf.", f"Run `lockleaf connect {name}`.")


def _connected(status: ClientStatus, home: Home) -> Iterator[Result]:
    client = client_called(status.client)
    assert client
    connection = Connection(client)
    servers = connection.servers
    remedy = f"Run `lockleaf connect {client.name}`."
    for name in servers.own_names():
        entry = servers.entries[name]
        command = entry["command"][0] if isinstance(entry["command"], list) else entry["command"]
        variables = entry.get(client.environment_key)
        named = variables.get(HOME_VARIABLE) if isinstance(variables, dict) else None
        if not shutil.which(command):
            yield problem(f"{client.title} starts {command}, which is not there.", remedy)
        elif off := connection.why_off(name):
            yield warning(f"{client.title} has Lockleaf switched off: {off}.", "Change that to connect it.")
        elif isinstance(named, str) and Path(named).expanduser().resolve() != home.root:
            yield warning(f"{client.title} uses another vault, in {named}.", remedy)
        else:
            yield ok(f"{client.title}, with the tools {', '.join(tools_in(entry))}")
    if connection.has_outdated_hook():
        yield warning(f"{client.title} has only some of Lockleaf's hooks, or older ones.", remedy)
    if lacking := connection.lacking_trust():
        yield warning(lacking)
