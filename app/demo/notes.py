"""What the agents of a made-up shop have remembered, and how they have linked it."""
# ruff: noqa: E501

import secrets
import string
from typing import Any, NamedTuple

CLAUDE, CODEX, CURSOR, GEMINI = "claude-code", "codex", "cursor", "gemini-cli"


class Note(NamedTuple):
    days_ago: float
    agent: str
    text: str
    about: str = ""
    tags: str = ""
    more: dict[str, Any] | None = None
    """Further arguments of `remember`, and the `name` by which the story refers to it."""


def made_up(length: int) -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(length))


def notes() -> list[Note]:
    """The memories. Their credentials are new at every call."""
    everywhere, event, public = {"location": "global"}, {"tier": "episodic"}, {"level": "public"}
    sensitive, how_to = {"level": "sensitive"}, {"tier": "procedural"}
    release = [
        "Run make check",
        "Tag vX.Y.Z on main",
        "Run scripts/release.sh",
        "Watch errors for 10 minutes",
    ]
    return [
        Note(104, CODEX, "The old admin pages use jQuery; leave them until the rewrite.", "admin", "legacy"),
        Note(103, CLAUDE, "Prices are whole cents in a BIGINT. Floats once cost us a cent on refunds.",
             "billing postgres", "decision", {"name": "cents", "importance": 0.9}),
        Note(89.9, CURSOR, "Product photos are resized to 1200 px on upload.", "catalogue", "images"),
        Note(87.6, CODEX, "The nightly stock feed lands at 02:00 UTC.", "inventory", "cron"),
        Note(84, CLAUDE, "VAT is worked out per line, then summed.", "billing", "tax"),
        Note(76, GEMINI, "Parcels over 20 kg go by freight, not by post.", "shipping", "carriers"),
        Note(60, CLAUDE, "Prefers small commits with an imperative subject.", "", "preference", everywhere),
        Note(52, CODEX, "Use uv for Python projects, never the system pip.", "", "preference", everywhere),
        Note(47, CURSOR, "Prefers pytest fixtures to setUp methods.", "", "preference", everywhere),
        Note(44, CLAUDE, "The spring price list is embargoed until its launch.", "catalogue", "pricing", sensitive),
        Note(41, CODEX, "The first load test's results are under embargo too.", "checkout", "perf", sensitive),
        Note(38, CURSOR, "Sessions are kept in memcached for 30 minutes.", "auth", "sessions", {"name": "sessions"}),
        Note(35, CLAUDE, "The public API is versioned in its path, as in /v2/orders.", "api", "convention", public),
        Note(33, GEMINI, "SKU means one size and colour of a product.", "catalogue", "glossary", public),
        Note(29.97, CODEX, f"Staging database: postgres://shop:{made_up(20)}@db.staging.example/shop",
             "", "staging", {"name": "staging"}),
        Note(28.7, CURSOR, "Refund disputes go to disputes@payments.express.", "billing", "contacts", sensitive),
        Note(27, CLAUDE, "An order goes from pending to paid to packed to shipped.", "orders", "states"),
        Note(25, CODEX, "Stock is reserved when checkout starts, for 15 minutes.", "inventory checkout", "decision"),
        Note(24, CURSOR, "The catalogue is cached in Redis for 5 minutes.", "catalogue redis", "cache",
             {"name": "cache"}),
        Note(22, CLAUDE, "To release the shop", "deploy", "release", {**how_to, "steps": release}),
        Note(21, GEMINI, "Search falls back to trigrams when nothing matches.", "search postgres", "ranking"),
        Note(20, CODEX, "Moved search from Elasticsearch to Postgres full text.", "search postgres", "migration", event),
        Note(18, CLAUDE, "Access tokens last 15 minutes; refresh tokens rotate.", "auth api", "security"),
        Note(17, CURSOR, "Guest carts merge into the account's cart at sign-in.", "cart auth", "behaviour"),
        Note(15, CODEX, "Migrations must not lock orders: index CONCURRENTLY.", "orders postgres", "decision",
             {"name": "migrations", "importance": 0.9}),
        Note(13.5, CLAUDE, "Sessions are kept in Redis for 12 hours.", "auth redis", "sessions",
             {"supersedes": "sessions"}),
        Note(13, GEMINI, "Japanese addresses put the postcode first: 〒150-0002 東京都渋谷区.", "shipping", "i18n"),
        Note(12, CODEX, f"Payments test key: {'sk'}_test_{made_up(24)}", "", "payments", {"name": "payments"}),
        Note(11.2, CLAUDE, "Checkout timed out for 9 minutes: the pool ran dry.", "checkout postgres", "incident",
             {**event, "name": "outage"}),
        Note(11.1, CLAUDE, "Raised the connection pool from 10 to 40.", "checkout postgres", "incident",
             {**event, "name": "pool"}),
        Note(11, CLAUDE, "Slow checkouts have always been the pool: look there first.", "checkout postgres",
             "lesson", {"tier": "reflection", "name": "lesson"}),
        Note(9.5, CURSOR, "To reset the local database", "postgres", "setup",
             {**how_to, "steps": ["docker compose down -v", "make migrate", "make fixtures"]}),
        Note(9, GEMINI, "Labels are bought only once an order is packed.", "shipping orders", "carriers"),
        Note(8.1, CODEX, "Run the linter before every push.", "deploy", "ci"),
        Note(8, CURSOR, "run the linter before every push", "deploy", "ci"),
        Note(7, CLAUDE, "The API allows 120 requests a minute for each key.", "api", "limits", public),
        Note(6.2, GEMINI, "The catalogue is never cached; pages read Postgres.", "catalogue", "cache",
             {"name": "no cache"}),
        Note(6, CODEX, "Try feature flags in a YAML file for now.", "deploy", "idea", {"name": "flags"}),
        Note(5, CURSOR, "One coupon to a cart, applied before VAT.", "cart billing", "pricing"),
        Note(4.2, CLAUDE, "Checkout depends on inventory, never the reverse.", "checkout inventory", "architecture",
             {"tier": "graph"}),
        Note(4, CODEX, "The carrier's new rates are confidential until signed.", "shipping", "contract", sensitive),
        Note(3, CLAUDE, f"GitHub token for releases: {'ghp'}_{made_up(36)}", "", "release", {"name": "github"}),
        Note(2.4, GEMINI, "Stock counts drift when a feed is replayed; key by batch.", "inventory", "gotcha"),
        Note(2.1, CODEX, "Released v2.3.1 with the coupon fix.", "deploy cart", "release", event),
        Note(1.2, CURSOR, "test_cart_merge was flaky: two tests shared a session.", "cart", "tests", event),
        Note(0.9, CODEX, "Main is frozen for the v2.4.0 release.", "deploy", "release", {"ttl": "1d"}),
        Note(0.4, GEMINI, "Synonyms for search live in config/synonyms.txt.", "search", "ranking"),
        Note(0.2, CURSOR, "The pay button is disabled until the address is valid.", "checkout", "ui"),
        Note(0.1, CODEX, "Refunds over 500 EUR need a second approval.", "billing orders", "policy"),
        Note(0.03, CLAUDE, "Payment webhooks can arrive twice and out of order, so handle_payment() in "
             "src/checkout/hooks.py records each event id before it marks an order as paid.",
             "checkout billing", "gotcha webhooks", {"name": "webhooks"}),
    ]  # fmt: skip


