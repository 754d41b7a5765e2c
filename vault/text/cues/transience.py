"""Tells passing state from lasting facts, by wording. It runs on every write, so cues are tried first.

A sentence is passing state when it reports how a head, a check or a review stands. A rule about them, or
a piece of history that cites a commit, lasts.
"""

import re
from typing import Literal

from vault.model.graph import Content
from vault.text.cues.statements import claims, is_tagged

Reason = Literal["head", "ci", "review", "scratch"]

SHA = r"(?<![\w#/-])(?!defaced|effaced|acceded)[0-9a-f]{7,40}(?![\w/-])"
BRANCH = (
    r"(?:(?:origin|upstream|feat|feature|fix|bugfix|hotfix|release|chore|wip)/[\w./-]*\w"
    r"|main|master|develop|trunk)"
)
_SCRATCH_TAGS = {"scratch", "wip", "transient", "temp", "temporary"}
_PULL = r"(?:(?:pr|mr|pull request|merge request)s?(?:[ -]?[#!]?\d+|-[a-z]\b)?|#\d+)"
_CHECK = (
    r"(?:ci(?:/cd)?|builds?|pipelines?|checks?|tests?|suites?|specs|jobs?|workflows?|lint(?:er)?|e2e"
    r"|(?:github|gh) actions|jenkins|circleci|buildkite|nightly|re-?runs?)"
)
_NOW = r"(?:(?:now|currently|still|all|finally|again|already|exactly|back|not|no longer|fully) ){0,3}"
_IS = r"(?: (?:is|are|looks?|went|turned|stays?|remains?|shows?|came back|keeps?)|'s| ?[:=])"
_WHERE = r"(?: (?:run|status|state|result)s?)?(?: #?\d+)?(?: (?:on|for|of|in) (?:\S+ ){0,3}?\S+?)?"
_ENDS = (
    r"(?=$|\W\W|[,)]| (?:on|for|at|in|again|now|after|and|but|with|since|as|because|due|right|this|today)\b)"
)
_STATUS = (
    r"(?:green|red|passing|failing|pending|queued(?! in)|broken|in progress|running(?! (?:on|in|with|at|as)))"
)
_A_COMMIT = rf"(?:(?:at|on|the|exact|commit|sha|hash|rev|revision)[: ]+){{0,4}}(?:{SHA}|(?<=sha )\S+$)"


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})")


_CUE = re.compile(
    r"[0-9a-f]{7}|sha\b|green|red\b|pass|fail|pend|queued|broken|progress|running|succe|merg|conflict|review"
    r"|approv|draft|ahead|behind|wip|scratch|todo|self|temp|branch|worktree|commit|stash|working|left off"
    r"|rebase|rerun|re-r|clean|dirty|checked|pushed|debug"
    r"|still open|waiting|reran|trigger|restarted|head|tip|tmp|for now|trying|status|up to date"
)
_RULE = _any(
    r"(?:must|should|shall|always|never|whenever|unless|only|if|when|once|before|requires?|required|means?"
    r"|ensure|make sure|keep|do not|don't|usually|often|sometimes|every|each|policy|rule"
    r"|convention|by default)\b",
    r"(?:avoid|by design|^an? (?:pr|mr|pull request|branch|build|job)|^we (?:merge|ship|release|deploy))\b",
    r"(?:pending|queued|running) (?:for (?:up to|over|more|at most)|at \d\d?:)",
    r"until\b(?! (?:tomorrow|tonight|i)\b)",
)
_SETTLED = _any(
    r"(?:decided|decision|adr|chose|agreed|post-?mortem|root cause|lesson|introduced|pinned|tagged|released"
    r"|cut from|forked|branched|bisect\w*|(?:fixed|reverted|added|removed|landed) (?:in|by)|no-go"
    r"|^go(?= ?:| for)|switched to|migrated|implemented|commit that)\b"
)
_PAST = _any(r"(?:was|were|had|because|caused|due to|last (?:year|month|quarter)|in (?:19|20)\d\d)\b")
_CONSEQUENCE = re.compile(r", (?:so|which|only(?! then| when| if| after))\b")
_OF_BRANCH = re.compile(rf"(?<![\w/-])(?:{BRANCH}|branch(?: \S+)?|{_PULL})")

