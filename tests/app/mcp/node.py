"""The real `server-memory`, and the TypeScript SDK that comes with it. `.ci/run` installs them."""

import shutil
import sys
from pathlib import Path

import pytest

from bench.peer import PACKAGE, VERSION

FOLDER = Path(sys.prefix) / "peer"
SERVER = FOLDER / "node_modules" / PACKAGE / "dist/index.js"

needs_node = pytest.mark.skipif(
    not (shutil.which("node") and SERVER.is_file()),
    reason=f"needs Node.js and `npm install --prefix {FOLDER} {PACKAGE}@{VERSION}`",
)
