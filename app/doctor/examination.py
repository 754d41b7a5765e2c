"""Every check, in order. One that fails is a finding, and never keeps the others from running."""

from collections.abc import Callable, Iterator
from functools import partial

from app.admin import keychain, saved_key
from app.client import versions
from app.client.connection import Client
from app.doctor import folder, installation
from app.doctor.result import Result, ok, problem, warning
from vault.errors import Locked, NoVault, Unavailable, VaultError
from vault.home import Home
from vault.indexes.embedding import model_files
from vault.model.caller import Identity
from vault.operations.base import Nothing
from vault.operations.status import STATUS, Status

_REMEMBER = "Run `lockleaf unlock --remember`."


class Examination:
    def __init__(self, home: Home, identify: Callable[[], Identity]) -> None:
        self._home = home
        self._identify = identify
        self._state: Status | None = None
        """From the keeper's check, if it answered."""

    def results(self) -> Iterator[tuple[str, Result]]:
        checks: dict[str, Callable[[], Iterator[Result]]] = {
            "install": installation.install,
            "path": installation.path,
            "folder": partial(folder.rights, self._home),
            "sync": partial(folder.sync_service, self._home),
            "disk": partial(folder.disk, self._home),
            "header": partial(folder.header, self._home),
            "keeper": self._keeper,
            "background": self._background,
            "model": self._model,
            "project": self._project,
            "rules": self._rules,
            "capture": self._capture,
            "keychain": self._keychain,
            "clients": partial(installation.clients, self._home),
        }
        for name, check in checks.items():
            try:
                for result in check():
                    yield name, result
            except VaultError as error:
                yield name, problem(error.message)
            except OSError as error:
                yield name, problem(f"Cannot use {error.filename} ({error.strerror}).", "Check its rights.")

    def _keeper(self) -> Iterator[Result]:
        try:
            with Client(self._home, Identity(agent="cli")) as client:
                if client.version_mismatch:
                    yield warning(client.version_mismatch)
                else:
                    yield ok(f"unlocked; version {versions.RUNNING}, process {client.keeper_pid}")
                self._state = client.call(STATUS, Nothing())
        except NoVault:
            return
        except Locked:
            if self._home.keychain_note.exists():
                yield ok("not running; it starts on demand")
            else:
                yield warning("The vault is locked, so agents are refused.", "Run `lockleaf unlock`.")

    def _background(self) -> Iterator[Result]:
        if (state := self._state) is None:
            return
        of_capture = state.capture.problems if state.capture else []
        found = [problem(failure) for failure in state.problems if failure not in of_capture]
        if state.max_size_bytes and (state.size_bytes or 0) >= state.max_size_bytes:
            remedy = "Run `lockleaf gc`, or raise gc.max_size_mb with `lockleaf policy set`."
            found.append(problem("The vault is full, so nothing new is stored.", remedy))
        yield from found or [ok("no failures")]

    def _model(self) -> Iterator[Result]:
        if self._state and self._state.model:
            yield ok(f"{self._state.model}, loaded")
        elif (place := model_files.find_model()) is None:
            yield warning(model_files.model_unavailable("is missing, so recall is by keyword").message)
        elif model_files.chosen_folder() or all(
            file.is_intact(place) for file in (model_files.TOKENIZER, model_files.WEIGHTS)
        ):
            yield ok(f"{model_files.DEFAULT_MODEL}, in {place}")
        else:
            yield warning(model_files.model_unavailable("is damaged").message)

    def _project(self) -> Iterator[Result]:
        if checkout := self._identify().checkout:
            yield ok(f"{checkout.name}, at {checkout.path}")
        else:
            yield warning(
                "This folder is in no project, so memories made here go to the global store.",
                "Work in a git repository, make a `.lockleaf` folder, or give --project.",
            )

    def _rules(self) -> Iterator[Result]:
        if self._state and (rules := self._state.rules):
            yield from [*map(warning, rules.warnings())] or [ok(rules.summary())]

    def _capture(self) -> Iterator[Result]:
        if self._state is None:
            return
        if (capture := self._state.capture) is None:
            yield ok("off; with `lockleaf capture on`, agents recall each other's sessions")
            return
        found = [*map(problem, capture.problems), *map(warning, capture.notes)]
        yield from found or [ok(capture.summary())]

    def _keychain(self) -> Iterator[Result]:
        if self._home.keychain_note.exists():
            try:
                saved_key.fetch(self._home)
            except Unavailable as error:
                yield problem(f"The vault cannot open by itself: {error.message}.", _REMEMBER)
            else:
                yield ok("it holds the key, so the vault opens by itself after a restart")
        elif not saved_key.is_chosen(self._home):
            if keychain.is_available():
                yield ok(
                    "not used; with `lockleaf unlock --remember` the vault opens by itself after a restart"
                )
            else:
                yield ok("none that is safe here, so run `lockleaf unlock` after each restart")
        elif self._state:
            yield warning("The key did not go back into the keychain after the last lock.", _REMEMBER)
        else:
            yield ok("the key is out of it until you unlock")
