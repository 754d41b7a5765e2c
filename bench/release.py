"""The released Lockleaf, taken from git's history."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

COMMIT = "901c1673be0fcf6c40e8b3177d052709ecdc727a"
MISSING = f"this checkout lacks commit {COMMIT[:7]}; run `git fetch --unshallow`"
_REPOSITORY = Path(__file__).resolve().parent.parent


def unpack(folder: Path) -> list[str] | None:
    """Returns the command that starts it, or None if it is `MISSING`. It runs on today's libraries."""
    source = ["app", "vault", "widgets", "themes", "lockleaf_launcher.py"]
    command = ["git", "archive", COMMIT, *source]
    done = subprocess.run(command, cwd=_REPOSITORY, capture_output=True, check=False)
    if done.returncode:
        return None
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return [sys.executable, str(folder / "lockleaf_launcher.py")]
