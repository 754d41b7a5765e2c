"""Compares this program's version with the keeper's, which goes on running through an upgrade."""

from importlib.metadata import version

# Read at import: later, the files may be another version's.
RUNNING = version("lockleaf")


def mismatch(keeper: str | None) -> str | None:
    """What to tell the person, if the keeper's version is not this process's."""
    if keeper == RUNNING:
        return None
    from packaging.version import Version  # Here, since every command loads this module.

    if keeper and Version(keeper) > Version(RUNNING):
        return (
            f"The keeper runs Lockleaf {keeper}, which is newer than this program's {RUNNING}. "
            "Restart this program or its MCP client; if that doesn't help, upgrade this copy."
        )
    return (
        f"The keeper still runs an older Lockleaf ({keeper or 'version unknown'}; this is {RUNNING}). "
        "To finish the upgrade, a person must run `lockleaf lock`, then `lockleaf unlock`."
    )
