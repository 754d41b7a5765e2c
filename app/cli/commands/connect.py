"""Registering the server with an MCP client."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli import layout, prompts, streams
from app.cli.options import PATH, command
from app.cli.session import Session
from app.connect.clients import CLIENTS, Client, client_called
from vault.errors import VaultError

if TYPE_CHECKING:
    from app.connect.connection import Change, Connection


def named_client(words: tuple[str, ...]) -> Client:
    if client := client_called(" ".join(words)):
        return client
    raise click.UsageError(
        f"No such client. Name one of {', '.join(client.name for client in CLIENTS)}. For any other, "
        "`lockleaf connect cursor --print` shows the usual entry."
    )


@command(
    example="lockleaf connect\nlockleaf connect claude-code --hook --capture\n"
    "lockleaf connect codex --tools memory,server-memory\nlockleaf connect cursor --remove"
)
@click.argument(
    "words",
    metavar="[CLIENT]",
    nargs=-1,
    shell_complete=lambda _, __, typed: [client.name for client in CLIENTS if client.name.startswith(typed)],
)
@click.option(
    "--tools", multiple=True, metavar="SET,...", help="The tool sets.  [default: as before, or memory]"
)
@click.option("--hook/--no-hook", default=None, help="Add, or take out, the hooks that recall unasked.")
@click.option(
    "--capture/--no-capture", default=None, help="Copy its sessions into the vault, or don't ask about that."
)
@click.option("--name", metavar="NAME", help="The server's name in the client.  [default: lockleaf]")
@click.option("--file", type=PATH, metavar="FILE", help="The client's list of servers, if not the user's.")
@click.option("--print", "only_print", is_flag=True, help="Print the entry to paste; change nothing.")
@click.option("--dry-run", is_flag=True, help="Show the change; don't make it.")
@click.option("--remove", is_flag=True, help="Take the server and the hook out.")
def connect(
    session: Session,
    words: tuple[str, ...],
    tools: tuple[str, ...],
    hook: bool | None,
    capture: bool | None,
    name: str | None,
    file: Path | None,
    only_print: bool,
    dry_run: bool,
    remove: bool,
) -> None:
    """Register Lockleaf with an MCP client, or list the clients.

    CLIENT is claude-code, claude-desktop, codex, cursor, vscode, gemini-cli or opencode. The rest of its
    file stays as it is, and a backup is made. --agent and --project are passed on to the server.
    """
    from app.connect.connection import Connection

    if not words:
        if (
            tools
            or hook is not None
            or capture is not None
            or name
            or file
            or only_print
            or dry_run
            or remove
        ):
            raise click.UsageError(f"Name a client: {', '.join(client.name for client in CLIENTS)}.")
        return _list(session)
    if remove and (tools or hook is not None or capture):
        raise click.UsageError("--remove takes everything out. For the hook alone, use --no-hook without it.")
    if name is not None and not (name.strip() and name.isprintable()):
        raise click.BadParameter("give some printable characters.", param_hint="--name")
    as_snippet = only_print and not remove
    only_show = only_print or dry_run
    connection = Connection(named_client(words), file and file.absolute(), pretend_empty=as_snippet)
    may_ask = not (only_show or session.as_json) and prompts.has_terminal()
    if remove:
        connection.disconnect(name)
    else:
        _add(session, connection, name, _tool_sets(tools), hook, may_ask)
    if as_snippet:
        return _print_snippets(session, connection)
    if only_show:
        return _report(session, connection, connection.changes(), only_show, None)
    # Before the settings are saved, so that a wrong passphrase changes nothing.
    is_captured = _settle_capture(session, connection, capture, may_ask and not remove)
    return _report(session, connection, connection.save(), only_show, is_captured)


def _settle_capture(
    session: Session, connection: "Connection", wanted: bool | None, may_ask: bool
) -> bool | None:
    """Whether the client's sessions are captured now. None if they can't be, or the vault can't say."""
    from app.connect import capture
    from vault.operations.capture import CAPTURED_CLIENTS

    client = connection.client
    if client.name not in CAPTURED_CLIENTS:
        if wanted:
            raise click.UsageError(f"Only the sessions of {', '.join(CAPTURED_CLIENTS)} are captured.")
        return None
    is_captured = _is_captured(session, client)
    if wanted is None and may_ask and is_captured is False and connection.changed_files():
        streams.tell(capture.OFFER)
        wanted = prompts.confirm(f"Capture {client.title}'s sessions?")
    if wanted:
        return client.name in capture.turn_on(session.reviewer, [client.name]).clients
    return is_captured


def _is_captured(session: Session, client: Client) -> bool | None:
    from app.client.connection import Client as Agent
    from vault.operations.base import Nothing
    from vault.operations.capture import CAPTURE_STATUS

    # Connecting needs no vault, so it neither starts a keeper nor fails without one.
    with suppress(VaultError), Agent(session.home, session.identity) as agent:
        return client.name in agent.call(CAPTURE_STATUS, Nothing()).clients
    return None


