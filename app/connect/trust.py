"""What a person must trust before a client runs Lockleaf. That is theirs to grant, so this only reads."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from app.connect import places
from app.connect.hooks import ListedHooks
from app.connect.settings_file import SettingsFile

_CODEX_DEFAULT_SECONDS = 600


def lacking_in_codex(settings: SettingsFile, hooks: ListedHooks) -> str | None:
    untrusted = []
    for keys in hooks.places(hooks.file.values):
        _, event, group, _, place = keys
        name = re.sub(r"\B([A-Z])", r"_\1", str(event)).lower()
        digest = _codex_digest(name, hooks.file.get([*keys[:-2], "matcher"]), hooks.file.get(keys))
        spellings = (hooks.file.path, hooks.file.path.parent.resolve() / hooks.file.path.name)
        states = [["hooks", "state", f"{path}:{name}:{group}:{place}"] for path in spellings]
        if not any(
            settings.get([*state, "trusted_hash"]) == digest
            and settings.get([*state, "enabled"]) is not False
            for state in states
        ):
            untrusted.append(str(event))
    if not untrusted:
        return None
    return (
        f"Codex skips Lockleaf's hooks ({', '.join(untrusted)}) until you trust them: "
        "start `codex`, type /hooks, and trust and enable each."
    )


def _codex_digest(event: str, matcher: Any, entry: dict[str, Any]) -> str:
    """Codex trusts a hook by this, so a change to the hook voids the trust."""
    handler = {"async": False, "timeout": _CODEX_DEFAULT_SECONDS, **entry}
    identity = {"event_name": event, "hooks": [handler], **({"matcher": matcher} if matcher else {})}
    spelled = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(spelled.encode(errors='replace')).hexdigest()}"


def lacking_in_gemini(settings: SettingsFile) -> str | None:
    is_asking = settings.get(["security", "folderTrust", "enabled"]) is not False
    if not is_asking or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return None
    file = places.named("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or places.gemini() / "trustedFolders.json"
    rules, here = SettingsFile(file).values, Path.cwd()

    def covers(rule: str) -> bool:
        folder = Path(rule).parent if rules[rule] == "TRUST_PARENT" else rule
        return here.is_relative_to(os.path.realpath(folder))

    nearest = max(filter(covers, rules), key=len, default=None)
    if rules.get(nearest) in ("TRUST_FOLDER", "TRUST_PARENT"):
        return None
    return (
        f"Gemini CLI runs Lockleaf only in a folder that you trust, and {here} is not one: "
        "start `gemini` in each project and trust it when asked, or type /permissions there."
    )
