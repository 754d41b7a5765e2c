"""Reads preferences out of a memory. Any change here needs a new `terms.TERMS_VERSION`."""

import re

from vault.model.graph import Content
from vault.text.cues.changelogs import without_changelog
from vault.text.cues.statements import LONGEST, Statement, claims, fingerprint, is_tagged
from vault.text.language.english import IRREGULAR_FORMS

_TAGS = {"preference", "preferences", "pref", "prefs", "user-preference", "user_preference", "convention"}
_CUES = (
    "prefer",
    "always",
    "never",
    "rather",
    "instead",
    "avoid",
    "favo",
    "like",
    "hate",
    "not ",
    "n't",
    "n\u2019t",
)
_US = r"i|we|you|(?:(?:the|our|this|my) )?(?:user|team)"
_PEOPLE = (
    rf"{_US}|he|she|they|everyone|(?:(?:the|our|my) )?(?:\w+ )?"
    r"(?:team|user|developer|dev|maintainer|reviewer|owner|lead|manager|customer|author)s?"
)
_NAME = r"(?!(?:the|an?|it|this|that|if|who|nobody|some)\b)(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)"
_ADVERB = r"(?:(?:really|strongly|generally|usually|also|still|now|much|always|would) )*"
_LEAD = r"(?:[^:]{1,30}: |(?:in|for|on|when|from) [^,]{1,50}, )?(?:(?:note|remember) that |please )?"
_SAID = r"(?:(?:said|says) (?:that )?(?:he|she|they) )?"
_WHO = rf"(?P<who>{_PEOPLE}|{_NAME})(?:'d)? {_SAID}{_ADVERB}"
_LIKES = r"(?<!would )(?<!'d )likes? (?!(?:it|that|this|how|your?)\b)"
_RIVAL = r" (?:over|rather than|instead of) "
_FORMS = [
    (stance, re.compile(_LEAD + form, re.IGNORECASE))
    for stance, form in (
        ("prefer", rf"(?:{_WHO}|always )?(?:prefers?|favou?rs?) (?:to use |using |to )?(?P<what>.+)"),
        ("prefer", rf"{_WHO}rather (?:use )?(?P<what>.+?)(?: than (?P<over>.+))?"),
        ("prefer", r"(?:(?:we|i) |always )?use (?P<what>.+?),? (?:instead of|rather than|not) (?P<over>.+)"),
        ("prefer", r"(?P<what>.{1,60}?) (?:is|are) preferred(?: (?:over|to) (?P<over>.+)|(?: here)?)"),
        ("prefer", rf"(?P<who>{_PEOPLE})(?:'s)? preferred (?P<what>\w+(?: \w+)? is .+)"),
        ("prefer", rf"(?=.*likes |.*\b(?:i|we|they) (?:\w+ )?like ){_WHO}{_LIKES}(?P<what>.+)"),
        ("avoid", rf"{_WHO}(?:dislikes?|hates?|do(?:es)?(?: not|n't) like) (?P<what>.+)"),
        ("avoid", r"(?:we )?avoid (?:using )?(?P<what>.+)"),
        ("never", r"(?:do not|don't)(?: ever)? (?P<rule>.+)"),
        ("", rf"(?:(?:{_US}) )?(?P<stance>always|never),? (?P<rule>.+)"),
        ("", r"(?P<who>[\w' -]{1,40}?) (?:should|must) (?P<stance>always|never) (?P<what>.+)"),
        ("", rf"{_WHO}(?:wants|asked|told) (?:\w+ )?to (?P<stance>always|never) (?P<rule>.+)"),
    )
]
_IS_US = re.compile(_US, re.IGNORECASE)
_AGAINST = re.compile(rf",?{_RIVAL}|, not ", re.IGNORECASE)
_ONE_TO_ANOTHER = re.compile(r"(\S+) to (\S+)")
_REASON = re.compile(
    r",? (?:because|since|so that)\b|, (?:as|so|it)\b| [-\u2013\u2014] |: | \(", re.IGNORECASE
)
_NO_ORDER = {
    *("mind", "know", "think", "worry", "remember", "understand", "see", "care", "been", "was", "were"),
    *(
        "a",
        "an",
        "the",
        "on",
        "in",
        "again",
        "before",
        "too",
        "so",
        "good",
        "great",
        "happy",
        "here",
        "fails",
    ),
}


def preferences_in(content: Content) -> list[Statement]:
    is_declared, folded = is_tagged(content, _TAGS), content.text.lower()
    is_declared |= folded.startswith(("preference:", "user preference:"))
    if not is_declared and not any(cue in folded for cue in _CUES):
        return []
    text = content.text if is_declared else without_changelog(content)
    found = [statement for claim in claims(text) if (statement := _read(claim))]
    if is_declared and not found:
        text = " ".join(content.text.split())[:LONGEST]
        return [Statement(fingerprint(text), {"text": text, "stance": "stated"})]
    return found


def _read(claim: str) -> Statement | None:
    for stance, form in _FORMS:
        if not (match := form.fullmatch(claim)):
            continue
        parts = match.groupdict()
        if parts.get("rule") and not _is_an_order(parts["rule"]):
            continue
        choice, over = _without_reason(parts.get("what") or parts["rule"]), parts.get("over")
        if stance == "prefer" and over is None:
            choice, over = _sides(choice)
        over = over and _without_reason(over)
        who = None if _IS_US.fullmatch(parts.get("who") or "we") else parts["who"]
        taken = stance or parts["stance"].lower()
        # "In tests, prefer X" is another preference than "In production, prefer X".
        setting = claim.partition(", ")[0] if re.match(r"(?i)(?:in|for|on|when) ", claim) else None
        fields = {"text": claim, "stance": taken, "choice": choice, "over": over}
        return Statement(fingerprint(setting, who, taken, choice, over), fields)
    return None


def _is_an_order(rule: str) -> bool:
    """ "Never push" is one, while "never found the cause" tells a story."""
    verb = rule.split()[0].lower().strip(",")
    is_past = verb in IRREGULAR_FORMS or (verb.endswith("ed") and not verb.endswith(("eed", "embed")))
    return not is_past and verb not in _NO_ORDER


def _sides(choice: str) -> tuple[str, str | None]:
    if pair := _ONE_TO_ANOTHER.fullmatch(choice):
        return pair[1], pair[2]
    chosen, *rest = _AGAINST.split(choice, maxsplit=1)
    return chosen, rest[0] if rest else None


def _without_reason(text: str) -> str:
    return _REASON.split(text, maxsplit=1)[0] or text
