"""A person's machine with the four real clients: a throw-away HOME, a clean environment and no network."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.clients.model import ADDRESS, offered
from tests.support import Machine

PROGRAMS = Path(__file__).parents[2] / ".venv/clients/node_modules/.bin"
# Each takes the prompt last.
COMMANDS = {
    "claude-code": ["claude", "--allowedTools", "mcp__lockleaf", "-p"],
    "codex": ["codex", "exec"],
    "gemini-cli": ["gemini", "--model", "gemini-2.5-flash", "--approval-mode", "yolo", "-p"],
    "opencode": ["opencode", "run"],
}
_UNSHARE = ["unshare", "--map-root-user", "--net"]
_PATIENCE_SECONDS = 200

_VARIABLES = {
    "ANTHROPIC_BASE_URL": ADDRESS,
    "ANTHROPIC_API_KEY": "none",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    # As with Anthropic's own address, where a server's tools are hidden behind a search.
    "ENABLE_TOOL_SEARCH": "true",
    "GOOGLE_GEMINI_BASE_URL": ADDRESS,
    "GEMINI_API_KEY": "none",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "npm_config_fetch_retries": "0",
}
_PLUGIN_LIBRARY = {"dependencies": {"@opencode-ai/plugin": "*"}}
_SETTINGS = {
    # OpenCode waits to install this library unless these say that it has. Lockleaf's plugin doesn't use it.
    ".config/opencode/package.json": json.dumps(_PLUGIN_LIBRARY),
    ".config/opencode/package-lock.json": json.dumps({"packages": {"": _PLUGIN_LIBRARY}}),
    ".config/opencode/node_modules/.keep": "",
    ".codex/config.toml": f"""\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{ADDRESS}/v1"
wire_api = "responses"
""",
    ".gemini/settings.json": json.dumps(
        {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
    ),
    ".config/opencode/opencode.json": json.dumps(
        {
            "model": "scripted/scripted",
            "provider": {
                "scripted": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": f"{ADDRESS}/v1"},
                    "models": {"scripted": {}},
                }
            },
        }
    ),
}


def why_absent():
    if missing := [program for program, *_ in COMMANDS.values() if not (PROGRAMS / program).exists()]:
        return f"{', '.join(missing)} not in .venv/clients; `make clients` installs them"
    if not shutil.which("node"):
        return "the clients need Node"
    if not shutil.which("unshare") or subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode:
        return f"the clients run only in a network namespace, and `{' '.join(_UNSHARE)}` fails here"
    return None


class Exchange:
    """What a client sent to the model in one session, and what it printed."""

    def __init__(self, requests, output):
        self.everything = json.dumps(requests, ensure_ascii=False)
        self.turns = [request for request in requests if request.get("tools")]
        self.output = output

    def sent(self, turn):
        return json.dumps(self.turns[turn], ensure_ascii=False)

    @property
    def tools(self):
        """Those of the first turn."""
        return ["__".join(filter(None, tool[::-1])) for tool in offered(self.turns[0]["tools"])]

    @property
    def results(self):
        """What each of the script's calls gave, as JSON."""
        return [json.dumps(result, ensure_ascii=False) for result in _results(self.turns[-1])]


def _results(value):
    if isinstance(value, list):
        for inner in value:
            yield from _results(inner)
    elif isinstance(value, dict):
        is_result = (
            value.get("type") in ("tool_result", "function_call_output") or value.get("role") == "tool"
        )
        yield from [value] if is_result or "functionResponse" in value else _results([*value.values()])


class Desk(Machine):
    """Lockleaf's commands, and so its keeper, get the same HOME as the clients."""

    def __init__(self, folder, model):
        super().__init__(folder)
        self.user = folder / "user"
        programs = [Path(sys.executable).parent, PROGRAMS, Path(shutil.which("node")).parent, os.defpath]
        self.env = {
            "HOME": str(self.user),
            "PATH": os.pathsep.join(map(str, programs)),
            "LANG": "C.UTF-8",
            "TMPDIR": str(self.temp),
            "LOCKLEAF_HOME": str(self.home.root),
            "LOCKLEAF_MODEL_DIR": str(model),
            "LOCKLEAF_NOTIFY": "off",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        for name, text in _SETTINGS.items():
            (self.user / name).parent.mkdir(parents=True, exist_ok=True)
            (self.user / name).write_text(text)
        subprocess.run(["git", "init", "--quiet"], cwd=self.project, env=self.env, check=True)

    def talk(self, client, prompt, *script, options=(), around=()):
        """One session, in which the model takes the script's steps. `around` starts the client."""
        *words, last = COMMANDS[client]
        command = [*words, *options, last] if last == "-p" else [*words, last, *options]
        with self._offline([*around, *command, prompt], script, stdin=subprocess.DEVNULL) as process:
            output = process.communicate(timeout=_PATIENCE_SECONDS)[0]
        assert process.returncode == 0, output
        return Exchange(json.loads((self.folder / "requests.json").read_text()), output)

    def trust(self, client):
        """Does what the person does when `connect` tells them to."""
        if client == "gemini-cli":
            trusted = {str(self.project): "TRUST_FOLDER"}
            (self.user / ".gemini/trustedFolders.json").write_text(json.dumps(trusted))
        elif client == "codex":
            self._trust_hooks_in_codex()

    def _trust_hooks_in_codex(self):
        """Through the calls behind its /hooks screen, so that the hashes are Codex's own."""
        with self._offline(["codex", "app-server"], [], stdin=subprocess.PIPE) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin)
                server.stdin.flush()
                replies = (json.loads(line) for line in server.stdout if line.startswith("{"))
                return next(reply for reply in replies if reply.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "tests", "version": "1"})
            (listed,) = ask("hooks/list", cwds=[str(self.project)])["data"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
            edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
            ask("config/batchWrite", edits=[edit])

    @contextmanager
    def _offline(self, command, script, stdin):
        inside = [sys.executable, Path(__file__).with_name("offline.py")]
        with subprocess.Popen(
            [*_UNSHARE, *inside, json.dumps(script), self.folder / "requests.json", *command],
            cwd=self.project,
            env=self.env | _VARIABLES,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
