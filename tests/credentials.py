"""Made-up credentials and personal data, new at every call, so that no key-shaped literal is committed.

Pass a `random.Random` to get the same values again.
"""

import base64
import json
import random
import string

ALNUM = string.ascii_letters + string.digits
BASE64 = ALNUM + "+/"
HEX = "0123456789abcdef"
_RANDOM = random.Random()


def chars(length: int, alphabet: str = ALNUM, rng: random.Random = _RANDOM) -> str:
    return "".join(rng.choices(alphabet, k=length))


def github_token(rng: random.Random = _RANDOM) -> str:
    return "ghp" + "_" + chars(36, rng=rng)


def aws_key(rng: random.Random = _RANDOM) -> str:
    return "AK" + "IA" + chars(16, string.ascii_uppercase + "234567", rng)


def anthropic_key(rng: random.Random = _RANDOM) -> str:
    return "sk-" + "ant-api03-" + chars(93, rng=rng) + "AA"


def api_key(rng: random.Random = _RANDOM) -> str:
    """A key of no known format: it is found only beside a word such as `api_key`."""
    return "Zq7" + chars(29, rng=rng)


def password(rng: random.Random = _RANDOM) -> str:
    """Found only where the text says that it is a password."""
    return f"Tulip-{chars(8, string.digits, rng)}-gate"


def jwt(rng: random.Random = _RANDOM) -> str:
    parts = [{"alg": "HS256", "typ": "JWT"}, {"sub": chars(8, rng=rng)}]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
    return ".".join([*encoded, chars(43, rng=rng)])


def private_key(label: str = "RSA PRIVATE KEY", rng: random.Random = _RANDOM) -> str:
    body = [chars(64, BASE64, rng) for _ in range(4)] + [chars(22, BASE64, rng) + "=="]
    return "\n".join([f"-----BEGIN {label}-----", *body, f"-----END {label}-----"])


def ssn(rng: random.Random = _RANDOM) -> str:
    return f"{rng.randint(100, 665)}-{rng.randint(10, 99)}-{rng.randint(1000, 9999)}"


def credit_card(rng: random.Random = _RANDOM) -> str:
    body = "4" + chars(14, string.digits, rng)
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(body))
    number = body + str(-total % 10)
    return " ".join(number[start : start + 4] for start in range(0, 16, 4))


def email_address(rng: random.Random = _RANDOM) -> str:
    return chars(10, string.ascii_lowercase, rng) + "@acmeshop.io"


def phone_number(rng: random.Random = _RANDOM) -> str:
    """From the London range that is set aside for fiction."""
    return "+44 20 7946 0" + chars(3, string.digits, rng)
