"""The MCP server. Clients time its start, so this module imports next to nothing."""

import click

from app.cli.options import command
from app.cli.session import Session


@command(example="lockleaf mcp --agent claude-code --project ~/code/shop")
@click.option(
    "--tools", multiple=True, default=["memory"], show_default=True, metavar="SET,...", help="The tool sets."
)
@click.option(
    "--replies",
    type=click.Choice(["full", "brief"], case_sensitive=False),
    default="full",
    show_default=True,
    help="JSON, or short text for a model to read.",
)
def mcp(session: Session, tools: tuple[str, ...], replies: str) -> None:
    """Serve the vault to one agent, over MCP on stdio.

    Without --agent, the agent's name is the one that its client gives. The server starts while the vault
    is locked or missing, and is never the reviewer.
    """
    if session.passphrase_file:
        raise click.UsageError("The MCP server takes no passphrase; a person runs `lockleaf unlock`.")
    from app.mcp.listing import Selection
    from app.mcp.server import serve

    selection = Selection(tuple(",".join(tools).split(",")), is_brief=replies == "brief")
    serve(session.home, selection, session.agent, session.project, session.run)
