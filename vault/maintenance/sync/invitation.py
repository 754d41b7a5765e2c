"""What `join` leaves for the keeper: which vault this one is a replica of, and where they sync."""

from vault.crypto.ciphers import NotAuthentic, decrypt, encrypt
from vault.crypto.keys import EverydayKey, Purpose
from vault.files import write_atomically
from vault.home import Home
from vault.model.base import Model
from vault.model.sync import Destination


class Invitation(Model):
    id_key: bytes
    generation: int
    destination: Destination

    def leave(self, home: Home, key: EverydayKey) -> None:
        data = self.model_dump_json().encode()
        write_atomically(home.invitation, encrypt(key.derive(Purpose.SYNC), Purpose.INVITATION, data))

    @classmethod
    def find(cls, home: Home, key: EverydayKey) -> "Invitation | None":
        """The invitation for this key, if any. One for other keys is left from an unfinished `join`."""
        try:
            data = decrypt(key.derive(Purpose.SYNC), Purpose.INVITATION, home.invitation.read_bytes())
        except (FileNotFoundError, NotAuthentic):
            return None
        return cls.model_validate_json(data)
