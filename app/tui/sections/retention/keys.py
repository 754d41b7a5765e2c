"""What can be done in Retention. A key does the like thing in each view."""

from functools import partial

from app.tui.actions import Action

_action = partial(Action, "Retention")

ACTIONS = (
    _action(
        "view(1)", "v,right_square_bracket", "View", "Go on to countdowns, graphs, archive or collection"
    ),
    _action("view(-1)", "left_square_bracket", "Previous view", "Go back a view", in_footer=False),
    _action("mark", "space", "Mark", "Mark a memory, to act on several at once"),
    _action("mark_all", "a", "Mark all", "Mark every memory that is loaded, or none", in_footer=False),
    _action("extend", "e", "Extend", "Put off the end of the marked memories, or the selected one"),
    _action("pin", "p", "Pin", "Stop their countdowns; if all are pinned, start them again"),
    _action("restore", "r", "Restore", "Give archived or forgotten memories back to agents"),
    _action("purge", "x", "Purge", "Erase them for good, after asking"),
    _action("filter", "f", "Filter", "List only one state or level", in_footer=False),
    _action("search", "slash", "Search", "Search the archive as you type"),
    _action("export", "o", "Export archive", "Copy the archive to an encrypted file", in_footer=False),
    _action("keep", "r", "Keep graph", "Restart a graph's idle countdown"),
    _action("end_run", "x", "End run", "End a graph's run, and delete its graphs"),
    _action("preview", "p", "Preview", "See what a garbage collection would do"),
    _action("collect", "c", "Collect", "Preview a garbage collection, then run it"),
    _action("choose", "enter", "Open", "Open the memory, or the graph's findings", in_footer=False),
    _action("clear", "escape", "Clear", "Drop the marks, or else the search and filter", in_footer=False),
)
