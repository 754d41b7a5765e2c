"""A file in another program's folder, changed in memory and then saved whole."""

import os
import stat
from itertools import count
from pathlib import Path

from vault.errors import Conflict, Invalid, Unavailable
from vault.files import write_atomically

_BY_HAND = "add what `--print` shows by hand"


class ClientFile:
    is_disposable = False
    """Whether it holds nothing of the person's, so that it needs no backup and goes once it is empty."""

    def __init__(self, path: Path, *, pretend_empty: bool = False) -> None:
        self.path = path
        self._stored = None if pretend_empty else self._read()
        self.text = self.original_text = (self._stored or b"").decode(errors="surrogateescape")

    @property
    def is_changed(self) -> bool:
        return self.text != self.original_text

    def check_writable(self) -> None:
        target = self.path.resolve()
        if self._stored is not None and not (
            os.access(target, os.W_OK) and target.stat().st_mode & 0o222 and os.access(target.parent, os.W_OK)
        ):
            raise Unavailable(
                f"{self.path} is read-only, so nothing was changed; allow writing, or {_BY_HAND}"
            )
        if self._read() != self._stored:
            raise Conflict(f"{self.path} was changed meanwhile by another program; run this again")

    def save(self) -> Path | None:
        """Writes the file, and gives the backup's path. A link stays a link, and the mode is kept."""
        target = self.path.resolve()
        try:
            backup = None if self._stored is None or self.is_disposable else self._back_up(self._stored)
            if not self.text and self.is_disposable:
                self.path.unlink()
                return backup
            mode = 0o600 if self._stored is None else stat.S_IMODE(target.stat().st_mode)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, self._encoded())
            target.chmod(mode)
        except OSError as error:
            raise Unavailable(
                f"cannot write {self.path} ({error.strerror}); mend that, or {_BY_HAND}"
            ) from None
        return backup

    def _encoded(self) -> bytes:
        return self.text.encode(errors="surrogateescape")

    def _back_up(self, data: bytes) -> Path:
        """Private, and beside a link rather than its target, which is often in a repository."""
        for number in count(1):
            backup = self.path.with_name(f"{self.path.name}.lockleaf{f'-{number}' if number > 1 else ''}.bak")
            if not os.path.lexists(backup):
                write_atomically(backup, data)
            if backup.is_file() and backup.read_bytes() == data:
                break
        return backup

    def _read(self) -> bytes | None:
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):
                raise self._refusal("not a file")
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Unavailable(
                f"cannot read {self.path} ({error.strerror}); mend that, or {_BY_HAND}"
            ) from None

    def _refusal(self, fault: str) -> Invalid:
        return Invalid(f"{self.path} is {fault}. Nothing was changed; mend it, or {_BY_HAND}")
