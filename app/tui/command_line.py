"""Runs `lockleaf` commands for the app, each in a process of its own that is given no key."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from app.connect.launch import launcher
from vault.errors import Invalid, NotFound, Unavailable
from vault.home import HOME_VARIABLE, Home

_MOST_NOTES = 4


@dataclass(frozen=True)
class CommandLine:
    home: Home
    project: Path | None
    """The project that the app was opened in."""

    def run(self, *arguments: str, folder: Path | None = None) -> str:
        """Blocks. Gives what the command printed, or raises it if the command failed."""
        try:
            done = subprocess.run(
                [*launcher(), *arguments],
                cwd=folder,
                env={**os.environ, HOME_VARIABLE: str(self.home.root)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except OSError as error:
            raise Unavailable(f"cannot run lockleaf {arguments[0]} ({error.strerror})") from None
        notes = done.stderr.splitlines()
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [
                f"…and {len(notes) - _MOST_NOTES} more; `lockleaf {arguments[0]}` lists all"
            ]
        printed = "\n".join([*done.stdout.splitlines(), *notes])
        if done.returncode:
            raise Unavailable(printed or f"lockleaf {arguments[0]} was stopped; try it again")
        return printed

    def import_files(self, paths: list[Path], project: Path | None, graph: str = "") -> str:
        """With no project, memories go to the global store."""
        place = [f"--graph={graph}"] if graph else [] if project else ["--location=global"]
        return self.run("import", *map(str, paths), *place, *([f"--project={project}"] if project else []))


def typed_path(typed: str, *, folder: bool = False) -> Path:
    """An existing path, as typed or as a terminal writes a dropped file: quoted, or with escaped spaces."""
    for spelling in (typed, typed.strip("'\""), typed.replace("\\ ", " ")):
        path = os.path.expanduser(spelling)  # noqa: PTH111 (never raises)
        if os.path.exists(path):  # noqa: PTH110 (never raises)
            if Path(path).is_dir() != folder:
                raise Invalid(f"{typed} is not a {'folder' if folder else 'file'}; check the path")
            return Path(path).absolute()
    raise NotFound(f"{typed} does not exist; check the path")
