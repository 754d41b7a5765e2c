"""The words under the picture: what the cursor is on, and the legend."""

from datetime import datetime, time

from textual.content import Content

from vault.model.display import counted
from vault.model.neighbourhood import DrawnNode
from vault.operations.communities import Community
from widgets.graph.canvas import NodeStyle, fit, plain
from widgets.graph.colouring import Colouring
from widgets.graph.neighbourhood_layout import Item
from widgets.text import dotted, line, place_name

_OTHER_END = 24


def day(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d}" if moment.time() == time.min else f"{moment:%Y-%m-%d %H:%M} UTC"


def legend(looks: list[NodeStyle], *signs: str) -> Content:
    parts = [Content.styled(look.tag, look.colour) for look in looks]
    return Content("  ").join([*(Content.styled(sign, "$muted") for sign in signs), *parts])


def neighbourhood_legend(items: list[Item], colouring: Colouring) -> Content:
    repeated = ["↺ repeated"] if any(item.branch and item.branch.repeated for item in items) else []
    looks = colouring.legend([item.spot for item in items if item.spot])
    unused = [] if looks else [f"nothing here has a {colouring.by}"]
    return legend(looks, "─▶ holds", "╌▶ ended", *repeated, *unused)


def spot_row(spot: DrawnNode) -> Content:
    look = Colouring().look(spot)
    return Content.assemble(
        (f"{look.tag:<11} ", look.colour), line(spot.text), "  ", line(place_name(spot.place), "$muted")
    )


def item_caption(item: Item) -> Content:
    if item.spot is None:
        ways = "outgoing" if item.column > 0 else "incoming"
        edges = "edge" if item.text.startswith("1 ") else "edges"
        kind = f" {item.edge_type}" if item.hub and item.hub.bundle.type else ""
        return Content.assemble(
            (f"{item.text} {ways}{kind} {edges}", "bold"), ("\nenter opens them", "$muted")
        )
    spot = item.spot
    facts = [
        *_edge_words(item),
        spot.severity,
        spot.kind or spot.type,
        "sealed" * spot.sealed,
        place_name(spot.place),
    ]
    return line(spot.text, "bold") + "\n" + dotted(*(line(fact, "$muted") for fact in facts if fact))


def _edge_words(item: Item) -> list[str]:
    if item.branch is None or item.parent is None:
        return [] if item.children else ["no edges to show"]
    branch, other = item.branch, fit(item.parent.text, _OTHER_END)
    words = [f"{other} {item.edge_type} this" if item.column > 0 else f"this {item.edge_type} {other}"]
    if branch.valid_from:
        words.append(f"since {day(branch.valid_from)}")
    if branch.valid_to:
        words.append(f"{'ended' if branch.ended else 'until'} {day(branch.valid_to)}")
    return words


def community_caption(community: Community) -> Content:
    size = counted(community.size, "member")
    head = dotted(
        line(community.name, "bold"),
        Content.styled(size, "$muted"),
        line(place_name(community.store), "$muted"),
    )
    return head + "\n" + line(" · ".join(plain(member.text) for member in community.members), "$muted")
