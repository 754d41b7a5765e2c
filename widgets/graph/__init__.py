"""The graph as a picture. Only `view` and the dialogs need a running app; the rest is geometry."""
