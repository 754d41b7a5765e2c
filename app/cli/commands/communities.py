"""Listing communities."""

from typing import Any

from app.cli import layout, streams
from app.cli.options import command
from app.cli.request_flags import request_flags
from app.cli.session import Session
from vault.operations.communities import COMMUNITIES, CommunitiesRequest, Community


@command(example="lockleaf communities --members 5\nlockleaf communities --of ID")
@request_flags(CommunitiesRequest)
def communities(session: Session, /, **flags: Any) -> None:
    """List the topics that memories fall into, largest first."""
    reply = session.client.call(COMMUNITIES, CommunitiesRequest.parse(flags))
    session.print(reply, "\n\n".join(map(_describe, reply.communities)))
    if session.as_json:
        return
    if not reply.total:
        streams.tell("No communities found. One forms where memories are linked or alike.")
    if reply.updating:
        streams.tell("The latest changes are not in these yet.")
    if reply.next_cursor:
        streams.tell(f"There is more: add --cursor {reply.next_cursor}")


def _describe(community: Community) -> str:
    heading = layout.one_line(f"{community.name} ({community.size} memories in {community.store})")
    lines = [f"{member.id}  {member.text}" for member in community.members] or [community.summary]
    return heading + "\n" + layout.quoted("\n".join(lines))
