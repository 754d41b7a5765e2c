"""`make bench LOCOMO=path`: drives the installed command through MCP stdio."""

import argparse
from pathlib import Path

from bench import locomo
from bench.sandbox import sandbox


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, help="LoCoMo as JSON; see docs/benchmarks.md")
    conversations = locomo.load(parser.parse_args().locomo)
    with sandbox() as box, box.mcp() as server:
        locomo.store(server, conversations)
        box.wait_until_indexed()
        print(f"LoCoMo recall@10: {locomo.recall_at_10(server, conversations):.3f}")


main()
