"""The failures that a caller sees. A message names the cause and the remedy, and holds no content."""

from typing import ClassVar


class VaultError(Exception):
    code: ClassVar[str] = "unavailable"

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class NoVault(VaultError):
    code = "no_vault"


class Locked(VaultError):
    code = "locked"


class Invalid(VaultError):
    code = "invalid"


class NotFound(VaultError):
    code = "not_found"


class Denied(VaultError):
    code = "denied"


class ApprovalPending(VaultError):
    code = "approval_pending"


class Conflict(VaultError):
    code = "conflict"


class Rejected(VaultError):
    code = "rejected"


class Isolation(VaultError):
    code = "isolation"


class Limit(VaultError):
    code = "limit"


class Unavailable(VaultError):
    code = "unavailable"


class WrongPassphrase(Denied):
    pass


class Damaged(Unavailable):
    """Stored bytes failed their authentication or their format."""


class DamagedDatabase(Damaged):
    pass


def error_for(code: str, message: str) -> VaultError:
    """The error that another process reported."""
    kinds = {kind.code: kind for kind in VaultError.__subclasses__()}
    return kinds.get(code, Unavailable)(message)
