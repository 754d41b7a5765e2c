"""The operations of briefing, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.briefing import briefing, hook, tidy
from vault.operations.briefing import BRIEFING, HOOK, TIDY

HANDLERS = [bind(BRIEFING, briefing.briefing), bind(TIDY, tidy.tidy), bind(HOOK, hook.hook)]