def _tool_sets(typed: tuple[str, ...]) -> list[str]:
    spellings = (name.strip().lower().replace("_", "-") for name in ",".join(typed).split(","))
    names = list(dict.fromkeys(filter(None, spellings)))
    if names:
        from app.mcp.tools import SET_NAMES

        if not set(names) <= set(SET_NAMES):
            raise click.BadParameter(f"the sets are {', '.join(SET_NAMES)}.", param_hint="--tools")
    return names


def _add(
    session: Session,
    connection: "Connection",
    name: str | None,
    tools: list[str],
    hook: bool | None,
    may_ask: bool,
) -> None:
    client = connection.client
    may_ask = may_ask and not connection.tools
    if may_ask and not tools and not name:
        offered = {peer.tools: peer.package for peer in connection.servers.peers()}
        question = "{} has {}. Serve its tools too, so that your prompts go on working?"
        tools = [
            "memory",
            *(s for s in offered if prompts.confirm(question.format(client.title, offered[s]))),
        ]
    project = session.project and str(session.project.resolve())
    given = {"--agent": session.agent, "--project": project, "--run-id": session.run}
    name = connection.connect(
        session.home, name, tools, {key: value for key, value in given.items() if value}
    )
    if hook is None and client.hook:
        question = f"Give {client.title} the briefing, and what bears on each prompt, through hooks?"
        hook = connection.has_hook() or (may_ask and prompts.confirm(question))
    if hook:
        connection.add_hook(session.home, name)
    else:
        connection.remove_hook()


def _list(session: Session) -> None:
    from app.connect.connection import client_statuses

    clients = client_statuses()
    rows = [
        (
            each.client,
            each.state,
            ",".join(each.tools) or None,
            "yes" if each.hook else None,
            each.file,
        )
        for each in clients
    ]
    session.print(clients, layout.table(["CLIENT", "STATE", "TOOLS", "HOOK", "FILE"], rows))
    switched_off = (f"{each.title}: {each.off}." for each in clients if each.off)
    for note in [*(each.problem for each in clients), *switched_off, "To add one: lockleaf connect CLIENT"]:
        if note and not session.as_json:
            streams.tell(note)


def _print_snippets(session: Session, connection: "Connection") -> None:
    files = connection.changed_files()
    if session.as_json:
        snippets = [
            {"file": file.path, "settings": getattr(file, "values", None), "text": file.text}
            for file in files
        ]
        session.print({"client": connection.client.name, "changed": False, "snippets": snippets}, "")
        return
    for file in files:
        streams.tell(f"For {file.path}:")
        streams.print_document(file.text)


def _report(
    session: Session,
    connection: "Connection",
    changes: list["Change"],
    only_show: bool,
    is_captured: bool | None,
) -> None:
    from vault.operations.capture import CAPTURED_CLIENTS

    client, tools, has_hook = connection.client, connection.tools, connection.has_hook()
    peers = connection.servers.peers() if tools else []
    notes = [peer.advice(client, peer.tools in tools) for peer in peers]
    if tools and changes and not only_show:
        if client.hook and not has_hook:
            notes.append(f"To recall without being asked: lockleaf connect {client.name} --hook")
        if not is_captured and client.name in CAPTURED_CLIENTS:
            notes.append(f"To remember its sessions: lockleaf capture on {client.name}")
        if tools == ["memory"] and not peers:
            notes.append(
                "For another memory server's tool names, add --tools memory,server-memory or memory,aim."
            )
        if not session.home.has_vault():
            notes.append("There is no vault yet. Create it with `lockleaf init`.")
    if is_captured and tools:
        notes.insert(0, "Its sessions are captured; `lockleaf capture status` shows how far.")
    elif is_captured:
        notes.append("Its sessions are still captured. `lockleaf capture off` ends that for every client.")
    untrusted = connection.lacking_trust()
    off = connection.why_all_off()
    if not off:
        reasons = filter(None, map(connection.why_off, connection.servers.own_names()))
        notes += [f"One entry is switched off: {reason}." for reason in reasons]
    notes = [note for note in (untrusted, *notes) if note] + connection.warnings
    state = (
        f"connected, with {', '.join(tools)}{' and the hook' if has_hook else ''}"
        if tools
        else "not connected"
    )
    if off:
        summary = f"{client.title} has the entry, but it is switched off: {off}. Change that to connect it."
        summary = f"Nothing was written. {summary}" if changes and only_show else summary
    elif not changes:
        summary = f"Nothing to change: {client.title} is {'already ' if tools else ''}{state}."
    elif only_show:
        summary = "Nothing was written."
    else:
        summary = f"{client.title} is now {state if tools else 'disconnected'}. Restart it to see that."
    backups = [f"Backup: {change.backup}" for change in changes if change.backup]
    result = {
        "client": client.name,
        "file": connection.file.path,
        "changed": bool(changes) and not only_show,
        "connected": bool(tools) and not off,
        "off": off,
        "tools": tools,
        "hook": has_hook,
        "untrusted": untrusted,
        "capture": is_captured,
        "changes": changes,
        "peers": peers,
        "summary": summary,
        "notes": notes,
    }
    text = [*(f"{change.diff}\n" for change in changes), *backups, summary, *map(layout.one_line, notes)]
    session.print(result, "\n".join(text))
