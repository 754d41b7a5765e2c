from datetime import timedelta

from tests.support import START
from vault.features.sessions.storing import capture_session
from vault.model.sessions import Passage, SessionRecord

ASKED = "The checkout page times out under load. Find out why."
FOUND = "The cause was pgbouncer's pool of 5 connections. I raised default_pool_size to 40 in db/pool.ini."


def record(*turns, source_id="s1", folder=None, **fields):
    """The person and the agent speak in turns, unless a turn is a pair of speaker and text."""
    passages = []
    for number, turn in enumerate(turns or (ASKED, FOUND)):
        speaker, text = turn if isinstance(turn, tuple) else (("person", "agent")[number % 2], turn)
        at = START - timedelta(days=1) + timedelta(minutes=number)
        passages.append(Passage(key=f"turn {number}", at=at, speaker=speaker, text=text))
    fields = {"client": "claude-code", "title": passages[0].text[:60], "passages": passages} | fields
    return SessionRecord(source_id=source_id, folder=folder and str(folder), **fields)


def capture(vault, *turns, project="shop", **fields):
    fields.setdefault("folder", vault.identity("keeper", project).checkout.path)
    return capture_session(vault.services, record(*turns, **fields))


def found(agent, query="pgbouncer pool", **arguments):
    return agent.do("recall", query=query, **arguments)["sessions"]
