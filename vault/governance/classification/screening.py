"""Content that has been classified: its level, and what of it may be stored in the clear."""

from dataclasses import dataclass, field, replace

from vault.errors import Conflict
from vault.model.approvals import Credential, SealedSecret
from vault.model.graph import Content
from vault.model.vocabulary import Level


class StaleScreening(Conflict):
    """The rules changed between the start of a call and its write. `dispatch` runs the operation again."""


@dataclass(frozen=True)
class Screened:
    visible: Content
    level: Level
    stub_level: Level = Level.NORMAL
    secret: Content | None = field(default=None, repr=False)
    credentials: list[Credential] = field(default_factory=list)
    earlier: SealedSecret | None = None
    """A secret whose stub must be masked further goes, envelope and all, inside the new envelope."""
    category: str | None = None
    actions: dict[str, str] = field(default_factory=dict)
    """What was done about each rule that matched, for the audit log."""
    warnings: list[str] = field(default_factory=list)

    @property
    def read_level(self) -> Level:
        return self.level if self.secret is None else self.stub_level

    def stub_only(self) -> "Screened":
        """This without its secret, for a name: the credential is sealed with the memory that names it."""
        return replace(self, secret=None, level=self.read_level, actions={})
