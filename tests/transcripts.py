"""Made-up sessions, written as each client writes them. Every step is on disk at once.

session = WRITERS["codex"](home, folder).person("Why is it slow?").shell("make", "ok").agent("The index.")
"""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path


class Writer:
    """`at` is the time of the last step. A subagent has the `parent` that started it."""

    shell_tool, read_tool, edit_tool, web_tool, path_argument, mcp_tool = [""] * 6

    def __init__(self, home, folder="/home/dev/shop", *, id=None, at=None, branch="main", parent=None):
        self.home, self.folder, self.branch, self.parent = Path(home), str(folder), branch, parent
        self.id = id or str(uuid.uuid4())
        self.at = at or datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
        self.file = self.place()
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.begin()

    def begin(self):
        pass

    def tick(self):
        self.at += timedelta(seconds=1)
        return self.at.isoformat().replace("+00:00", "Z")

    def write(self, line):
        with self.file.open("a") as stream:
            stream.write(json.dumps(line) + "\n")
        return self

    def shell(self, command, output="", exit_code=0):
        return self.tool(self.shell_tool, {"command": command}, output, exit_code)

    def read(self, path, content=""):
        return self.tool(self.read_tool, {self.path_argument: path}, content)

    def edit(self, path):
        return self.tool(self.edit_tool, {self.path_argument: path}, "done")

    def web(self, output):
        return self.tool(self.web_tool, {"url": "https://example.com"}, output)

    def mcp(self, tool, arguments, reply, server="lockleaf"):
        output = reply if isinstance(reply, str) else json.dumps(reply)
        return self.tool(self.mcp_tool.format(server, tool), arguments, output)

    def subagent(self):
        return type(self)(self.home, self.folder, at=self.at, parent=self)


class ClaudeCode(Writer):
    shell_tool, read_tool, edit_tool, web_tool = "Bash", "Read", "Edit", "WebFetch"
    path_argument, mcp_tool = "file_path", "mcp__{}__{}"

    def place(self):
        if self.parent:
            return self.parent.file.with_suffix("") / "subagents" / f"agent-{self.id}.jsonl"
        return self.home / ".claude/projects" / self.folder.replace("/", "-") / f"{self.id}.jsonl"

    def begin(self):
        self.last, self.prompts = None, []

    def line(self, type, **fields):
        parent, self.last = self.last, str(uuid.uuid4())
        place = {"parentUuid": parent, "uuid": self.last, "cwd": self.folder, "gitBranch": self.branch}
        owner = {"sessionId": (self.parent or self).id, "isSidechain": bool(self.parent)}
        owner |= {"agentId": self.id} if self.parent else {}
        return self.write({"type": type, "timestamp": self.tick(), **place, **owner, **fields})

    def person(self, text):
        self.prompts.append(self.last)
        return self.line("user", message={"role": "user", "content": text})

    def agent(self, text):
        content = [{"type": "thinking", "thinking": "Let me ponder."}, {"type": "text", "text": text}]
        return self.line("assistant", message={"role": "assistant", "content": content})

    def tool(self, name, arguments, output, exit_code=0):
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": arguments}
        self.line("assistant", message={"role": "assistant", "content": [call]})
        output = f"Exit code {exit_code}\n{output}" if exit_code else output
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        return self.line("user", message={"role": "user", "content": [result | {"is_error": exit_code != 0}]})

    def injected(self, text):
        return self.line("attachment", attachment={"type": "hook_additional_context", "content": [text]})

    def rewind(self):
        self.last = self.prompts.pop()
        return self


class Codex(Writer):
    def place(self):
        return self.home / f".codex/sessions/{self.at:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"

    def begin(self):
        parent = {"parent_thread_id": self.parent.id} if self.parent else {}
        self.line("session_meta", id=self.id, cwd=self.folder, git={"branch": self.branch}, **parent)

    def line(self, kind, **payload):
        return self.write({"timestamp": self.tick(), "type": kind, "payload": payload})

    def item(self, type, **fields):
        item = {"type": type, "id": str(uuid.uuid4()), **fields}
        return self.line("event_msg", type="item_completed", thread_id=self.id, item=item)

    def person(self, text):
        self.line("response_item", type="message", role="user", content=[{"text": text}])
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def agent(self, text):
        return self.item("AgentMessage", content=[{"type": "Text", "text": text}])

    def shell(self, command, output="", exit_code=0, parsed=()):
        outcome = {"status": "failed" if exit_code else "completed", "exit_code": exit_code}
        fields = {"command": ["/bin/bash", "-lc", command], "parsed_cmd": parsed, "aggregated_output": output}
        return self.item("CommandExecution", **fields, **outcome)

    def read(self, path, content=""):
        return self.shell(f"cat {path}", content, parsed=[{"type": "read", "path": path}])

    def edit(self, path):
        return self.item("FileChange", changes={path: {"type": "update"}}, status="completed")

    def web(self, output):
        return self.item("WebSearch", query=output)

    def mcp(self, tool, arguments, reply, server="lockleaf"):
        result = {
            "content": [{"type": "text", "text": reply if isinstance(reply, str) else json.dumps(reply)}]
        }
        return self.item("McpToolCall", server=server, tool=tool, arguments=arguments, result=result)

    def injected(self, text):
        return self.line("response_item", type="message", role="developer", content=[{"text": text}])

    def rewind(self):
        return self.line("event_msg", type="thread_rolled_back", num_turns=1)

    def fork(self):
        fork = Codex(self.home, self.folder, at=self.at)
        fork.file.write_text("")
        fork.line("session_meta", id=fork.id, cwd=self.folder, forked_from_id=self.id)
        for line in self.file.read_text().splitlines():
            fork.write(json.loads(line) | {"timestamp": fork.tick()})
        return fork


