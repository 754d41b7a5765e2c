"""Whole graphs on their way out: as one report, or as a file for another tool."""
