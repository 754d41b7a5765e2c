"""Makes this machine a replica of a vault that syncs. Cut short at any step, it can be run again."""

from app.admin import control, saved_key
from app.admin.rekeying import move_to_keys
from vault.crypto.header_file import read_header, write_header
from vault.crypto.keys import Keyring
from vault.errors import Unavailable
from vault.files import make_private_folder
from vault.home import Home
from vault.maintenance.rekey.job import RekeyResult
from vault.maintenance.sync.invitation import Invitation
from vault.maintenance.sync.key_files import OpenedKeyFile
from vault.model.sync import Destination


def has_other_keys(home: Home, opened: OpenedKeyFile) -> bool:
    return home.has_vault() and read_header(home).public != opened.header.public


def rejoin(
    home: Home, destination: Destination, opened: OpenedKeyFile, old: Keyring, warn: saved_key.Warn
) -> RekeyResult:
    """Moves a vault that `has_other_keys` to the new ones, if it is an earlier state of the same vault."""
    return move_to_keys(home, old, opened.keyring, opened.header, warn, _invitation(destination, opened))


def join(home: Home, destination: Destination, opened: OpenedKeyFile) -> None:
    """Joins from an empty folder, or a vault with these keys. Leaves it unlocked, and about to sync."""
    is_new = not home.has_vault()
    if not is_new:
        control.stop_keeper(home)
    try:
        make_private_folder(home.root)
        _invitation(destination, opened).leave(home, opened.keyring.everyday)
    except OSError as error:
        raise Unavailable(f"cannot write to {home.root} ({error.strerror}); check LOCKLEAF_HOME") from None
    if is_new:
        write_header(home, opened.header)
    control.start_keeper(home, opened.keyring.everyday)


def _invitation(destination: Destination, opened: OpenedKeyFile) -> Invitation:
    return Invitation(id_key=opened.ids.raw, generation=opened.name.generation, destination=destination)
