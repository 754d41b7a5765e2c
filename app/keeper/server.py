"""The keeper: one open vault, and a thread for each connection."""

import errno
import threading

from app.admin import saved_key
from app.admin.notifications import end_locked_period
from app.keeper.idleness import IdleTimer
from app.keeper.listener import Listener
from app.keeper.session import Session
from vault.background import describe_failure, log
from vault.clock import Clock
from vault.crypto.keys import EverydayKey
from vault.engine import Engine
from vault.errors import DamagedDatabase
from vault.home import Home
from vault.indexes.semantic.index import LoadEmbedder
from vault.maintenance.check.files import note_unopenable
from vault.storage.reserve import room_to_open

_CONNECTIONS = "connections"


class Keeper:
    def __init__(self, home: Home, key: EverydayKey, clock: Clock, load_embedder: LoadEmbedder) -> None:
        self._home = home
        self._stopping = threading.Event()
        self._sessions: set[Session] = set()
        self._listener = Listener(home)
        try:
            with room_to_open(home):
                self.engine = Engine(home, key, clock, load_embedder)
                self._idleness = IdleTimer(self.engine.services)
                self._listener.listen()
                end_locked_period(home)
        except BaseException as error:
            if isinstance(error, DamagedDatabase):
                note_unopenable(home)
            self._listener.release()
            raise

    def serve(self) -> None:
        """Serves until `stop`, or until it has been idle too long. The vault is closed when it returns."""
        is_idle = False
        try:
            while not self._stopping.is_set() and self._listener.is_reachable():
                if is_idle := self._idleness.is_time_to_lock():
                    saved_key.pause(self._home)
                    break
                self._accept()
        finally:
            self._listener.stop_listening()
            for session in list(self._sessions):
                session.hang_up()
            try:
                self.engine.close()
            finally:
                self._listener.release()
        if is_idle:
            with saved_key.exclusive(self._home):
                saved_key.withdraw(self._home, log.warning)

    def stop(self) -> None:
        self._stopping.set()
        self._listener.interrupt()

    def _accept(self) -> None:
        try:
            connection = self._listener.accept()
        except OSError as error:
            if error.errno not in (errno.EMFILE, errno.ENFILE):
                raise
            self.engine.services.background.problems[_CONNECTIONS] = describe_failure(error)
            self._stopping.wait(1)
            return
        self.engine.services.background.problems.pop(_CONNECTIONS, None)
        if connection is not None:
            session = Session(connection, self.engine, self._idleness, self.stop)
            self._sessions.add(session)
            threading.Thread(target=self._serve_session, args=(session,), name="session", daemon=True).start()

    def _serve_session(self, session: Session) -> None:
        try:
            session.serve()
        finally:
            self._sessions.discard(session)
