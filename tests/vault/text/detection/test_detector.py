import random
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import credentials as made
from tests.vault.text.detection.cases import load
from vault.text.detection import CustomRule, Detector, Hit, mask

DETECTOR = Detector()


def found(text, detector=DETECTOR):
    return [(hit.rule, text[hit.start : hit.end]) for hit in detector.scan(text)]


@pytest.mark.parametrize(
    ("make", "rule", "kind"),
    [
        (made.github_token, "github_token", "credential"),
        (made.aws_key, "aws_access_key", "credential"),
        (made.anthropic_key, "anthropic_key", "credential"),
        (made.jwt, "jwt_token", "credential"),
        (made.private_key, "private_key_pem", "credential"),
        (made.email_address, "email_address", "personal"),
        (made.phone_number, "phone_number", "personal"),
        (made.ssn, "ssn", "personal"),
        (made.credit_card, "credit_card", "personal"),
    ],
)
@pytest.mark.parametrize(
    ("lead", "tail"),
    [
        ("", ""),
        ("It is ", "."),
        ("First ", ", then"),
        ("(", "), then"),
        ("`", "`"),
        ("naïve 🔑 “", "” 終"),
        ("\ufeff\ud800 ", "\r\n"),
    ],
)
def test_the_span_is_the_value_alone(make, rule, kind, lead, tail):
    value = make(rng=random.Random(1))
    assert DETECTOR.scan(lead + value + tail) == [Hit(len(lead), len(lead + value), rule, kind)]


def test_a_token_that_outgrew_its_format_is_covered_to_its_end():
    token = "ghs" + "_" + ".".join(made.chars(165) for _ in range(3))
    assert found(f"Use {token}.") == [("github_token", token)]


def test_an_aws_secret_is_known_by_the_id_beside_it():
    rng = random.Random(1)
    key, secret, commit = made.aws_key(rng=rng), made.chars(40, rng=rng), made.chars(40, made.HEX, rng)
    assert [value for _, value in found(f"Backups: {key}, {secret} (since {commit})")] == [key, secret]


@pytest.mark.parametrize("opening", ["New value:", "It's now", "The new one is", "Its value is"])
def test_a_sentence_that_refers_back_keeps_the_subject(opening):
    value = made.chars(40, made.HEX, random.Random(1))
    assert found(f"Rotated the signing secret. {opening} {value}") == [("api_key_generic", value)]
    assert found(f"Rotated the signing secret. HEAD is {value}") == []
    assert found(f"Rebased the branch. {opening} {value}") == []


@pytest.mark.parametrize("scheme", ["Bearer", "Token", "Basic", "Brand-New"])
def test_every_authorization_scheme_is_covered(scheme):
    key = made.api_key()
    assert found(f"Authorization: {scheme} {key}") == [("authorization_header", key)]


@pytest.mark.parametrize("password", ["p@ss:w0rd", "a/b#c9", "it's-4-me", "swordfish"])
def test_a_password_in_a_url_is_covered_and_is_no_email_address(password):
    assert found(f"postgres://app:{password}@db.example.com/shop") == [("url_password", password)]


@pytest.mark.parametrize("label", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\n    ", " "])
@pytest.mark.parametrize("cut_short", [False, True])
def test_a_private_key_is_covered_whole(label, line_break, cut_short):
    lines = made.private_key(label).split("\n")
    key = line_break.join(lines[:-1] if cut_short else lines)
    assert found(f"Deploy with {key}\nand then restart") == [("private_key_pem", key)]


def test_a_public_key_and_a_certificate_are_not_credentials():
    rng = random.Random(1)
    assert found(made.private_key("PUBLIC KEY", rng) + made.private_key("CERTIFICATE", rng)) == []


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Desk: (415) 555-2671, mornings", "(415) 555-2671"),
        ("Dana, 415-555-2671.", "415-555-2671"),
        ("+14155552671", "+14155552671"),
        ("call 020 7946 0321 first", "020 7946 0321"),
        ("+44 20 7946 0321 (24 hours)", "+44 20 7946 0321"),
        ("Dana (415-555-2671)", "415-555-2671"),
    ],
)
def test_phone_numbers(text, number):
    assert found(text) == [("phone_number", number)]


@pytest.mark.parametrize(
    "text",
    ["4155552671 rows", "4111 1111 1111 1112", "000-12-3456", "build-123-45-6789", "call at 2025-06-10 16"],
)
def test_other_digits_are_not_personal(text):
    assert found(text) == []


