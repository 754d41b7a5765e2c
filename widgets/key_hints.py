"""A line that names the keys for what a pane shows, where the footer has no room for them."""

from collections.abc import Mapping

from textual.content import Content

from widgets.text import dotted


def key_hints(keys: Mapping[str, str]) -> Content:
    return dotted(*(Content.assemble((key, "bold $primary"), f" {does}") for key, does in keys.items()))
