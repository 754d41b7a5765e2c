"""Makes this machine a replica of a vault that syncs. Cut short at any step, it can be run again."""

from app.keeper import control
from vault.crypto.header_file import read_header, write_header
from vault.errors import Conflict, Unavailable
from vault.files import make_private_folder
from vault.home import Home
from vault.model.sync import Destination
from vault.sync.invitation import Invitation
from vault.sync.key_files import Opened


def join(home: Home, destination: Destination, opened: Opened) -> None:
    """Leaves the vault unlocked, and about to sync."""
    is_new = not home.has_vault()
    if not is_new and read_header(home).public != opened.header.public:
        raise Conflict(f"there is another vault in {home.root}; name an empty folder as LOCKLEAF_HOME")
    if not is_new:
        control.stop_keeper(home)
    invitation = Invitation(id_key=opened.ids.raw, generation=opened.name.generation, destination=destination)
    try:
        make_private_folder(home.root)
        invitation.leave(home, opened.keyring.everyday)
    except OSError as error:
        raise Unavailable(f"cannot write to {home.root} ({error.strerror}); check LOCKLEAF_HOME") from None
    if is_new:
        write_header(home, opened.header)
    control.start_keeper(home, opened.keyring.everyday)