class GeminiCli(Writer):
    shell_tool, read_tool, edit_tool, web_tool = "run_shell_command", "read_file", "replace", "web_fetch"
    path_argument, mcp_tool = "file_path", "mcp_{}_{}"

    def place(self):
        self.project = self.home / ".gemini/tmp" / Path(self.folder).name
        name = (
            f"{self.parent.id}/{self.id}"
            if self.parent
            else f"session-{self.at:%Y-%m-%dT%H-%M}-{self.id[:8]}"
        )
        return self.project / "chats" / f"{name}.jsonl"

    def begin(self):
        self.prompts = []
        (self.project / ".project_root").write_text(self.folder)
        self.write(
            {"sessionId": self.id, "startTime": self.tick(), "kind": "subagent" if self.parent else "main"}
        )

    def message(self, type, content, **fields):
        self.last = {"id": str(uuid.uuid4()), "timestamp": self.tick(), "type": type, "content": content}
        return self.write(self.last | fields)

    def person(self, text):
        self.message("user", [{"text": text}]).prompts.append(self.last["id"])
        return self

    def agent(self, text):
        return self.message("gemini", text, thoughts=[{"description": "Let me ponder."}])

    def tool(self, name, arguments, output, exit_code=0):
        call = {"id": str(uuid.uuid4()), "name": name, "args": arguments, "status": "scheduled"}
        self.message("gemini", "", toolCalls=[call])
        if name == self.shell_tool:
            output = (
                f"Output: {output}\n"
                + f"Exit Code: {exit_code}\n" * (exit_code != 0)
                + "Process Group PGID: 7"
            )
        response = {"output": f"<untrusted_context>\n{output}\n</untrusted_context>"}
        result = [{"functionResponse": {"response": response}}]
        self.write(self.last | {"toolCalls": [call | {"status": "success", "result": result}]})
        return self.message("user", result)

    def injected(self, text):
        escaped = text.replace("<", "&lt;").replace(">", "&gt;")
        return self.message("user", [{"text": f"<hook_context>{escaped}</hook_context>"}])

    def rewind(self):
        return self.write({"$rewindTo": self.prompts.pop()})


class OpenCode(Writer):
    shell_tool, read_tool, edit_tool, web_tool = "bash", "read", "edit", "webfetch"
    path_argument, mcp_tool = "filePath", "{}_{}"

    def place(self):
        return self.home / ".local/share/opencode/opencode.db"

    def run(self, statement, *values):
        with closing(sqlite3.connect(self.file)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(statement, values)
        return self

    def begin(self):
        self.prompts, times = [], "time_created, time_updated"
        self.run("PRAGMA journal_mode = WAL")
        self.run(
            f"CREATE TABLE IF NOT EXISTS session (id UNIQUE, parent_id, directory, title, revert, {times})"
        )
        self.run(f"CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, {times}, data)")
        self.run(f"CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, {times}, data)")
        parent, now = self.parent and self.parent.id, self.now()
        self.run(
            "INSERT INTO session VALUES (?, ?, ?, 'New session', NULL, ?, ?)",
            self.id,
            parent,
            self.folder,
            now,
            now,
        )

    def now(self):
        self.tick()
        return int(self.at.timestamp() * 1000)

    def part(self, role, **data):
        now = self.now()
        self.last = f"msg_{now}{uuid.uuid4().hex[:8]}"
        self.run(
            "INSERT INTO message VALUES (?, ?, ?, ?, ?)",
            self.last,
            self.id,
            now,
            now,
            json.dumps({"role": role}),
        )
        values = (self.last.replace("msg", "prt"), self.last, self.id, now, now, json.dumps(data))
        return self.run("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", *values)

    def person(self, text):
        self.part("user", type="text", text=text).prompts.append(self.last)
        return self

    def agent(self, text):
        return self.part("assistant", type="text", text=text)

    def tool(self, name, arguments, output, exit_code=0):
        state = {"status": "completed", "input": arguments, "output": output, "metadata": {"exit": exit_code}}
        return self.part("assistant", type="tool", tool=name, state=state)

    def subagent(self):
        child = super().subagent()
        self.part(
            "assistant",
            type="tool",
            tool="task",
            state={"status": "running", "metadata": {"sessionId": child.id}},
        )
        return child.run("UPDATE session SET title = 'look (@general subagent)' WHERE id = ?", child.id)

    def injected(self, text):
        return self.part("user", type="text", text=text, synthetic=True)

    def rewind(self):
        first = self.prompts.pop()
        self.run("DELETE FROM part WHERE session_id = ? AND message_id >= ?", self.id, first)
        return self.run("DELETE FROM message WHERE session_id = ? AND id >= ?", self.id, first)


WRITERS = {"claude-code": ClaudeCode, "codex": Codex, "gemini-cli": GeminiCli, "opencode": OpenCode}
