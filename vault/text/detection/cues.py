"""The words with which a sentence announces a credential, and those with which it points elsewhere."""

from enum import IntEnum, auto

from vault.text.detection.names import Holds, classify
from vault.text.detection.rule import fits, words


class Cue(IntEnum):
    PASSWORD = auto()
    PIN = auto()
    LOGIN = auto()
    TOKEN = auto()
    KEY = auto()


PASSWORD_TRIGGER = (
    r"(?i)pass(?:w|phrase|code|\b)|(?:\b|_)(?:pwd?|psk|pin|cred(?:s|entials?)|mnemonic)\b"
    r"|\b(?:log(?:s|ged)?|sign(?:s|ed)?)[ -]?(?:in|on)|basic auth"
    r"|\bunlock|wi-?fi|pre-?shared|\bwpa|(?:admin|root|@\S+) / "
    r"|(?:seed|recovery|secret|backup) (?:phrase|words)|(?:door|access|recovery|backup|alarm|gate) codes?"
)
# A sentence about tokens is split into words only if something in it could be one.
_TOKEN_WORDS = r"(?i:token|secret|key|cred|auth|bearer|\bpat\b|pepper|cookie|licen[sc]e|seed|signs)"
_NOISE = r"[a-zA-Z][\d!@#$%^&*]|\d[a-zA-Z]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z]|[a-zA-Z]{16}|\d-[A-Z]"
TOKEN_TRIGGER = rf"(?s){_TOKEN_WORDS}.*(?:{_NOISE})|(?:{_NOISE}).*{_TOKEN_WORDS}"

FOREIGN_COPULAS = words("ist lautet es est é è")
COPULAS = FOREIGN_COPULAS | words(
    "is was are were be = == => -> - -- | it's remains stays becomes became reads equals now"
)
FILLERS = words("now still just simply currently actually literally always apparently really also probably")
LEADS = words("use using try with enter type paste to / here one")
CHANGES = words(
    "set sets change changed reset rotate rotated update updated switched defaults default regenerated"
)
# Just before a value, these say that it is something else.
LABELS = words(
    "id ids uuid name named called commit commits sha hash digest checksum fingerprint thumbprint revision "
    "rev version build release tag branch pr ticket issue username request trace run pod server-id image "
    "kid arn port file path in at see from under class function method fix fixed"
)

_CUES = {
    word: cue
    for cue, listed in {
        Cue.PASSWORD: "password passwords passphrase passwd pwd pw passcode psk mnemonic password's",
        Cue.PIN: "pin",
        Cue.LOGIN: "login logins logon signin sign-in log-in creds credentials credential "
        "unlock unlocks wifi wi-fi",
        Cue.TOKEN: "token tokens secret secrets apikey pat bearer pepper cookie",
        Cue.KEY: "key keys auth authenticate authenticates authenticated license licence seed signs",
    }.items()
    for word in words(listed)
}
_NAMED = {Holds.PASSWORD: Cue.PASSWORD, Holds.SECRET: Cue.TOKEN, Holds.TOKEN: Cue.TOKEN, Holds.KEY: Cue.KEY}
_SECRET_KEYS = words(
    "api access secret private signing encryption master license licence admin auth recovery unseal"
)
_PUBLIC_KEYS = words(
    "public publishable cache redis map dict primary foreign sort partition idempotency object s3 host gpg "
    "pgp kms site lock dedup lookup row page pagination continuation cursor design random"
)
_VERBS_OF_PASS = words(
    "to will should must can tests test checks builds suites all they we you not first second one single "
    "and then"
)
_MAY_BE_A_CUE = words("pass in into on phrase words code codes").union(_CUES)


def cue_of(word: bytes, previous: bytes, following: bytes) -> Cue | None:
    lower = word.lower()
    if lower not in _MAY_BE_A_CUE and word.isalpha() and word[1:] == lower[1:] and following != b"/":
        return None
    if previous in _PUBLIC_KEYS and lower in (b"key", b"keys", b"token", b"seed"):
        return None
    if lower == b"key" and previous in (b"pre-shared", b"preshared", b"wifi", b"wi-fi", b"wpa", b"wpa2"):
        return Cue.PASSWORD
    if lower == b"key" and previous in _SECRET_KEYS:
        return Cue.TOKEN
    if following == b"/" and (lower in (b"admin", b"root") or b"@" in word):
        return Cue.LOGIN
    if lower == b"auth" and previous == b"basic":
        return Cue.LOGIN
    if cue := _CUES.get(lower):
        return cue
    if lower == b"pass":
        is_verb = previous in _VERBS_OF_PASS or (word == b"Pass" and following not in (b"", b"is", b"for"))
        return None if is_verb or following.startswith(b"-") else Cue.PASSWORD
    if lower in (b"in", b"into", b"on"):
        return Cue.LOGIN if fits("log(?:s|ged)?|sign(?:s|ed)?", previous) else None
    if lower in (b"phrase", b"words"):
        return Cue.PASSWORD if previous in (b"seed", b"recovery", b"secret", b"backup", b"pass") else None
    if lower in (b"code", b"codes"):
        return Cue.PIN if fits("door|access|recovery|backup|alarm|gate", previous) else None
    if not fits(r"[\w/-]{5,60}", word):
        return None
    promise = classify(word)
    return _NAMED.get(promise) if promise else None
