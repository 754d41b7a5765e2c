"""Notices changes in one client's transcript folders, which may come and go."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from vault.background import Background
from vault.errors import Unavailable

# How soon a folder that has appeared, or was put in another's place, is watched.
_LOOK_AGAIN_SECONDS = 2
# A client that writes without pause is still read this often.
_GATHER_MS = 1500
# The watching thread wakes this often, so locking may wait as long.
_STEP_MS = 200


class Watcher:
    def __init__(
        self,
        name: str,
        background: Background,
        folders: Callable[[], Iterable[Path]],
        changed: Callable[[set[Path] | None], None],
        *,
        recursive: bool,
    ) -> None:
        """`changed` is given the paths, or None if anything may have changed."""
        self._name = name
        self._background = background
        self._folders = folders
        self._changed = changed
        self._recursive = recursive

    def start(self) -> None:
        self._background.start(self._name, self._watch, _LOOK_AGAIN_SECONDS)

    def _watch(self) -> bool:
        """Watches for as long as the same folders are there."""
        if not (folders := self._present()):
            return False
        from watchfiles import watch

        batches = watch(
            *folders,
            watch_filter=None,
            debounce=_GATHER_MS,
            step=_STEP_MS,
            stop_event=self._background.stopping,
            rust_timeout=_LOOK_AGAIN_SECONDS * 1000,
            yield_on_timeout=True,
            poll_delay_ms=_LOOK_AGAIN_SECONDS * 1000,
            recursive=self._recursive,
            ignore_permission_denied=True,
        )
        try:
            for number, batch in enumerate(batches):
                paths = {Path(path) for _, path in batch}
                # A folder that is made anew may well get the inode of the one before.
                is_stale = self._present() != folders or any(
                    change.name == "deleted" and Path(path) in folders for change, path in batch
                )
                if number == 0 or is_stale:
                    # What happened before the watch began was not reported.
                    self._changed(None)
                    self._background.report(self._name, None)
                elif paths:
                    self._changed(paths)
                if is_stale:
                    break
        except FileNotFoundError:
            self._changed(None)
            return False
        except (OSError, RuntimeError) as error:
            # The step is retried every few seconds, so capture goes on, at the cost of listing the folders.
            self._changed(None)
            raise Unavailable(
                f"its folders can't be watched ({type(error).__name__}), so they are listed again and again. "
                "On Linux, raise fs.inotify.max_user_watches and max_user_instances"
            ) from error
        finally:
            batches.close()
        return True

    def _present(self) -> dict[Path, int]:
        present = {}
        for folder in self._folders():
            with suppress(OSError):
                if folder.is_dir() and not folder.is_symlink():
                    present[folder] = folder.stat().st_ino
        return present
