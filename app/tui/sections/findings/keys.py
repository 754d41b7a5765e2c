"""What can be done in Findings."""

from functools import partial

from app.tui.actions import Action

_action = partial(Action, "Findings")

ACTIONS = (
    _action("view(1)", "v,right_square_bracket", "View", "Go on to findings, coverage or the synthesis"),
    _action("view(-1)", "left_square_bracket", "Previous view", "Go back a view", in_footer=False),
    _action("edit", "e", "Edit", "Open the file in $VISUAL or $EDITOR, at the line"),
    _action("severity", "s", "Severity", "List one severity at a time"),
    _action("export", "o", "Export", "Write the graph or its synthesis to a file"),
    _action(
        "choose", "enter", "Open", "Go to a graph's or file's findings, or draw a finding's links", False
    ),
    _action("clear", "escape", "All findings", "Drop the filters on severity and file", in_footer=False),
    _action("next_graph", "n", "Next graph", "Show the next run graph", in_footer=False),
    _action("separate", "u", "Separate", "Bring back a duplicate that was merged into this", in_footer=False),
    _action("keep", "r", "Keep graph", "Restart the graph's idle countdown", in_footer=False),
    _action("end_run", "x", "End run", "End the graph's run, and delete its graphs", in_footer=False),
)
