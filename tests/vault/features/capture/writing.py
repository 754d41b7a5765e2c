"""Small transcripts, as Claude Code writes them."""

import json
import os
from uuid import uuid4


def transcript(client_folder, session):
    return client_folder / "projects" / "-shop" / f"{session}.jsonl"


def say(client_folder, session, cwd, text, modified=None):
    """Appends one of the person's turns, and returns the file."""
    file = transcript(client_folder, session)
    file.parent.mkdir(parents=True, exist_ok=True)
    earlier = file.read_text().splitlines() if file.exists() else []
    line = {
        "type": "user",
        "uuid": str(uuid4()),
        "parentUuid": json.loads(earlier[-1])["uuid"] if earlier else None,
        "sessionId": session,
        "timestamp": f"2026-03-01T09:{len(earlier):02}:00.000Z",
        "cwd": str(cwd),
        "message": {"role": "user", "content": text},
    }
    with file.open("a") as stream:
        stream.write(json.dumps(line) + "\n")
    if modified:
        os.utime(file, (modified, modified))
    return file
