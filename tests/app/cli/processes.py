"""The real command, left running while a test does something else."""

import subprocess
from contextlib import contextmanager

from tests.support import LOCKLEAF, make_project


@contextmanager
def started(vault, *arguments):
    with subprocess.Popen(
        [LOCKLEAF, *map(str, arguments)],
        cwd=make_project(vault.folder, "shop"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()
