"""Downloads files from the Hugging Face Hub: quietly, with no telemetry, and without the user's token."""

import errno
import logging
import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, cast

from vault.errors import Unavailable

# The library reads these when it is imported. Its Xet client would keep logs of its own.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_XET"] = "1"

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

_REACH_TIMEOUT_SECONDS = 8


class _Progress(AbstractContextManager["_Progress"]):
    """Stands in for the library's progress bars, and adds them up."""

    def __init__(self, total: int, report: Callable[[int, int], None] | None) -> None:
        self._total = total
        self._report = report
        self._done = 0

    def __exit__(self, *exception: object) -> None:
        return None

    def open_bar(self, initial: int = 0, **_style: object) -> "_Progress":
        self.update(initial)
        return self

    def update(self, count: int) -> None:
        self._done += count
        if self._report:
            self._report(min(self._done, self._total), self._total)


def file_sizes(repository: str, is_wanted: Callable[[str], bool], cache: Path) -> dict[str, int]:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        listed = huggingface_hub.model_info(
            repository, files_metadata=True, token=False, timeout=_REACH_TIMEOUT_SECONDS
        )
        return {
            file.rfilename: file.size or _size(repository, file.rfilename)
            for file in listed.siblings or ()
            if is_wanted(file.rfilename)
        }
    except Exception as error:  # As in `download`.
        raise Unavailable(_cause(error, cache)) from error


def _size(repository: str, name: str) -> int:
    """Some mirrors list files without their sizes."""
    url = huggingface_hub.hf_hub_url(repository, name)
    return huggingface_hub.get_hf_file_metadata(url, token=False, timeout=_REACH_TIMEOUT_SECONDS).size or 0


def download(
    repository: str,
    revision: str,
    sizes: Mapping[str, int],
    cache: Path,
    progress: Callable[[int, int], None] | None,
    *,
    again: bool = True,
) -> None:
    """Puts the named files in the cache (`again`: fresh copies), or raises `Unavailable` with the cause."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    bars = _Progress(sum(sizes.values()), progress)
    try:
        # A download retries for minutes, so first ask once whether the Hub answers at all.
        url = huggingface_hub.hf_hub_url(repository, next(iter(sizes)), revision=revision)
        huggingface_hub.get_hf_file_metadata(url, token=False, timeout=_REACH_TIMEOUT_SECONDS)
        for name in sizes:
            huggingface_hub.hf_hub_download(
                repository,
                name,
                revision=revision,
                cache_dir=cache,
                token=False,
                force_download=again,
                tqdm_class=cast(Any, bars.open_bar),
            )
    except Exception as error:  # The library lets through its HTTP client's errors, which share no base.
        raise Unavailable(_cause(error, cache)) from error


def _cause(error: Exception, cache: Path) -> str:
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(error, HfHubHTTPError):
        return f"the server answered with status {error.response.status_code}"
    if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
        return f"{cache} can't be written ({error.strerror})"
    return f"the network request failed ({type(error).__name__})"
