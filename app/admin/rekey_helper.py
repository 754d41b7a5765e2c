"""The process that copies a vault under new keys: it has the reviewer's keys, which a keeper never may.

It reads its order from stdin and answers on stdout. It adopts nothing, so it is harmless as an orphan.
"""

import json
import logging
import os
import sys

from app.admin.hardening import forbid_core_dumps, forbid_debuggers
from vault.background import describe_failure, log
from vault.clock import system_clock
from vault.errors import VaultError
from vault.home import Home
from vault.maintenance.rekey.copying import write_copy
from vault.maintenance.rekey.job import RekeyJob


def main() -> None:
    home = Home.from_environment()
    os.umask(0o077)
    log.addHandler(logging.FileHandler(home.keeper_log, delay=True))
    try:
        forbid_core_dumps()
        forbid_debuggers()
        order = RekeyJob.model_validate_json(sys.stdin.buffer.read())
        print(write_copy(home, order, system_clock()).model_dump_json())
    except Exception as error:
        code = error.code if isinstance(error, VaultError) else VaultError.code
        print(json.dumps({"error": {"code": code, "message": describe_failure(error)}}))
