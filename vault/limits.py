"""Fixed limits. Past one comes a `limit:` error, with nothing half-written."""

TEXT_BYTES = 64 * 1024
NAME_BYTES = 4 * 1024
NAMES_PER_MEMORY = 200
METADATA_BYTES = 16 * 1024
METADATA_DEPTH = 16
REQUEST_BYTES = 16 * 1024 * 1024
REPLY_BYTES = 512 * 1024 * 1024
REQUEST_ITEMS = 10_000
REQUEST_VALUES = 500_000
BYTES_PER_TOKEN = 4
"""How budgets are counted: every client has its own tokenizer."""
TRAVERSAL_DEPTH = 10
PATTERN_STEPS = 500_000
GRAPH_NODES = 10_000
GRAPH_NODES_AT_MOST = 50_000
GRAPH_EDGES = 50_000
GRAPH_EDGES_AT_MOST = 250_000
HTTP_SECONDS = 20
"""For a request made with a secret, from looking the host up to the reply's last byte.

MCP clients drop a call after 60 seconds, and the wait for an approval comes out of those too."""
HTTP_MASKING_SECONDS = 2
HTTP_URL_BYTES = 8 * 1024
HTTP_HEADERS_BYTES = 16 * 1024
"""All the headers of a request, or of a reply."""
HTTP_REQUEST_BODY_BYTES = 64 * 1024
HTTP_REPLY_BODY_BYTES = 64 * 1024
"""After decompression. It goes into a model's context."""
