"""The tables of spaces, nodes and edges, and how changes fold into them."""
