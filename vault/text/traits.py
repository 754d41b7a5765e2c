"""What ranking knows of a text besides its words. Each trait is indexed as a term that no query can spell.

Any change here needs a new `terms.TERMS_VERSION`.
"""

import re
from hashlib import sha256

from vault.model.graph import Node
from vault.text.cues.blockers import is_blocker
from vault.text.cues.definitions import definitions_in
from vault.text.cues.git_claims import git_claims
from vault.text.cues.preferences import preferences_in
from vault.text.cues.transience import why_transient

_MARK = "\u00a7"
ASKS = f"{_MARK}asks"
"""It ends with a question, so what follows it in its session may be the answer."""
DATED = f"{_MARK}dated"
"""It says when something happened."""
BLOCKS = f"{_MARK}blocks"
"""It names an open blocker."""
MAY_GO_STALE = f"{_MARK}stale"
"""It reads like passing state, or says something that git can check."""
PREFERS = f"{_MARK}p"
DEFINES = f"{_MARK}g"
"""Each is followed by the fingerprint of a preference or a definition that the text states."""

_ENDS_WITH_QUESTION = re.compile(r"[?\uff1f]\W*(?:\[[^\[\]]*\]\s*)?$")
_SAYS_WHEN = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:last|next|this|past) (?:\w+ )?(?:night|week|weekend|month|year|sprint|quarter|summer|winter|spring)"
    r"|january|february|march|april|june|july|august|september|october|november|december"
    r"|(?:19|20)\d\d|\d\d?:\d\d|(?:hour|day|week|month|year)s)\b",
    re.IGNORECASE,
)
_TAIL = 400


def about_term(name: str) -> str:
    return _MARK + sha256(name.casefold().encode(errors="replace")).hexdigest()[:12]


def trait_terms(content: Node) -> list[str]:
    terms = [about_term(name) for name in content.about]
    if _ENDS_WITH_QUESTION.search(content.text[-_TAIL:]):
        terms.append(ASKS)
    if _SAYS_WHEN.search(content.text):
        terms.append(DATED)
    if not content.derived_from:
        if is_blocker(content):
            terms.append(BLOCKS)
        elif why_transient(content) or git_claims(content.text):
            terms.append(MAY_GO_STALE)
        terms += sorted({PREFERS + found.same_as for found in preferences_in(content)})
        terms += sorted({DEFINES + found.same_as for found in definitions_in(content)})
    return terms
