"""A container that its children fill."""

from textual.containers import Container


class Covered(Container):
    """Textual draws every container behind a changed line, unless it is `BLANK`."""

    BLANK = True
