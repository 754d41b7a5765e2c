"""Private key blocks, covered whole: indented, quoted, on one line, with escaped breaks, or cut short.

A header with no key material after it is prose about keys, and is left alone.
"""

from collections.abc import Iterator

from vault.text.detection.rule import Rule, Span, compiled, holds, pattern_rule

_LABEL = r"[A-Z0-9 ]{0,30}(?:PRIVATE|SECRET) KEY(?: BLOCK)? ?-{3,5}"
_BEGIN = rf"(?i)-{{3,5}} ?BEGIN {_LABEL}"
_END = rf"(?i)-{{3,5}} ?END {_LABEL}"
_BREAK = r"""(?:[\s"'`>#+,*]|\\+[nr]?)"""
_HEADERS = rf"(?:{_BREAK}*(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}})*"
_LINE = r"[A-Za-z0-9+/=]"
# Without an END line: the first line, the full lines after it, and a short last one.
_BODY = (
    rf"{_HEADERS}{_BREAK}*({_LINE}{{4,}})(?:{_BREAK}+{_LINE}{{20,}})*"
    rf"(?:{_BREAK}+{_LINE}+=|(?:\r?\n|\\n)[ \t]*{_LINE}+(?m:\r?$))?"
)
_MATERIAL = rf"{_LINE}{{20}}|MI[GHI]|MH[cQ]|MC4C|b3Bl"


def _find_blocks(data: bytes) -> Iterator[Span]:
    begins = [match.span() for match in compiled(_BEGIN).finditer(data)]
    limits = [start for start, _ in begins[1:]] + [len(data)]
    for (start, inside), limit in zip(begins, limits, strict=False):
        body = compiled(_BODY).match(data, inside, limit)
        end = compiled(_END).search(data, inside, limit)
        between = data[inside : end.start()] if end else b""
        if end and (holds(_MATERIAL, between) or (body and body.end() + 4 >= end.start())):
            yield start, end.end()
        elif body and holds(_MATERIAL, body.group(1)):
            yield start, body.end()


RULES = (
    Rule("private_key_pem", _BEGIN, _find_blocks),
    pattern_rule(
        "private_key_pem",
        r"(PuTTY-User-Key-File-\d:(?:[ \t]*\S[^\n]*\n){4,}?\s*Private-Lines: \d+"
        rf"(?:\s+{_LINE}{{4,}})+(?:-MAC: [0-9a-f]+)?)",
        bool,
        trigger="PuTTY-User-Key-File",
    ),
    # A block that was encoded again, as in a kubeconfig, or OpenSSH's body without its header.
    pattern_rule(
        "private_key_pem",
        r"((?:LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFURS|QUklWQVRFIEtF|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB)"
        rf"|b3BlbnNzaC1rZXktdjE){_LINE}{{16,}}(?:\s+{_LINE}{{40,}})*)",
        bool,
    ),
)
