"""Answers a client's hook with finished text, since the hook's own process has no time to build any."""

from vault.access.call import Call
from vault.features.briefing.briefing import briefing
from vault.operations.briefing import BriefingRequest, HookText
from vault.text.briefing_text import briefing_text


def hook(call: Call, request: BriefingRequest) -> HookText:
    return HookText(text=briefing_text(briefing(call, request)))
