"""The shared folder or bucket, through obstore. It is trusted with nothing: all that is read is verified."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vault.background import Interrupted
from vault.errors import Invalid, Unavailable
from vault.files import flush_to_disk, sync_folder
from vault.model.sync import Destination

# obstore is imported where it is used, since most vaults never sync.
if TYPE_CHECKING:
    from obstore.store import S3Store

LOCKED = "the vault was locked during the sync; the next one goes on from there"
_ROOT = "lockleaf-sync"
_LARGEST_BYTES = 1 << 30
_LOOK_UP_SECONDS = 0.1
_environment_turn = threading.Lock()

ResultT = TypeVar("ResultT")


class Remote:
    def __init__(self, destination: Destination, stopping: threading.Event | None = None) -> None:
        from obstore.store import LocalStore

        self._stopping = stopping or threading.Event()
        self._url = destination.url
        self._folder = None if self._url.startswith("s3://") else Path(self._url)
        if self._folder and not (self._folder.is_absolute() and self._folder.is_dir()):
            raise Unavailable(f"the sync folder {self._url} is not there. Mount it, or name another")
        with self._explained("open"):
            self._store = LocalStore(self._folder) if self._folder else _bucket(destination)

    def versions(self) -> dict[str, str]:
        """Each file's name, with a mark that changes when its content does."""
        with self._explained("list"):
            return {
                entry["path"].removeprefix(f"{_ROOT}/"): f"{entry['size']}:{entry['e_tag']}"
                for entry in self._awaited(lambda: self._store.list(_ROOT).collect())
            }

    def read(self, name: str) -> bytes | None:
        """None if it has just been replaced. A file too large to be ours reads as empty."""
        with self._explained("read"), suppress(FileNotFoundError):
            found = self._awaited(lambda: self._store.get(f"{_ROOT}/{name}"))
            return bytes(self._awaited(found.bytes)) if found.meta["size"] <= _LARGEST_BYTES else b""
        return None

    def write(self, name: str, data: bytes) -> str:
        with self._explained("write to"):
            written = self._awaited(lambda: self._store.put(f"{_ROOT}/{name}", data))
            if self._folder:
                # Older files are deleted next, so this one must outlast a power cut.
                with (path := self._folder / _ROOT / name).open("rb") as file:
                    flush_to_disk(file.fileno())
                sync_folder(path.parent)
        return f"{len(data)}:{written['e_tag']}"

    def delete(self, name: str) -> None:
        with self._explained("delete from"), suppress(FileNotFoundError):
            self._awaited(lambda: self._store.delete(f"{_ROOT}/{name}"))

    def _awaited(self, request: Callable[[], ResultT]) -> ResultT:
        """A remote may hang for minutes, and `lock` must not wait for it."""
        outcome: Future[ResultT] = Future()

        def send() -> None:
            try:
                outcome.set_result(request())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=send, name="store", daemon=True).start()
        while not wait([outcome], _LOOK_UP_SECONDS).done:
            if self._stopping.is_set():
                raise Interrupted(LOCKED)
        return outcome.result()

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            remedy = "its space and rights" if self._folder else "the network, the bucket and its keys"
            cause = " ".join(str(error).partition("\n")[0].split())[:300]
            raise Unavailable(
                f"cannot {verb} {self._url} ({cause}). Nothing is lost; check {remedy}"
            ) from None


@contextmanager
def _without_aws_variables() -> Iterator[None]:
    """obstore adds every `AWS_` variable to the settings that it is given, and can't be told not to."""
    with _environment_turn:
        hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("AWS_")}
        try:
            yield
        finally:
            os.environ.update(hidden)


@_without_aws_variables()
def _bucket(destination: Destination) -> "S3Store":
    from obstore.store import S3Store

    access: Any = destination.access
    # Without keys, obstore would go and ask the network for some.
    if not (access.get("access_key_id") and access.get("secret_access_key")):
        raise Invalid("S3 needs keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
    return S3Store.from_url(
        destination.url,
        config=access,
        client_options={
            "allow_http": access.get("endpoint", "").startswith("http://"),
            "connect_timeout": timedelta(seconds=5),
            "timeout": timedelta(minutes=2),
        },
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
    )
