import base64
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.cli.masking import Masker
from tests.credentials import chars, private_key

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
