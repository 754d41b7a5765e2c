"""Starts Lockleaf with its own code, whatever the working directory or PYTHONPATH holds.

Projects often have `app/` and `vault/` packages of their own, so nothing of Lockleaf's, and no
library, is imported before the search path is put right.
"""

import os
import sys

KEEPER_FLAG = "--serve-as-keeper"
KEYCHAIN_FLAG = "--ask-keychain"
REKEY_FLAG = "--copy-under-new-keys"
PARTITION_FLAG = "--partition-for-keeper"


def _prefer_own_code() -> None:
    here = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120 (pathlib could be shadowed too)
    python_path = os.environ.get("PYTHONPATH")
    foreign = {os.path.realpath(entry) for entry in python_path.split(os.pathsep)} if python_path else set()
    # Kept, but last: some package managers install through PYTHONPATH.
    sys.path.sort(key=lambda entry: not entry or os.path.realpath(entry) in foreign)
    if os.path.basename(here) not in ("site-packages", "dist-packages") or here in foreign:  # noqa: PTH119
        sys.path.insert(0, here)


def main() -> None:
    _prefer_own_code()
    if sys.argv[1:2] == [KEEPER_FLAG]:
        from app.keeper.daemon import main as run
    elif sys.argv[1:2] == [PARTITION_FLAG]:
        from vault.indexes.communities.leiden import main as run
    elif sys.argv[1:2] == [KEYCHAIN_FLAG]:
        from app.admin.keychain_helper import main as run
    elif sys.argv[1:2] == [REKEY_FLAG]:
        from app.admin.rekey_helper import main as run
    else:
        from app.cli.entry import main as run
    run()


if __name__ == "__main__":
    main()