_REPORTS: dict[Reason, re.Pattern[str]] = {
    "head": _any(
        rf"(?:head|tip)(?:[ _]?(?:sha|commit|hash|oid|refoid))?(?: (?:of|on|for) (?:\S+ ){{0,2}}?\S+?)?"
        rf"(?:{_IS}| (?:now )?(?:points?|moved|advanced) (?:to|at))? ?{_NOW}{_A_COMMIT}",
        rf"(?:{BRANCH}|branch(?: \S+)?|{_PULL}|(?<!\S)[\w.-]+/\S+(?= is {_NOW}at ))"
        rf"(?:{_IS}| ?(?:@|->|\u2192|==)| {_NOW}(?:at|sits at|(?:is |has )?{_NOW}"
        rf"(?:points?|pointing|moved|advanced|fast-forwarded|resolves) (?:to|at))) ?{_NOW}{_A_COMMIT}",
        rf"(?:current|latest|newest|last|most recent|base(?! image))[ _](?:\S+ )?"
        rf"(?:commit|sha|revision)\b"
        rf".{{0,50}}?{SHA}",
        rf"(?:we are|we're|i am|i'm|currently|checked out|rebased) (?:\S+ ){{0,3}}?{_A_COMMIT}",
    ),
    "ci": _any(
        rf"(?:{_CHECK}|{_PULL}|{BRANCH}){_WHERE}{_IS}? ?{_NOW}\b{_STATUS}{_ENDS}",
        rf"(?:{_CHECK}|{_PULL}){_WHERE} ?[:=] ?(?:success|failure|passed|failed|ok)\b",
        rf"{_PULL} has (?:\S+ )?{_STATUS} {_CHECK}\b",
        rf"{_CHECK} (?:pass|fail)(?:es|s)? on (?:my|this) branch",
        r"(?:all(?: \d+)?|\d+(?:/\d+| of \d+)?) (?:\w+ )?(?:tests|checks|jobs|specs) (?:now )?(?:pass|fail)",
        r"\d+ (?:failing|pending|red) (?:tests?|checks?|jobs?)\b",
        rf"{_CHECK} (?:now|currently|still) (?:pass|fail)",
        rf"waiting (?:for|on) (?:the )?{_CHECK}(?: to (?:finish|pass|go green)|$| on )",
        rf"(?:re-?ran|re-?triggered|restarted) (?:the )?(?:\w+ )?{_CHECK}\b",
    ),
    "review": _any(
        r"merge(?:able|ability|[ _]?state|[ _]?status)(?:[ _]?(?:state|status))?(?: ?[:=] ?| is | )"
        r"(?:clean|dirty|true|false|yes|no|unknown|unstable|behind|blocked|conflicting|mergeable)\b",
        rf"(?:{_PULL}|{BRANCH}|branch(?: \S+)?)(?: status)?{_IS}? (?:approved and )?{_NOW}"
        r"(?:mergeable|unmergeable|ready (?:to merge|for (?:review|merge))|(?:a|in) draft|(?:in|under) review"
        rf"|(?:awaiting|waiting (?:for|on)|pending) (?:\S+ ){{0,2}}(?:review|approval)"
        rf"|conflicting|clean{_ENDS}"
        r"|has (?:no |\w+ )?(?:merge )?conflicts|(?:has|needs) (?:\d|one|two) (?:more )?approval"
        r"|needs (?:a )?rebase|can be merged|up to date with|(?<=still )open)",
        r"\d+ commits? (?:ahead|behind)\b",
        r"(?:ahead of|behind) \S+ by \d+ commits?\b",
    ),
    "scratch": _any(
        r"(?:^|(?<=^\[))(?:wip|scratch(?: ?(?:note|pad)s?)?|note to self|temp(?:orary)?(?: note)?|tmp)"
        r"(?: ?[:\]]| [-\u2013\u2014] | \(| (?:on|for) (?:branch|this|feat|fix))",
        r"^todo ?\(before merg",
        rf"on (?:the )?(?:branch \S+|{BRANCH}(?: branch)?),? (?:i|we) (?:have )?temporarily",
        r"branch-local (?:scratch )?(?:note|todo)?:",
        r"(?:todo|for now|temporar\w+|trying|scratch)\b"
        r".{0,80}\b(?:on|in|for) (?:this|my) (?:branch|worktree)",
        r"(?:on|in) (?:this|my) (?:branch|worktree),? (?:i\b|todo|for now|we (?:are|still))",
        r"^(?:(?:i am|i'm|we are|we're) (?:currently |now )?|currently )(?:working on|debugging|rebasing)\b",
        r"(?:i|we) (?:left off|stashed)\b",
        r"^left off\b",
        r"(?:current|checked[ -]out) branch(?: is|:) (?!shown|read|used|the\b|a\b)",
        r"(?:currently|we are|we're|i am|i'm) on (?:the )?(?:\S+ )?branch\b",
        r"(?:working (?:tree|copy)|worktree) (?:is (?:clean|dirty)|has (?:\w+ )?uncommitted)",
        r"(?:have|has|there are) (?:\w+ )?(?:uncommitted|unpushed) (?:changes|commits|work)",
        r"not (?:yet )?(?:committed|pushed) yet\b",
    ),
}
_RAN = _any(rf"{_CHECK}{_WHERE} (?:has |have |just )?(?:passed|failed|succeeded){_ENDS}")
_OF_ONE_RUN = _any(r"(?:ci|checks|re-?run|just|again|today|this morning|latest|attempt|run #?\d+)\b", SHA)

