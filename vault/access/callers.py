"""Turns the identity that a client claims into a caller, placed in its projects."""

from contextlib import suppress
from dataclasses import replace

from vault.access.services import Services
from vault.model.caller import Caller, Identity
from vault.model.graph import DEFAULT_RUN
from vault.storage.changes import Author
from vault.storage.database import ReadOnly


def caller_for(services: Services, identity: Identity) -> Caller:
    agent = services.classifier.masked(identity.agent)
    run = services.classifier.masked(identity.run or DEFAULT_RUN)
    caller = Caller(
        agent,
        identity.ticket,
        run=run,
        checkout=identity.checkout,
        folder=identity.folder,
        window=identity.window,
        zone=identity.zone,
        stays_connected=identity.stays_connected,
    )
    return place_caller(services, caller)


def place_caller(services: Services, caller: Caller) -> Caller:
    """The caller in its projects as they stand, so that a merge or a detachment reaches it at once."""
    if caller.placed_at == _projects_version(services):
        return caller
    # Only a folder that is new, or has changed, has anything to record.
    with suppress(ReadOnly), services.db.reading():
        return _placed(services, caller)
    with services.db.transaction():
        return _placed(services, caller)


def _placed(services: Services, caller: Caller) -> Caller:
    checkout = caller.checkout
    if checkout is None and caller.folder:
        checkout = services.checkouts.detached_around(caller.folder)
    found = services.checkouts.recognise(Author(caller.agent, services.clock()), checkout) if checkout else []
    project_ids = services.graph.directory.members(*found)
    return replace(caller, checkout=checkout, project_ids=project_ids, placed_at=_projects_version(services))


def _projects_version(services: Services) -> tuple[int, int]:
    return services.graph.projects.version, services.graph.decisions.version
