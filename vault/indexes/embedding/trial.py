"""Run as a program with a model's name: loads it from disk and embeds a text, or prints why it can't."""

import sys

from vault.errors import Unavailable
from vault.indexes.embedding.embedder import load_embedder

if __name__ == "__main__":
    try:
        # Long enough to fill the window, which some models are too small for.
        load_embedder(sys.argv[1]).embed_passages(["word " * 254])
    except Unavailable as error:
        sys.stdout.buffer.write(error.message.encode(errors="replace"))
        sys.exit(1)
