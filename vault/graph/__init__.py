"""The one data model: spaces, nodes and edges."""
