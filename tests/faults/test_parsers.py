"""Good files, edited at random. Frames, MCP lines, patterns, segments and notes are tested elsewhere."""

import json
import socket
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from app.client import wire
from tests.support import _keys
from vault.crypto.header_file import read_header, write_header
from vault.errors import VaultError
from vault.formats.archive_file import ArchiveFile, write_archive
from vault.formats.pipeline_file import Pipeline
from vault.formats.sarif import SarifReport
from vault.home import Home
from vault.maintenance.sync.key_files import KeyFile

PIECES = [
    b"null",
    b"[]",
    b"{}",
    b"-1",
    b"1e999",
    b"NaN",
    b"9" * 5000,
    b"[" * 600,
    b"\\ud800",
    b"\n",
    b"&a *a",
]
edits = st.tuples(st.integers(0, 10**5), st.integers(0, 12), st.binary(max_size=3) | st.sampled_from(PIECES))
values = st.recursive(
    st.sampled_from([None, True, 0, -1, 10**30, 0.5, "", " ", "\n", "a", "\0", "\ud800", "{0}", "file://["]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "text"]), inner),
    max_leaves=3,
)
many = settings(max_examples=150)

SARIF = {
    "version": "2.1.0",
    "runs": [
        {
            "tool": {"driver": {"name": "lint", "rules": [{"id": "R1", "properties": {"tags": ["cwe-1"]}}]}},
            "artifacts": [{"location": {"uri": "a.py"}}],
            "results": [
                {
                    "ruleIndex": 0,
                    "level": "error",
                    "message": {"text": "Bad {0}", "arguments": ["name"]},
                    "properties": {"security-severity": "7.5"},
                    "locations": [
                        {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 3}}}
                    ],
                }
            ],
        }
    ],
}
PIPELINE = {
    "name": "review",
    "nodes": [
        {"id": "scan", "type": "Scanner"},
        {
            "id": "keep",
            "type": "KnowledgeCurator",
            "depends_on": ["scan"],
            "config": {"graph_id": "review"},
        },
    ],
}


def edited(data, edit):
    place, removed, added = edit
    place %= len(data)
    return data[:place] + added + data[place + removed :]


def with_one_value_changed(document, data):
    document = json.loads(json.dumps(document))

    def places(part):
        for key in range(len(part)) if isinstance(part, list) else part if isinstance(part, dict) else ():
            yield part, key
            yield from places(part[key])

    part, key = data.draw(st.sampled_from(list(places(document))))
    part[key] = data.draw(values)
    return json.dumps(document).encode()


def variant_of(document, data):
    if data.draw(st.booleans()):
        return with_one_value_changed(document, data)
    return edited(json.dumps(document).encode(), data.draw(edits))


@given(st.binary(max_size=12) | st.binary(max_size=12).map(wire.frame))
def test_a_stream_is_a_whole_frame_or_a_refusal(stream):
    near, far = socket.socketpair()
    with near, far, suppress(VaultError, ConnectionError):
        near.sendall(stream)
        near.shutdown(socket.SHUT_WR)
        assert stream.startswith(wire.frame(wire.receive(far, 2**20)))


def test_a_header_reads_as_it_was_written_or_not_at_all(tmp_path):
    home, header = Home(tmp_path), _keys()[1]
    write_header(home, header)
    home.spare_header.unlink()
    fields = json.loads(home.header.read_bytes())

    @many
    @given(st.data())
    def check(data):
        home.header.write_bytes(variant_of(fields, data))
        with suppress(VaultError):
            assert read_header(home) == header

    check()


@many
@given(st.data())
def test_a_key_file_is_read_or_refused(data):
    fields = KeyFile(format=1, header=_keys()[1], id_key=b"key").model_dump(mode="json")
    with suppress(VaultError):
        assert isinstance(KeyFile.parse(variant_of(fields, data)), KeyFile | None)


def test_no_edit_of_an_archive_opens(tmp_path):
    file, (keyring, header) = tmp_path / "old.archive", _keys()
    write_archive(file, header, keyring, [])
    whole = file.read_bytes()

    @many
    @given(edits)
    def check(edit):
        file.write_bytes(edited(whole, edit))
        with suppress(VaultError):
            ArchiveFile(file).open(keyring)
            assert file.read_bytes() == whole

    check()


def test_a_sarif_report_is_read_or_refused(tmp_path):
    def entries(content):
        (tmp_path / "a.sarif").write_bytes(content)
        return list(SarifReport(tmp_path / "a.sarif", str, str.splitlines).entries())

    @settings(max_examples=300)
    @given(st.data())
    def check(data):
        with suppress(VaultError):
            assert all(entry.line >= 1 for entry in entries(variant_of(SARIF, data)))

    assert entries(json.dumps(SARIF).encode())[0].finding.label == "R1: Bad name"
    check()


def test_a_pipeline_is_read_or_refused():
    @given(st.data())
    def check(data):
        with suppress(VaultError):
            assert Pipeline(variant_of(PIPELINE, data).decode(errors="replace"), "a.yaml").steps

    assert Pipeline(json.dumps(PIPELINE), "a.yaml").steps
    check()
