"""Recognises a memory that names an open blocker."""

import re

from vault.model.graph import Content
from vault.text.cues.statements import claims, is_tagged

_TAGS = {"blocker", "blockers", "blocked", "blocking", "active-blocker", "active_blocker", "release-blocker"}
_ENDED_TAGS = {"resolved", "unblocked", "closed", "done"}
_LABEL = re.compile(r"(?<![a-z])(?<!ad.)(?<!popup.)(?<!resolved.)blockers?(?![a-z])(?!.resolved)")
_WORK = (
    r"(?:release|deploy|merge|merging|launch|rollout|migration|ship|cutover|upgrade|milestone|sign-?off"
    r"|parity|progress|work\b|us\b|everyone|everything|prs?\b|#\d|v?\d+\.\d)"
)
_CUE = re.compile(r"block|until|stuck|hold|held|stopper")
_BLOCKED = re.compile(
    r"\b(?:blocker\b|show-?stopper|blockers ?:|^(?:blocked|blocking) ?:|blocked (?:by|on|until|pending)\b"
    rf"|{_WORK}\S* (?:is|are|remains?) (?:still |currently |now )?(?:blocked|on hold|stuck|held up)"
    rf"|(?:blocks|blocking|holding up|holds up) (?:[\w.-]+ ){{0,2}}{_WORK}"
    rf"|(?:cannot|can't) (?:be )?(?:{_WORK}|proceed|continue)\w* (?:\S+ ){{0,3}}until)"
)
_NOT_OPEN = re.compile(
    r"\b(?:(?:no|not|never|isn't|aren't|doesn't|nothing|was|were|been resolved|used to)\b(?: \S+){0,3} block"
    r"|(?:resolved|cleared|fixed|former|previous|closed)(?: the)?:? blocker|unblocked"
    r"|blockers?\b.{0,60}\b(?:is|was|are|been|now) (?:resolved|cleared|fixed|gone|lifted|closed)$"
    r"|blockers?(?: ?:)? (?:none|resolved|cleared|fixed)|(?:ad|pop-?up|content|tracker|non|beta)[ -]block"
    r"|blocked by (?:\S+ ){0,2}(?:firewall|cors|csp|waf|default|design|proxy|browser|rate limiter)"
    r"|blocked on (?:\S+ )?(?:i/o|io|lock|mutex|read|socket)\b"
    r"|(?:if|when|whenever|any|every|a) blocker (?:is|m)"
    r"|^(?:an?|no|any) (?:\w+ ){1,2}(?:cannot|can't)"
    r"|(?:if|when|whenever)\b.{0,40}\bblocked|(?:code|memory|try|\d+) blocks)"
)
_RESOLVED = re.compile(
    r"^(?:status ?[:=] ?)?(?:resolved|unblocked|cleared|closed)\b|no longer block|^no (?:\w+ )?blocker"
)


def names_blockers(label: str | None) -> bool:
    """Whether an entity's name or type marks blockers, as `Release_Blockers` and `ActiveBlocker` do."""
    return bool(label and _LABEL.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()))


def is_blocker(content: Content) -> bool:
    """Whether its tags, type, subjects' names or wording mark a blocker. Subjects' types are not read."""
    if is_tagged(content, _ENDED_TAGS):
        return False
    if is_tagged(content, _TAGS) or names_blockers(content.kind):
        return True
    if any(map(names_blockers, content.about)):
        return not says_resolved(content)
    text = f"{content.title or ''}\n{content.text[:4000]}".lower()
    if content.kind is not None or not _CUE.search(text):
        return False
    return any(_BLOCKED.search(part) and not _NOT_OPEN.search(part) for part in claims(text))


def says_resolved(content: Content) -> bool:
    return is_tagged(content, _ENDED_TAGS) or bool(_RESOLVED.search(content.text[:400].lower()))
