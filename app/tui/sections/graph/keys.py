"""What can be done in the graph."""

from app.tui.actions import Action

TITLE = "Graph"


def _step(way: str, keys: str, label: str, help: str) -> Action:
    return Action(TITLE, f"step({way})", keys, label, help, in_footer=False, in_palette=False)


ACTIONS = (
    Action(TITLE, "follow", "enter", "Follow", "Centre on this node, or open this count or community"),
    Action(TITLE, "back", "b,backspace,escape", "Back", "Return to the last picture"),
    Action(TITLE, "jump", "slash", "Jump", "Find a node by name"),
    Action(TITLE, "communities", "m", "Map", "Switch to the map of communities, or back"),
    Action(TITLE, "depth", "d", "Depth", "Draw one, two or three edges deep"),
    Action(TITLE, "direction", "r", "Direction", "Draw both sides, only outgoing, or only incoming", False),
    Action(TITLE, "types", "t", "Edge types", "Choose which edge types to draw", False),
    Action(TITLE, "colour", "c", "Colour", "Colour by type, severity or community", False),
    Action(
        TITLE, "earlier", "left_square_bracket", "Earlier", "Step back to when an edge last changed", False
    ),
    Action(TITLE, "later", "right_square_bracket", "Later", "Step on to the next change", False),
    Action(TITLE, "date", "a", "As of", "Draw the graph as it was on a date", False),
    Action(TITLE, "open", "o", "Open", "Open this memory, or its run graph's findings", False),
    Action(TITLE, "file", "F", "File", "Show all that is known about its file", False),
    Action(TITLE, "copy('text')", "y", "Copy", "Copy its name or text, over SSH too", False),
    Action(TITLE, "copy('id')", "Y", "Copy id", "Copy its id", False),
    Action(TITLE, "page", "n,pagedown", "Next page", "More of an opened count, or of the map", False),
    Action(TITLE, "centre", "home,g", "Centre", "Put the cursor on the centre", False, False),
    _step("-1, 0", "left,h", "Left", "Move left along an edge"),
    _step("1, 0", "right,l", "Right", "Move right along an edge"),
    _step("0, -1", "up,k", "Up", "Move to the box above"),
    _step("0, 1", "down,j", "Down", "Move to the box below"),
)
