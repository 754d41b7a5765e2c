import errno
import socket

import pytest

from app.client.channel import connect
from vault.errors import Unavailable
from vault.home import Home


@pytest.mark.parametrize(
    ("number", "mark", "remedy"),
    [
        (errno.EPERM, "CLAUDECODE", "Claude Code's sandbox .* MCP tools"),
        (errno.EPERM, "UNKNOWN", "a sandbox"),
        (errno.EACCES, "CLAUDECODE", "check LOCKLEAF_HOME"),
    ],
)
def test_a_sandbox_that_allows_no_socket_is_named(tmp_path, monkeypatch, number, mark, remedy):
    def refuse(*_):
        raise OSError(number, "refused")

    monkeypatch.setattr("os.environ", {mark: "1"})
    monkeypatch.setattr(socket, "socket", refuse)
    with pytest.raises(Unavailable, match=remedy):
        connect(Home(tmp_path))
