"""Exports of run graphs and stores as files for other tools, and the synthesis of a run graph."""
