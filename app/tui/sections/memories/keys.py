"""The Memories view's own keys."""

from functools import partial

from app.tui.actions import Action

TITLE = "Memories"

_shown = partial(Action, TITLE)
_listed = partial(Action, TITLE, in_footer=False)

ACTIONS = (
    _shown("add", "a", "Add", "Store a new memory or skill"),
    _shown("correct", "e", "Correct", "Replace its wording, and keep the old as history"),
    _shown("forget", "d", "Forget", "Hide it; u brings it back"),
    # Not a letter, so that typing into the wrong window uncovers nothing.
    _listed("unmask", "ctrl+r", "Show secret", "Show the selected secret briefly; this is audited"),
    _listed("open", "enter", "Follow a link", "Go to something that it is linked to"),
    _listed("back", "b,backspace", "Back", "Return to where you followed a link from"),
    _listed("link", "L", "Link", "Link it to a memory, a name or a path"),
    _listed("unlink", "U", "Unlink", "Remove one of its links"),
    _listed("reclassify", "c", "Reclassify", "Raise or lower its level"),
    _listed("pin", "p", "Pin", "Pin it so that it does not expire, or unpin it"),
    _listed("revert", "R", "Revert", "Take a correction back; the original returns"),
    _listed("purge", "X", "Purge", "Erase it for good"),
)
