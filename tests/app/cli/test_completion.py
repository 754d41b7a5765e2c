import os
import subprocess
from pathlib import Path

import pytest

from tests.support import LOCKLEAF


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_each_shell_gets_its_own_script(cli, shell):
    assert f"_LOCKLEAF_COMPLETE={shell}_complete" in cli("completion", shell.upper()).out


def test_bash_completes_commands_and_flags():
    script = """
        eval "$(lockleaf completion bash)"
        COMP_WORDS=(lockleaf doc) COMP_CWORD=1; _lockleaf_completion lockleaf
        COMP_WORDS=(lockleaf unlock --rem) COMP_CWORD=2; _lockleaf_completion lockleaf
        echo "${COMPREPLY[@]}"
    """
    path = f"{Path(LOCKLEAF).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.stdout.split() == ["doctor", "--remember"]
