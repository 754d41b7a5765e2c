"""Tells the person's words from what a client sends through the same hook, and finds their subject."""

import re

from vault.text.language.terms import MAX_QUERY_TERMS, index_terms, telling_terms

_END = 400
_PREFIXED = re.compile(
    r"\s*<(hook_context|session_context|lockleaf-record|system-reminder|ide_\w+)>.*?</\1>", re.DOTALL
)
# Clients' tags have a hyphen or an underscore. The HTML that a person pastes seldom starts with a bare one.
_CLIENTS_OWN = re.compile(
    r"<[a-z]+(?:[-_][a-z]+)+>|<(?:teammate-message|channel|tick|heartbeat|hook_prompt)\b"
    r"|\[(?:Request interrupted|SYSTEM NOTIFICATION)|System: Please continue"
    r"|This session is being continued from|Stop hook feedback:"
)
_STEERING = frozenset(
    index_terms(
        """yes yep yeah no nope ok okay sure please thanks thank sorry great good nice fine perfect cool hmm
        right wrong lgtm sounds looks seems go ahead continue proceed carry keep stop wait hold skip retry try
        undo redo revert resume finish done start next last first second third previous earlier other same
        again still now today instead rest remaining both one two three all everything anything something
        thing way bit little more less better simpler shorter longer smaller detail option approach idea plan
        step item list task todo let want need like think mean ask say tell show give explain describe
        summarise summarize summary help see look read open check verify review find make do get put take use
        add write create implement apply change edit update fix remove delete rename move split extract
        refactor simplify clean tidy rerun run build compile test lint format commit push diff save work
        happen fail pass break error bug issue problem warning output result log code file line function
        method class module variable comment name type version new old just only actually maybe really"""
    )
)


def persons_words(prompt: str) -> str:
    start = 0
    while prefix := _PREFIXED.match(prompt, start):
        start = prefix.end()
    words = prompt[start:].strip()
    return "" if _CLIENTS_OWN.match(words) else words


def subject_terms(prompt: str) -> list[str]:
    """Its terms, less those with which one steers an agent on any subject."""
    return [term for term in dict.fromkeys(telling_terms(prompt)) if term not in _STEERING][:MAX_QUERY_TERMS]


def both_ends(prompt: str) -> str:
    """As much as the model reads quickly. The request stands before or after what was pasted."""
    return prompt if len(prompt) <= 2 * _END else f"{prompt[:_END]}\n{prompt[-_END:]}"
