"""The state of the vault, as far as the caller may see it."""

from datetime import datetime

from vault.model.backup import BackupState
from vault.model.base import Model, omitted_if_empty
from vault.model.sync import SyncState
from vault.model.views import SpaceSummary
from vault.operations.base import Nothing, Operation
from vault.operations.capture import CaptureState
from vault.operations.gc import GcReport
from vault.operations.rules import RuleCounts


class Status(Model):
    unlocked: bool
    exists: bool = True
    pid: int | None = None
    nodes: int | None = None
    unindexed: int | None = None
    """Memories that can be found by keyword, but not yet by meaning."""
    model: str | None = None
    next_model: str | None = None
    """The policy's model, while recall still uses the one before."""
    to_reembed: int | None = None
    """Memories that `next_model` has yet to embed. None until it has loaded."""
    to_rescan: int | None = None
    """Nodes that have yet to be classified by new rules, in the whole vault."""
    pending: int | None = None
    project: str | None = None
    notes: list[str] = omitted_if_empty([])
    """Projects that this one was kept apart from."""
    rules: RuleCounts | None = omitted_if_empty(None)
    size_bytes: int | None = None
    max_size_bytes: int | None = None
    last_gc_at: datetime | None = None
    last_gc: GcReport | None = None
    """It covers every project, so only the reviewer gets it."""
    sync: SyncState | None = None
    backup: BackupState | None = None
    capture: CaptureState | None = omitted_if_empty(None)
    """While it is on, or has something to tell."""
    problems: list[str] = []


class Spaces(Model):
    spaces: list[SpaceSummary]


STATUS = Operation("status", Nothing, Status, only_reads=True)
SPACES = Operation("spaces", Nothing, Spaces, only_reads=True)