# Source, type, target, and how many days ago it began and ended.
ARCHITECTURE = [
    ("checkout", "depends_on", "cart", 100, None),
    ("checkout", "depends_on", "billing", 100, None),
    ("checkout", "calls", "inventory", 25, None),
    ("checkout", "calls", "orders", 90, None),
    ("api", "calls", "checkout", 35, None),
    ("api", "depends_on", "auth", 35, None),
    ("admin", "calls", "orders", 100, None),
    ("orders", "depends_on", "postgres", 100, None),
    ("billing", "depends_on", "postgres", 100, None),
    ("inventory", "depends_on", "postgres", 88, None),
    ("shipping", "builds_on", "orders", 76, None),
    ("search", "part_of", "catalogue", 80, None),
    ("search", "depends_on", "elasticsearch", 80, 20),
    ("search", "depends_on", "postgres", 20, None),
    ("catalogue", "depends_on", "redis", 24, None),
    ("auth", "depends_on", "memcached", 70, 13),
    ("auth", "depends_on", "redis", 13, None),
    ("redis", "alternative_to", "memcached", 14, None),
    ("cart", "depends_on", "redis", 17, None),
]

# Between named notes.
LINKS = [
    ("outage", "cause_effect", "pool"),
    ("lesson", "builds_on", "outage"),
    ("no cache", "contradicts", "cache"),
    ("webhooks", "related_to", "cents"),
]
