import base64
import html
import json
import os
import re
import shlex
import shutil
import subprocess
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.credentials import chars, private_key
from vault.text.masker import Masker

VALUE = chars(9) + '/"é +' + chars(9)


def masked(values, chunks):
    masker = Masker(values)
    return b"".join(map(masker.feed, [*filter(None, chunks), b""]))


@given(st.lists(st.sampled_from([b"abab", b"ab", b"ababc", b"a", b"\xff\0"])), st.integers(1, 7))
def test_where_the_reads_cut_the_stream_makes_no_difference(parts, size):
    values, data = {"A": "abab", "B": "ababc"}, b"".join(parts)
    expected = data.replace(b"ababc", b"[MASKED:B]").replace(b"abab", b"[MASKED:A]")
    whole = masked(values, [data])
    assert masked(values, [data[i : i + size] for i in range(0, len(data), size)]) == whole
    assert b"abab" not in whole
    assert whole == expected or b"ababab" in data


@pytest.mark.parametrize(
    "text",
    [quote(VALUE), json.dumps(VALUE)[1:-1], base64.b64encode(VALUE.encode()).decode()],
    ids=["url", "json", "base64"],
)
def test_escaped_forms_are_masked(text):
    assert masked({"K": VALUE}, [f"<{text}>".encode()]) == b"<[MASKED:K]>"


@pytest.mark.parametrize("user", ["me:", "you:", "them:"])
def test_a_basic_authorization_header_is_masked(user):
    shown = masked({"K": VALUE}, [base64.b64encode(f"{user}{VALUE}\n".encode())])
    assert len(shown.replace(b"[MASKED:K]", b"")) <= 12


def test_one_line_of_a_key_is_masked():
    key = private_key()
    assert masked({"K": key}, [f"> {key.splitlines()[1]}\r\n".encode()]) == b"> [MASKED:K]\r\n"


def test_only_what_could_start_a_secret_is_held_back():
    masker = Masker({"K": "zebra-crossing"})
    assert [masker.feed(data) for data in (b"Continue? ", b"a zeb", b"u.")] == [
        b"Continue? ",
        b"a ",
        b"zebu.",
    ]


AWKWARD = ["Wq3z$Jx8k", "Wq3z'Jx8k", "$$Wq3z\\'\"`Jx8k'", "'Wq3z !#&*(é😀)\t<Jx8k>\\", "Wq3z\nJx8k%{;}"]
PRINTERS = [
    ("bash", 'export -p; declare -p K; set | grep ^K=; printf \'%q\n\' "$K"; echo "${K@Q}"'),
    ("bash", 'set -x; : "$K" "key=$K"; : "${K@Q}"'),
    ("bash", "LC_ALL=C; printf '%q\n' \"$K\"; declare -p K"),
    ("dash", 'export -p; set; set -x; : "$K"'),
]


def assert_hidden(value, output):
    whole = masked({"K": value}, [output])
    assert b"[MASKED:K]" in whole
    assert b"Wq3z" not in whole
    assert b"Jx8k" not in whole
    assert masked({"K": value}, [bytes([byte]) for byte in output]) == whole


@pytest.mark.parametrize("value", AWKWARD)
@pytest.mark.parametrize(("shell", "line"), PRINTERS)
def test_what_a_shell_prints_of_it_is_masked(value, shell, line):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    environment = {"K": value, "PATH": os.defpath, "LANG": "C.UTF-8"}
    done = subprocess.run([shutil.which(shell), "-c", line], env=environment, capture_output=True)
    assert_hidden(value, done.stdout + done.stderr)


@pytest.mark.parametrize("value", AWKWARD)
@pytest.mark.parametrize(
    "spell",
    [
        repr,
        ascii,
        shlex.quote,
        html.escape,
        quote_plus,
        re.escape,
        lambda value: repr(value.encode()),
        lambda value: json.dumps(json.dumps({"key": value})),
        lambda value: json.dumps(shlex.quote(value)),
        lambda value: value.replace("'", "''").replace("$", "$$"),
        lambda value: value.replace("$", "`$").replace('"', '""'),
    ],
)
def test_what_a_language_prints_of_it_is_masked(value, spell):
    assert_hidden(value, f"got {spell(value)} here".encode())


def test_the_quotes_around_it_and_other_text_stay():
    text = b'K="Wq3z\\$Jx8k" L="Wq3z-Jx8k" ' + b"\\" * 500
    assert masked({"K": AWKWARD[0]}, [text]) == text.replace(b"Wq3z\\$Jx8k", b"[MASKED:K]")


def test_a_run_of_backslashes_does_not_send_the_search_backtracking():
    text = b"Wq3z" + b"\\" * 200 + b" " * 2000
    assert masked({"K": "Wq3z\\\\\\\\Jx8k"}, [text]) == text


def test_a_long_value_does_not_have_every_byte_of_other_text_matched():
    steps, text = [], chars(20_000).encode()
    masker = Masker({"K": chars(4000)}, lambda: steps.append(1))
    assert masker.feed(text) + masker.feed(b"") == text
    assert 0 < len(steps) < 300
