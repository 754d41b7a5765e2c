"""Judges a value by its looks alone: a stand-in, a pointer to somewhere else, words, or noise.

Entropy can't tell a short key from a word, so noise is told by how unlike English its letter pairs are.
Only the head of a value is read, so that each judgement takes bounded time.
"""

import string
from itertools import pairwise, product

from vault.text.detection.rule import fits, holds
from vault.text.detection.vocabulary import is_ordinary_word

HEAD = 200

# Each letter, and the letters that commonly follow it in technical English.
_FOLLOWERS = """
    a:bcdgiklmnprstuvwxy b:aeilorsuy c:acehiklorstu d:adeilorsu e:abcdefgiklmnopqrstvwxy f:aefilorstu
    g:ehilnrsu h:aeiot i:abcdefglmnoprstvxz k:eis l:adeilostuy m:abdeimopsu n:acdefgiklnostuv
    o:abcdfgiklmnoprstuvw p:aehiloprstuy q:u r:acdefgiklmnoprstuy s:acehiklopstuy t:acdefhilmoprstuwy
    u:abcefilmnprst v:aei w:aeinors x:ept y:npst z:e
"""
_COMMON_PAIRS = frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])
# A change of case, as in camelCase, is half natural. Two digits say nothing either way.
_PAIR_SCORES = {
    (ord(left), ord(right)): 0.3
    if left.islower() and right.isupper()
    else (left + right).lower() in _COMMON_PAIRS
    for left, right in product(string.ascii_letters + string.digits, repeat=2)
    if not (left + right).isdigit()
}

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
DIGEST = rf"[0-9a-f]+|[0-9A-F]+|{UUID}"
_FILLER = (
    r"\x00|\*{3}|\.{3}|…|•|(?i:(?:^|[^a-z0-9])x{3,}(?:$|[^a-z0-9])|x{12}|^(?:ak|as)iax+$"
    r"|(?:^|[_ -])(?:your|insert|paste|replace)[_ -]|^your|^my(?:token|secret|(?:api)?key)\d?$"
    r"|[_ -]here$|placeholder|redacted"
    r"|^change[_-]?(?:me|this)$|(?:^|[_-])(?:dummy|fake)(?:$|[_-]))"
)
_VARIABLE = (
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?|\d|env:\w+)(?:[/:.-].*)?|.*(?:\$\{|\{\{|#\{).*\}.*|(?:\$\{|\$\(|\{\{|<%).*"
    r"|%\w+%|%(?:\(\w+\))?[svq]|\{[\w.\[\]'\"]*\}|<[\w .:|/'-]+>.*|<[A-Za-z_-]+|\[[A-Za-z_ -]*\]|__\w+__"
    r"|\{[a-z_][\w.]*(?:![rs])?\}.*|%s\W.*|<https?:.*|\*+[A-Za-z]+\*+|.*\[(?:\^\\|.*(?:a-z|A-Z|0-9)).*"
    r"|<[\w.+-]+@[\w.-]+>|(?:[A-Z][a-z]+)+(?:Token|Key)"
    r"|[:@*&!][A-Za-z_]+|[A-Z]{2,}\d?(?:_[A-Z]+\d{0,2})+"
)
_CODE = (
    r"[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*!?(?:\((?:[\w.]*\).*|['\"].*|[a-z_.]*[,=(].*|[a-z_.]*)"
    r"|\[(?:[\w:]*\].*|['\"].*|[a-z_]*)|<\w+>)"
    r"|[a-z_]{2}[a-z_0-9]*(?:\.\w+)+[(\[].*|[a-z_]{4,}(?:[A-Z][a-z]+)*[(\[].*|(?:[A-Z][a-z]{2,})+\([A-Za-z].*"
    r"|[A-Za-z_][A-Za-z_0-9]*(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?"
)
_LOCATION = (
    r"[a-z][a-z0-9+.-]*://.*|(?:arn|vault|op|ssm|env|file|keyring|secretsmanager|sha\d+):.*|ENC[\[(].*"
    r"|(?:~|\.{1,2}|[A-Z]:)[/\\].*|--?[a-z-]+(?:=.*)?|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}"
    r"|[\w./-]*\.(?:py|[jt]sx?|go|rs|rb|sh|md|txt|json|ya?ml|toml|ini|conf|env|pem|pub|key|crt|p12|jks|kdbx"
    r"|gpg|com|org|net|io|dev|internal|local)(?::\d+)*"
)
_PATH = r"/?[\w.@-]+(?:/[\w.@{}:-]+)+/?|/[a-z_-]+"
_TECHNICAL = (
    r"(?i:(?:(?:argon|sha|md|pbkdf|aes|rsa|hmac|[hrep]s|ed|x|utf|base|b|oauth|auth|tls|ssl|https?|ipv|pkcs|fido"
    r"|chacha|poly|blake|scram|wpa|ecdsa|p|s|ec|k|i|u|u?int|float|python|py|node|rfc|cve|iso|latin|win|sqlite|log"
    r"|psycopg|boto|urllib|ntlmv|saml|gpt|h|q)[_-]?\d{1,5}(?:i?d|[bsj]|gcm)?[_/+-]?)+(?:-[a-z0-9]+)*|1password\S*|2fa"
    r"|[<>~^=]*v?\d+(?:\.[\dx]+)+\S*|v\d+|\d+\+?-?(?:[kmg]i?b?|m?s|[hdwxy%]|min|st|nd|rd|th|(?:bit|byte|char|character"
    r"|digit|day|hour|minute|word)s?)(?:-[a-z]+)*|\d{4}-\d\d(?:-\d\d\S*)?|(?:pr|gh)?[#!]\d+|[a-z]{2}-[a-z]+-\d[a-z]?)"
    r"|[A-Z]{2,8}-\d{1,5}|[@a-z][\w./-]*(?:@|[=><~]=)[~^v]?\d+\.\S*|[a-z][\w./-]*@(?:v\d+|latest|next)"
)
# A user, a pointer type, a constant, an algorithm, a comment.
_NOTATION = r"[a-z]+@|[A-Z][a-z]+\*|\w+(?:\.\w+)*\.[A-Z]+(?:_[A-Z0-9]+)+|[a-z]+-(?:sha|aes)-?\d+|/\*.*\*/"
# Made to be published, or the id of an object.
_PUBLIC = (
    r"(?:pk|pub|phc|sb_publishable|cus|acct|req|evt|ch|pi|sub|price|prod|msg|org|user|usr|run|job|txn|toolu)_.*"
    r"|pk\..*|ssh-.*|AAAA[BCE].*|age1.*|(?i:sha\d+)[:-].*|0x[0-9a-fA-F]{40}|(?:i|vpc|sg|ami|subnet)-[0-9a-f]+"
)


def is_filler(value: bytes) -> bool:
    """A mask, or what a document puts in the place of a credential."""
    return holds(_FILLER, value[:HEAD])


def is_stand_in(value: bytes) -> bool:
    """Filler, a variable, an expression, or the place where the credential is kept."""
    value = value[:HEAD]
    if is_filler(value) or fits(f"{_VARIABLE}|{_LOCATION}", value):
        return True
    return fits(f"{_CODE}|{_PATH}", value) and not _is_noise_throughout(value)


def _is_noise_throughout(value: bytes) -> bool:
    """Base64 and dotted tokens have the punctuation of paths and of code."""
    return (
        len(value) >= 12
        and _wordiness(value) < (0.5 if len(value) >= 32 else 0.4)
        and holds(r"[a-z].*[A-Z]|[A-Z].*[a-z]", value)
    )


def _wordiness(value: bytes) -> float:
    """The share of neighbouring characters that could stand together in a word."""
    scores = [_PAIR_SCORES[pair] for pair in pairwise(value[:64]) if pair in _PAIR_SCORES]
    return sum(scores) / len(scores) if scores else 1.0


def looks_random(value: bytes) -> bool:
    # The longer a name is, the surer it is to read as words, so long noise is given more room.
    return _wordiness(value) < (0.62 if len(value) >= 28 and value.isalnum() else 0.55) or fits(UUID, value)


def is_technical(value: bytes) -> bool:
    """An algorithm, a version, a date, a quantity or a ticket."""
    return fits(_TECHNICAL, value[:HEAD])


def is_key_like(value: bytes, shortest: int = 16) -> bool:
    """Generated by a machine, and not of a kind that is meant to be seen."""
    head = value[:HEAD]
    return (
        len(value) >= shortest
        and fits(r"[!-~]+", head)
        and looks_random(head)
        and not (fits(_PUBLIC, head) or is_technical(head) or is_stand_in(head))
    )


def is_password_like(value: bytes) -> bool:
    """Letters with digits or symbols, as in `hunter2`, or noise."""
    head = value[:HEAD]
    if len(value) < 5 or not holds(r"[A-Za-z]", head):
        return False
    if fits(_NOTATION, head):
        return False
    if fits(r"\[?[A-Za-z]+[!?\]]+", head) and is_ordinary_word(head):  # An exclamation, or GraphQL's type.
        return False
    mixed = holds(r"\d|[!@#$%^&*+?~]", head) or (len(value) >= 8 and _wordiness(head) < 0.45)
    return mixed and not (is_technical(head) or is_stand_in(head))


def is_strong_password(value: bytes) -> bool:
    """Unlike any host, user or branch name: it has a symbol, or both cases and a digit."""
    head = value[:HEAD]
    if len(value) < 7 or not is_password_like(value) or fits(_PUBLIC, head):
        return False
    both_cases = head not in (head.lower(), head.upper())
    return holds(r"\w[!@#$%^&*]", head) or (both_cases and (holds(r"\d", head) or len(value) >= 12))


def is_home_made(value: bytes) -> bool:
    """Words and then a number. Hosts and users are named so too, but with one digit or a leading zero."""
    return fits(r"[A-Za-z][A-Za-z_-]{3,}[1-9]\d+", value) and is_password_like(value)


def is_generated(value: bytes) -> bool:
    """Noise in both cases, which no digest is, and not an object's id such as `cus_...`."""
    head = value[:HEAD]
    if fits(_NOTATION, head):
        return False
    is_mixed = head not in (head.lower(), head.upper()) and (holds(r"\d", head) or len(value) >= 24)
    return (
        is_mixed and fits(r"[\w+/.~-]+=*", head) and is_key_like(value) and not fits(r"[a-z]{2,8}_\w+", head)
    )


def is_unmistakable(value: bytes) -> bool:
    """Unlike even a name in code, such as `Uint8Array`: it can be told from the words around it."""
    head = value[:HEAD]
    if len(value) < 8 or holds(r"""[\s"`]|://|[(\[{<].*[)\]}>]|%[0-9A-F]{2}""", head):
        return False
    has_symbol = holds(r"\w[!@#$%^&*]", head) and holds(r"\d|[a-z].*[A-Z].*[!@#$%^&*]\w", head)
    is_numbered = fits(r"(?:[A-Z][a-z]{2,}[-_]?)+(?:\d{3,}|(?:[a-z]+[-_])*\d{2,}[-_][A-Za-z_-]+)", head)
    is_noise = len(value) >= 12 and head.isalnum() and holds(r"\d[A-Za-z]", head) and _wordiness(head) < 0.4
    return ((has_symbol or is_numbered or is_noise) and is_strong_password(value)) or is_generated(value)
