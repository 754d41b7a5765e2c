"""Any MCP tool, from a script."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from app.cli import streams
from app.cli.options import command
from app.cli.session import Session
from app.cli.tickets import offering_ticket, ticket_option
from app.mcp.tools import find_tool
from vault.errors import Invalid


@command(
    example="""lockleaf call recall '{"query": "staging port"}'\nlockleaf call remember - < notes.json"""
)
@click.argument("name", metavar="TOOL")
@click.argument("arguments", metavar="[JSON]", default="{}")
@ticket_option
def call(session: Session, name: str, arguments: str) -> None:
    """Call any tool of any set, and print what an agent would get.

    JSON is an object that holds the tool's arguments; `-` reads it from standard input.
    """
    tool = find_tool(name)
    use = tool.use(_json_object(streams.text_or_stdin(arguments))).from_folder(session.project or Path())
    client = session.client
    with offering_ticket(session) if use.waits else nullcontext():
        rendered = tool.render(client.call_raw(use.operation, use.arguments))
    if rendered.aside:
        streams.tell(rendered.aside)
    try:
        reply = json.loads(rendered.text)
    except ValueError:
        # A compatible tool answers in prose where its original does.
        session.print(rendered.structured or rendered.text, rendered.text)
    else:
        session.as_json = True
        session.print(reply, "")


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Invalid(f"the arguments are not JSON ({error.msg}: {place}); check their quoting") from None
    except (ValueError, RecursionError):
        raise Invalid("the arguments are nested too deeply, or hold too long a number") from None
    if not isinstance(value, dict):
        raise Invalid('the arguments must be one JSON object, such as {"query": "staging port"}')
    return value
