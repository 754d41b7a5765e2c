"""Dated edges between the memories and names of stores: the `knowledge_graph` tool."""
