"""The handlers of every feature. A new feature is listed here."""

from vault.access.handler import Handler
from vault.features import communities, exposures, ingest, learning, secrets, shared_context
from vault.features.approvals import handlers as approvals
from vault.features.audit import handlers as audit
from vault.features.briefing import handlers as briefing
from vault.features.compat import handlers as compat
from vault.features.explore import handlers as explore
from vault.features.export import handlers as export
from vault.features.feed import handlers as feed
from vault.features.files import handlers as files
from vault.features.importing import handlers as importing
from vault.features.inbox import handlers as inbox
from vault.features.injection import hook as injection
from vault.features.memory import handlers as memory
from vault.features.policy import handlers as policy
from vault.features.projects import handlers as projects
from vault.features.recall import handlers as recall
from vault.features.relations import handlers as relations
from vault.features.retention import handlers as retention
from vault.features.rules import review as rules
from vault.features.runs import handlers as runs
from vault.features.sessions import handlers as sessions
from vault.features.use_secret import handler as use_secret


def feature_handlers() -> dict[str, Handler]:
    handlers = dict(
        [
            *audit.HANDLERS,
            *briefing.HANDLERS,
            *communities.HANDLERS,
            *compat.HANDLERS,
            *explore.HANDLERS,
            *export.HANDLERS,
            *exposures.HANDLERS,
            *feed.HANDLERS,
            *files.HANDLERS,
            *importing.HANDLERS,
            *inbox.HANDLERS,
            *ingest.HANDLERS,
            *injection.HANDLERS,
            *learning.HANDLERS,
            *rules.HANDLERS,
            *memory.HANDLERS,
            *policy.HANDLERS,
            *projects.HANDLERS,
            *recall.HANDLERS,
            *relations.HANDLERS,
            *retention.HANDLERS,
            *runs.HANDLERS,
            *secrets.HANDLERS,
            *sessions.HANDLERS,
            *shared_context.HANDLERS,
            *use_secret.HANDLERS,
        ]
    )
    # Approving a held write carries it out.
    return handlers | dict(approvals.handlers(handlers))
