"""Which project a client works in: `--project`, else its roots, else the working directory."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from vault.errors import Unavailable
from vault.formats.checkout import Claim, checkout_claim


class ProjectFinder:
    def __init__(self, named: Path | None) -> None:
        self.is_fixed = named is not None
        self._roots: list[Path] = []
        self._found: dict[Path, Claim] = {}
        self._folder = named or _working_directory()
        if self._folder and (checkout := _find(self._folder, named=self.is_fixed)):
            self._found[self._folder] = checkout

    def set_roots(self, uris: Iterable[str]) -> None:
        addresses = [urlsplit(uri) for uri in uris]
        self._roots = [
            Path(unquote(address.path, errors="surrogateescape")).resolve()
            for address in addresses
            if address.scheme == "file" and not address.netloc and "%00" not in address.path
        ]

    def current(self) -> Claim | None:
        own = self._checkout_of(self._folder) if self._folder else None
        if not self._roots:
            return own
        offered = [checkout for root in self._roots if (checkout := self._checkout_of(root))]
        is_offered = own is not None and any(own["path"] == checkout["path"] for checkout in offered)
        if own and (is_offered or any(Path(own["path"]).is_relative_to(root) for root in self._roots)):
            return own
        return next(iter(offered), None)

    def folder(self) -> Path | None:
        """Where the agent's relative paths start: a client may launch the server anywhere."""
        if not self._roots:
            return self._folder
        own = self._checkout_of(self._folder) if self._folder else None
        if own is None or own != self.current():
            return next((root for root in self._roots if self._checkout_of(root)), self._roots[0])
        return self._folder

    def _checkout_of(self, folder: Path) -> Claim | None:
        # Read each time, so that a new remote counts at once. A removed worktree's notes stay in its project.
        is_gone = folder in self._found and not folder.is_dir()
        if not is_gone and (checkout := _find(folder, named=self.is_fixed)):
            self._found[folder] = checkout
        return self._found.get(folder)


def _find(folder: Path, *, named: bool = False) -> Claim | None:
    try:
        return checkout_claim(folder, named=named)
    except OSError as error:
        raise Unavailable(f"cannot read {folder} ({error.strerror}); name a folder with --project") from None


def _working_directory() -> Path | None:
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None
