"""Turns a reply's bytes into text, since only text can be searched for the secret."""

import codecs
import re
import zlib

from vault import limits

TOO_LONG = f"it is longer than {limits.HTTP_REPLY_BODY_BYTES // 1024} KiB"
_MOST_CODINGS = 3
_ZSTD_WINDOW_BYTES = 8 * 1024 * 1024
"""The most that HTTP's `zstd` coding allows."""
_ZSTD_STEP_BYTES = 64
"""Four bytes can stand for a block of 128 KiB, so a step gives 2 MiB at most."""
_CHARSET = re.compile(r"""(?i);\s*charset\s*=\s*["']?([\w.:-]+)""")
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# Python has codecs, such as `punycode` and `zlib`, that are no charsets.
_CHARSETS = re.compile(r"utf-(8|16|32)(-[bl]e)?|(iso8859|cp|koi8|mac|euc|gb|big5|shift_jis|tis)[\w-]*")
_READ_AS = {"ascii": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


class Undecodable(Exception):
    """Its message says why, and quotes nothing of the reply."""


def decompress(data: bytes, content_encoding: str, most: int) -> tuple[bytes, bool]:
    """At most `most` bytes, and whether they are all."""
    codings = [name for name in re.findall(r"[^,\s]+", content_encoding.lower()) if name != "identity"]
    if len(codings) > _MOST_CODINGS or not set(codings) <= {"gzip", "x-gzip", "deflate", "zstd"}:
        raise Undecodable("its compression is not gzip, deflate or zstd")
    is_whole = True
    for coding in reversed(codings):
        plain, ended = b"", True
        # One stream may follow another.
        while data and ended and len(plain) <= most:
            room = most + 1 - len(plain)
            more, ended, data = _unzstd(data, room) if coding == "zstd" else _inflate(data, coding, room)
            plain += more
        data, is_whole = plain, is_whole and ended
    return data[:most], is_whole and len(data) <= most


def decode(data: bytes, content_type: str, is_whole: bool) -> tuple[str, str]:
    """The text and its charset."""
    declared = _CHARSET.search(content_type)
    charset = declared[1] if declared else "utf-8"
    if bom := next(filter(data.startswith, _BOMS), None):
        data, charset = data.removeprefix(bom), _BOMS[bom]
    try:
        charset = codecs.lookup(charset).name
    except LookupError:
        charset = ""
    charset = _READ_AS.get(charset, charset)
    if not _CHARSETS.fullmatch(charset):
        raise Undecodable("its charset is unknown")
    try:
        text = codecs.getincrementaldecoder(charset)().decode(data, final=is_whole)
    except UnicodeError:
        raise Undecodable("it is not text, or not in the charset that it declares") from None
    # UTF-16 that is not declared reads as UTF-8, with a NUL between the secret's letters.
    if "\0" in text:
        raise Undecodable("it is not text, or not in the charset that it declares")
    return text, charset


def _inflate(data: bytes, coding: str, room: int) -> tuple[bytes, bool, bytes]:
    """The output, whether the stream ended, and what follows it."""
    # Servers send `deflate` both with and without zlib's header.
    for bits in (zlib.MAX_WBITS, -zlib.MAX_WBITS) if coding == "deflate" else (zlib.MAX_WBITS + 16,):
        stream = zlib.decompressobj(bits)
        try:
            return stream.decompress(data, room), stream.eof, stream.unused_data
        except zlib.error:
            continue
    raise Undecodable("its compression is damaged")


def _unzstd(data: bytes, room: int) -> tuple[bytes, bool, bytes]:
    import zstandard

    stream = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW_BYTES).decompressobj()
    plain, place = b"", 0
    try:
        while place < len(data) and len(plain) < room and not stream.eof:
            plain += stream.decompress(data[place : place + _ZSTD_STEP_BYTES])
            place += _ZSTD_STEP_BYTES
    except zstandard.ZstdError:
        raise Undecodable("its compression is damaged") from None
    return plain[:room], stream.eof, stream.unused_data + data[place:]
