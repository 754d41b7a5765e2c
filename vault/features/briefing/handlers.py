"""The operations of briefing, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.briefing import briefing, tidy
from vault.operations.briefing import BRIEFING, TIDY

HANDLERS = [bind(BRIEFING, briefing.asked_for), bind(TIDY, tidy.tidy)]