_MOST_RECENT = 8192
_recent: dict[int, Reason | None] = {}
"""A write asks twice: for the index, and for its warning. By hash, so that no erased text stays here."""


def plain(text: str) -> str:
    """The text without the marks that people put around names."""
    return text.lower().replace("`", "").replace('"', "")


def why_transient(content: Content) -> Reason | None:
    """Whether it is also the blocker is not considered."""
    if is_tagged(content, _SCRATCH_TAGS):
        return "scratch"
    text = content.text[:4000]
    try:
        return _recent[hash(text)]
    except KeyError:
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        reason = _recent[hash(text)] = _why(text)
        return reason


def _why(text: str) -> Reason | None:
    text = plain(text)
    if not _CUE.search(text):
        return None
    return next(filter(None, map(_reported, claims(text))), None)


def is_report(sentence: str) -> bool:
    """Whether a `plain` sentence says how things stand, unlike a rule or a piece of history."""
    return not (_RULE.search(sentence) or _SETTLED.search(sentence))


def is_past(sentence: str) -> bool:
    return bool(_PAST.search(sentence))


def _reported(sentence: str) -> Reason | None:
    if not _CUE.search(sentence):
        return None
    # What follows from a report doesn't make it a rule.
    if not is_report(sentence) and not _SETTLED.search(sentence):
        sentence = _CONSEQUENCE.split(sentence)[0]
    if not is_report(sentence):
        is_headed = (found := _REPORTS["scratch"].search(sentence)) and found.start() <= 1
        return "scratch" if is_headed and not _SETTLED.search(sentence) else None
    for reason, pattern in _REPORTS.items():
        if (found := pattern.search(sentence)) and not is_past(sentence[: found.end()]):
            return reason
    if _RAN.search(sentence) and not is_past(sentence):
        return "ci" if _OF_ONE_RUN.search(sentence) or _OF_BRANCH.search(sentence) else None
    return None
