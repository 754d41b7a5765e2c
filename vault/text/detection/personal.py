"""Personal data: e-mail addresses, phone numbers, US social security numbers and payment cards.

Developers' notes are full of digits and of `user@host`, so a shape alone is never enough here.
"""

from collections.abc import Iterator

from vault.text.detection.rule import Rule, Span, before, compiled, fits, holds, words

_LETTER = r"\w\x{c0}-\x{24f}"
_EMAIL = rf"[{_LETTER}][{_LETTER}.%+'-]*@(?:[{_LETTER}-]+\.)+[A-Za-z]{{2,}}\b"
_MACHINE_USERS = words("git hg noreply no-reply donotreply do-not-reply user username you your name email")
_MACHINE_DOMAIN = (
    r"(?i)\.(?:png|jpe?g|gif|svg|webp|js|ts|json|ya?ml|txt|tgz|patch|service|socket|timer|local|localhost"
    r"|noreply\.github\.com"
    r"|localdomain|internal|lan|svc|gserviceaccount\.com)$|@(?:openssh\.com|libssh\.org|v?\d+\.)"
)
# RFC 2606 sets these aside, so nobody has an address there.
_RESERVED_DOMAIN = r"(?i)[@.]example\.(?:com|net|org)$|\.(?:example|invalid|test)$"
_LOGIN_BEFORE = (
    r"(?:://[^\s/]*(?::\S*)?|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: (?:-\S+|[\d~/.]\S*|to|as|into))* )$"
)

_SSN_WORD = r"(?i:ssn|social[ _-]?security|\bsocial(?: is|:))"
_SSN = rf"\b(\d{{3}}-\d\d-\d{{4}})\b|{_SSN_WORD}[^\d\n]{{1,20}}(\d{{3}} ?\d\d ?\d{{4}})\b"

_CARD = r"\b(?:\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{13,19})\b"
_CARD_ISSUERS = r"4\d{15}|(?:5[1-5]|2[2-7]|35|6[025])\d{14}|3[47]\d{13}|3[068]\d{12}"

_PHONE = r"(?:\+\d|\(\d|\b\d)[\d ().-]{5,22}\d"
_PHONE_WORD = r"(?i)(?:\b|_)(?:(?:tele)?phone|tel|mobile|cell|fax|whatsapp|hotline|call|ring|dial|text|reach)"
_NORTH_AMERICAN = r"(?:1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}"
_NOT_A_PHONE = r"\d{4}-\d\d-\d\d|^\d{1,3}(?:\.\d{1,3}){3}$|^\+?\d+\.\d+$|^1\d{9}$"
_COUNTED = r"(?i)(?:\b|_)(?:id|order|ticket|build|part|sku|invoice|serial|version|job|run|trace)\W{0,4}$"
_REGIONS = ("US", "GB", "DE", "FR", "IN", "AU")
# Validation is slow. A text with more candidates than this is a table of numbers, or is sensitive already.
_MAX_PHONE_CHECKS = 1000


def _stands_alone(data: bytes, start: int, end: int) -> bool:
    """False for digits that are part of a longer id, path or decimal."""
    joined_left = holds(r"(?:\w[-.]|[\w/#])$", before(data, start, 2))
    return not joined_left and not holds(r"^(?:[-./]\d|-?[A-Za-z_])", data[end : end + 2])


def _find_emails(data: bytes) -> Iterator[Span]:
    for match in compiled(_EMAIL).finditer(data):
        start, end = match.span()
        address = data[start:end]
        if not (
            address.partition(b"@")[0].lower() in _MACHINE_USERS
            or holds(f"{_MACHINE_DOMAIN}|{_RESERVED_DOMAIN}", address)
            or holds(r"^(?::[\w~/]|\()", data[end : end + 2])
            or holds(_LOGIN_BEFORE, before(data, start, 80))
        ):
            yield start, end


def _is_ssn(digits: bytes) -> bool:
    return len(digits) == 9 and not holds(r"^(?:000|666|\d{3}00)|0000$", digits)


def _digits(value: bytes) -> bytes:
    return value.translate(None, b" -")


def _find_ssns(data: bytes) -> Iterator[Span]:
    for match in compiled(_SSN).finditer(data):
        start, end = max(match.span(1), match.span(2))
        if _is_ssn(_digits(data[start:end])) and _stands_alone(data, start, end):
            yield start, end


def _is_card(digits: bytes) -> bool:
    if not fits(_CARD_ISSUERS, digits):
        return False
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits.decode())))
    return sum(sum(divmod(number, 10)) for number in doubled) % 10 == 0


def _find_cards(data: bytes) -> Iterator[Span]:
    for match in compiled(_CARD).finditer(data):
        start, end = match.span()
        if (
            _is_card(_digits(data[start:end]))
            and _stands_alone(data, start, end)
            and not holds(_COUNTED, before(data, start))
        ):
            yield start, end


def _is_phone(number: bytes, announced: bool) -> bool:
    """A number needs a country code, the North American layout, or a word such as "call" before it."""
    international = number.startswith(b"+")
    if holds(_NOT_A_PHONE, number) or not (international or announced or fits(_NORTH_AMERICAN, number)):
        return False
    import phonenumbers

    for region in _REGIONS if announced and not international else _REGIONS[:1]:
        try:
            parsed = phonenumbers.parse(number.decode(), region)
        except phonenumbers.NumberParseException:
            continue
        # A number laid out as a phone's counts even in a range that is not known to be assigned.
        plausible = not number[1:].isdigit() and (international or (announced and region == "US"))
        whole = (
            phonenumbers.is_possible_number_with_reason(parsed) == phonenumbers.ValidationResult.IS_POSSIBLE
        )
        if whole and (plausible or phonenumbers.is_valid_number(parsed)):
            return True
    return False


def _find_phones(data: bytes) -> Iterator[Span]:
    checks = 0
    for match in compiled(_PHONE).finditer(data):
        start, end = match.span()
        lead = before(data, start, 30)
        announced = holds(rf"{_PHONE_WORD}(?:\b|_)[^\d\n]*$", lead)
        if not (announced or holds(rf"^\+|{_NORTH_AMERICAN}", data[start:end])) or holds(_COUNTED, lead):
            continue
        # The digits may run on into something else: "+44 20 7946 0321 (24 hours)".
        while end - start >= 9 and checks < _MAX_PHONE_CHECKS:
            checks += 1
            number = data[start:end]
            if number.startswith(b"(") and b")" not in number:
                start += 1
            elif _stands_alone(data, start, end) and _is_phone(number, announced):
                yield start, end
                break
            else:
                end = start + len(number.rpartition(b" ")[0].rstrip(b" (.-"))


def rule_for_field(key: bytes, value: bytes) -> str | None:
    """The rule for bare digits that only their metadata key shows to be personal."""
    if not value[-1:].isdigit() or not fits(_PHONE, value):
        return None
    if holds(_SSN_WORD, key) and _digits(value).isdigit() and _is_ssn(_digits(value)):
        return "ssn"
    return "phone_number" if holds(_PHONE_WORD, key) and _is_phone(value, announced=True) else None


RULES = (
    Rule("ssn", _SSN, _find_ssns, "personal"),
    Rule("credit_card", _CARD, _find_cards, "personal"),
    Rule("email_address", r"\S@[^\s@]+\.[A-Za-z]{2}", _find_emails, "personal"),
    Rule("phone_number", r"\d(?:[ ().-]{0,2}\d){7}", _find_phones, "personal"),
)
