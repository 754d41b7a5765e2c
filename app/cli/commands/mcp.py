"""The MCP server. Clients time its start, so this module imports next to nothing."""

import click

from app.cli.options import command
from app.cli.session import Session


@command(example="lockleaf mcp --agent claude-code --project ~/code/shop")
@click.option(
    "--tools", multiple=True, default=["memory"], show_default=True, metavar="SET,...", help="The tool sets."
)
def mcp(session: Session, tools: tuple[str, ...]) -> None:
    """Serve the vault to one agent, over MCP on stdio.

    Without --agent, the agent's name is the one that its client gives. The server starts while the vault
    is locked or missing, and is never the reviewer.
    """
    if session.passphrase_file:
        raise click.UsageError("The MCP server takes no passphrase; a person runs `lockleaf unlock`.")
    from app.mcp.listing import Selection
    from app.mcp.server import serve

    selection = Selection(tuple(",".join(tools).split(",")))
    serve(session.home, selection, session.agent, session.project, session.run)
