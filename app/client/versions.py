"""An upgrade replaces the files, but a keeper or an MCP server that is running goes on as it was."""

import re
from importlib.metadata import version

# Read at import: later, the files may be another version's.
RUNNING = version("lockleaf")


def mismatch(keeper: str | None) -> str | None:
    """What to tell the person, if the keeper's version is not this process's."""
    if keeper == RUNNING:
        return None
    if keeper and _release(keeper) > _release(RUNNING):
        return (
            f"The keeper runs Lockleaf {keeper}, which is newer than this program's {RUNNING}. "
            "Restart this program or its MCP client; if that doesn't help, upgrade this copy."
        )
    return (
        f"The keeper still runs an older Lockleaf ({keeper or 'version unknown'}; this is {RUNNING}). "
        "To finish the upgrade, a person must run `lockleaf lock`, then `lockleaf unlock`."
    )


def _release(spelled: str) -> tuple[list[int], bool, list[int]]:
    """Orders 0.9 before 0.10, and 1.0rc1 before 1.0."""
    suffix = spelled.lstrip("0123456789.")
    numbers, later = (
        list(map(int, re.findall(r"\d+", part))) for part in (spelled.removesuffix(suffix), suffix)
    )
    return numbers, not suffix.startswith(("a", "b", "rc", "dev")), later
