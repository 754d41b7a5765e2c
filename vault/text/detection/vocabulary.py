"""The English that tells "the password is swordfish" from "the password is wrong"."""

from vault.text.detection import languages
from vault.text.detection.rule import fits, holds, words

FUNCTION_WORDS = words(
    "a an the this that these those it its it's they them their we us our you your i me my he she his her "
    "and or but nor so if then than when whenever while because since unless until as at by for from in "
    "into of off on onto out over per to under up via with within without is are was were be been being has "
    "have had do does did can cannot could may might must shall should will would not no never always also "
    "only still just now too very all any both each either every neither some such what whatever which who "
    "where how why there here same other another again already about after before between inside like see "
    "ask use more less most"
)

# What is said of a credential, and what a schema or a form puts in its place.
_SAID_OF_IT = words(
    "wrong right correct incorrect valid invalid blank empty null none nil undefined unknown true false yes "
    "ok okay fine good bad weak strong long short old new stale safe unsafe secure insecure public private "
    "secret set unset reset sent kept held read hidden shown known given taken written stolen forgotten "
    "lost gone left built made put found chosen broken done due dead live ready random unique default plain "
    "plaintext cleartext clear text raw hash bcrypt scrypt argon str string strings"
    " bytes int integer number bool "
    "boolean char varchar object dict list float secretstr secretbytes type field value input prompt stdin "
    "env file path auto manual todo tbd fixme n/a na below above elsewhere somewhere everywhere nowhere "
    "simple complex easy hard enough separate similar common temporary mandatory necessary unnecessary "
    "optional identical present absent different sufficient ascii unicode lowercase uppercase alphanumeric "
    "numeric case-sensitive case-insensitive sensitive insensitive write-only read-only one-time single-use "
    "ephemeral critical vault keychain keyring bitwarden lastpass keepass today tomorrow yesterday daily "
    "weekly monthly quarterly yearly first last next best better worse slow fast password passwd pass pwd "
    "pw passphrase token key apikey credentials example sample foo bar baz xyz something anything nothing "
    "minimum maximum min max least length fail fails works expires include omit same-origin inherit write "
    "await lambda function self user username name email bearer basic digest"
)
_PREDICATE = (
    r"(?:[a-z]{2}ed|[a-z]{3}ing|[a-z]{3}ly|[ai]ble"
    r"|less|ous|ful|[st]ive|tion|ment|-(?:only|free|safe|specific))$"
)


def is_ordinary_word(word: bytes) -> bool:
    """True for a word that describes a credential, where any other word would be the credential."""
    word = word.lower().strip(b"[]!?")
    if word in FUNCTION_WORDS or word in _SAID_OF_IT or fits(languages.ANY, word):
        return True
    parts = word.split(b"-")
    return (len(parts) < 3 and holds(_PREDICATE, word)) or not FUNCTION_WORDS.isdisjoint(parts)


def is_phrase_word(word: bytes) -> bool:
    return word.isalpha() and word.lower() not in FUNCTION_WORDS