def test_phonenumbers_is_not_loaded_for_ordinary_text():
    program = (
        "import sys; from vault.text.detection import Detector;"
        "Detector().scan('build 20260314153000'); sys.exit('phonenumbers' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[4]).returncode == 0


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("password", "hunter2", [Hit(0, 7, "password", "credential")]),
        ("dbPassword", " swordfish ", [Hit(1, 10, "password", "credential")]),
        ("API Key", made.api_key(), [Hit(0, 32, "api_key_generic", "credential")]),
        ("token", made.github_token(), [Hit(0, 40, "github_token", "credential")]),
        ("note", f"é {made.aws_key()}", [Hit(2, 22, "aws_access_key", "credential")]),
        ("ssn", made.ssn().replace("-", ""), [Hit(0, 9, "ssn", "personal")]),
        ("phone", "4155552671", [Hit(0, 10, "phone_number", "personal")]),
        ("password", "$DB_PASSWORD", []),
        ("password", "[SEALED:password]", []),
        ("password", "", []),
        ("", "hunter2", []),
        ("token_count", "123456789", []),
        ("public_key", made.api_key(), []),
        ("commit", made.chars(40, made.HEX), []),
    ],
    ids=range(14),
)
def test_a_metadata_value_is_read_under_its_key(key, value, expected):
    assert DETECTOR.scan_value(key, value) == expected


def test_a_custom_rule_adds_to_the_built_in_ones_and_runs_to_the_end_of_the_token():
    detector = Detector([CustomRule("badge", r"É-\d{3}", "personal")])
    key = made.aws_key()
    assert found(f"ü É-12345x. {key}", detector) == [("badge", "É-12345x"), ("aws_access_key", key)]


def test_a_custom_rule_names_an_overlap_and_the_spans_are_united():
    token = made.github_token()
    detector = Detector([CustomRule("ours", r"bot: gh", "credential")])
    assert found(f"the bot: {token}", detector) == [("ours", f"bot: {token}")]


def test_a_personal_rule_never_weakens_a_credential():
    detector = Detector([CustomRule("staff", r"gh\w+", "personal")])
    assert [hit.kind for hit in detector.scan(made.github_token())] == ["credential"]


@pytest.mark.parametrize(("make", "rule"), [(made.private_key, "private_key_pem"), (made.ssn, "ssn")])
def test_what_the_vault_refuses_keeps_its_name(make, rule):
    detector = Detector([CustomRule("mine", r"BEGIN|\d{3}-", "credential")])
    assert [hit.rule for hit in detector.scan(make())] == [rule]


def test_a_custom_pattern_that_can_match_nothing_reports_only_real_matches():
    assert found("é zz é", Detector([CustomRule("z", "z*", "personal")])) == [("z", "zz")]


def test_an_invalid_custom_pattern_is_named_and_nothing_is_logged(capfd):
    with pytest.raises(ValueError, match="'ahead' is not valid RE2"):
        Detector([CustomRule("ahead", "(?=x)", "credential")])
    assert capfd.readouterr().err == ""


def test_the_fingerprint_follows_the_rules():
    variants = [[], [CustomRule("a", "x", "personal")], [CustomRule("a", "y", "personal")]]
    assert len({Detector(custom).fingerprint for custom in variants}) == 3
    assert Detector().fingerprint == DETECTOR.fingerprint


def test_mask_replaces_each_value():
    text = f"{made.aws_key()} and {made.ssn()}."
    hits = DETECTOR.scan(text)
    assert mask(text, hits) == "[SEALED:aws_access_key] and [SEALED:ssn]."
    assert mask(text, hits, lambda hit, value: str(len(value))) == "20 and 11."


def test_custom_rules_do_not_match_masks():
    detector = Detector([CustomRule("my rule", r"[0-9a-f]{12}|SEALED|pin=\S+", "credential")])
    assert detector.scan("[HASHED:my rule:3fa9c2d1e0b7] pin=[SEALED:x].") == []


def test_a_credential_dressed_as_a_mask_is_found():
    key = made.aws_key()
    assert found(f"[REDACTED:{key}]") == [("aws_access_key", key)]


FRAGMENTS = [note.text for note in load("credentials")] + list("\n\"'=:. é密\x00\ud800") + ["password"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=6).map("".join))
def test_hits_are_in_order_apart_and_inside_any_text(text):
    hits = DETECTOR.scan(text)
    assert all(0 <= hit.start < hit.end <= len(text) for hit in hits)
    assert all(left.end <= right.start for left, right in pairwise(hits))


@pytest.mark.parametrize(
    "sentence",
    [
        "The password, which we chose in a hurry, is {}",
        "The password for the build box, where the nightly jobs and all of the release scripts run, is {}.",
        "The password of the auditor, who joined in May, left in June and may come back, is now {}",
    ],
)
@pytest.mark.parametrize("value", ["otter" + "417", "Walnut_" + "harbor12"])
def test_a_relative_clause_does_not_part_a_value_from_its_cue(sentence, value):
    assert found(sentence.format(value)) == [("password", value)]
    assert found(sentence.format("wrong")) == []


@pytest.mark.parametrize("sentence", ["Encrypted with passphrase {}", "Use password {}, then press enter."])
def test_joined_words_straight_after_their_cue_are_a_passphrase(sentence):
    value = "-".join(["tulip", "marble", "zebra", "anchor"])
    assert found(sentence.format(value)) == [("password", value)]
    assert found(sentence.format("out-of-band-reset")) == []
    assert found(sentence.format("brute-force-lockout")) == []
