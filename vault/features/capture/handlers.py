"""Turning capture on and off, and saying how it stands."""

from datetime import timedelta
from functools import partial

from vault.access.call import Call
from vault.access.handler import Binding, bind
from vault.errors import Invalid, NotFound
from vault.features.capture.follower import HELD_UP, NAME, Follower
from vault.features.capture.leaks import find_leaks
from vault.features.capture.settings import CaptureSettings, Exclusion, Stop, resolved
from vault.features.sessions import storing
from vault.features.sessions.reading import readable_heads
from vault.governance.classification.paths import with_masked_paths
from vault.model.caller import KEEPER
from vault.model.display import counted
from vault.model.events import EventType
from vault.operations.base import Done, Nothing
from vault.operations.capture import (
    CAPTURE_OFF,
    CAPTURE_ON,
    CAPTURE_STATUS,
    LEAKS,
    CaptureOnRequest,
    CaptureState,
)
from vault.operations.sessions import READMIT_SESSION, OneSession

_COUNTING_SECONDS = 10
_STOP_SHOWN_FOR = timedelta(days=7)


def turn_on(follower: Follower, call: Call, request: CaptureOnRequest) -> CaptureState:
    added, ended = (list(map(Exclusion.of, folders)) for folders in (request.exclude, request.include))
    with call.db.transaction():
        settings = CaptureSettings.load(call.db)
        for each in ended:
            if not any(map(each.is_same, settings.excluded)):
                raise NotFound(f"{each.path} is not excluded; `lockleaf capture status` lists what is")
        kept = [each for each in settings.excluded if not any(map(each.is_same, [*added, *ended]))]
        settings.excluded = [*kept, *{each.path: each for each in added}.values()]
        settings.folders |= resolved(request.folders)
        if not settings.folders:
            raise Invalid("folders: name a client to follow")
        settings.stop = None
        settings.save(call.db)
        call.audit("capture_started", None, clients=sorted(settings.folders), excluded=len(settings.excluded))
    with call.background.not_serving():
        follower.follow(_COUNTING_SECONDS)
    return state(follower, call, Nothing())


def turn_off(follower: Follower, call: Call, request: Nothing) -> CaptureState:
    with call.db.transaction():
        _stop(call, None if call.caller.is_reviewer else f"by {call.classifier.masked(call.caller.agent)}")
    with call.background.not_serving():
        # A session that is being stored is finished first, so that none arrives after the reply.
        follower.follow(_COUNTING_SECONDS)
    return state(follower, call, request)


def stop_after_restore(call: Call) -> None:
    """The backup may be another machine's, or older than an exclusion."""
    _stop(call, "because the vault was restored")


def _stop(call: Call, cause: str | None) -> None:
    """Without a `cause` it is the reviewer's own doing, and nobody is told."""
    settings = CaptureSettings.load(call.db)
    if settings.folders:
        call.audit("capture_stopped", None, clients=sorted(settings.folders))
        if cause:
            call.publish(EventType.CAPTURE_STOPPED)
    elif cause or not settings.stop:
        return
    settings.folders, settings.stop = {}, Stop(at=call.now, cause=cause) if cause else None
    settings.save(call.db)


def state(follower: Follower, call: Call, request: Nothing) -> CaptureState:
    # Before the count, which then has every session that is no longer pending.
    pending, problems = follower.pending, dict(call.background.problems)
    with call.db.reading():
        settings = CaptureSettings.load(call.db)
        sessions = len(readable_heads(Call(call.services, KEEPER)))
    notes = []
    if (stop := settings.stop) and call.now - stop.at < _STOP_SHOWN_FOR:
        when = f"{stop.at.astimezone(call.zone):%Y-%m-%d %H:%M}"
        notes.append(f"Capture was turned off {stop.cause}, at {when}. `lockleaf capture on` resumes it.")
    if settings.unseen_leaks:
        leaks = counted(settings.unseen_leaks, "credential", "credentials")
        notes.append(f"Capture saw {leaks} in the clients' plaintext transcripts. Run `lockleaf leaks`.")
    found = CaptureState(
        clients=sorted(settings.folders),
        sessions=sessions,
        pending=pending,
        is_held_up=HELD_UP in problems or NAME in problems,
        problems=[
            f"{name}: {problem}" for name, problem in sorted(problems.items()) if name.startswith(NAME)
        ],
        notes=notes,
    )
    if call.caller.is_reviewer:
        found.folders = [folder for folders in settings.folders.values() for folder in folders]
        found.excluded = [each.path for each in settings.excluded]
    return with_masked_paths(call.classifier, found)


def readmit(follower: Follower, call: Call, request: OneSession) -> Done:
    done = storing.readmit(call, request)
    follower.read_again(request.id)
    return done


def handlers(follower: Follower) -> list[Binding]:
    return [
        bind(CAPTURE_ON, partial(turn_on, follower)),
        bind(CAPTURE_OFF, partial(turn_off, follower)),
        bind(CAPTURE_STATUS, partial(state, follower)),
        bind(LEAKS, find_leaks),
        bind(READMIT_SESSION, partial(readmit, follower)),
    ]
