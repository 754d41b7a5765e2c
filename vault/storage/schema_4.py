"""What format 4 changes in format 3's tables. Once landed, it changes only through a later migration."""

_INJECTED = """SELECT row_number() OVER (ORDER BY name) AS entry, value AS given FROM local
    WHERE name GLOB 'injected:*'"""

STATEMENTS = (
    # The feed. An item's `node` is a key in `nodes`, or was one.
    """CREATE TABLE feed (
        key INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, kind TEXT NOT NULL, agent TEXT, project TEXT,
        client TEXT NOT NULL, session TEXT NOT NULL, subagent TEXT NOT NULL, moment TEXT,
        size INTEGER NOT NULL)""",
    "CREATE INDEX feed_by_time ON feed (at)",
    "CREATE INDEX feed_by_session ON feed (session) WHERE session != ''",
    """CREATE TABLE feed_items (
        entry INTEGER, place INTEGER, node INTEGER NOT NULL, replaced INTEGER,
        PRIMARY KEY (entry, place)) WITHOUT ROWID""",
    "CREATE INDEX feed_items_by_node ON feed_items (node)",
    # Format 3 kept what hooks gave in `local`.
    f"""INSERT INTO feed SELECT entry, unixepoch(given ->> 'at'),
        iif(given ->> 'moment' IN ('prompt', 'file'), 'injected', 'briefed'), given ->> 'client',
        given ->> 'project', given ->> 'client', given ->> 'session', ifnull(given ->> 'subagent', ''),
        given ->> 'moment', (SELECT count(*) FROM json_each(given, '$.ids') JOIN nodes ON nodes.id = atom)
        FROM ({_INJECTED})""",
    f"""INSERT INTO feed_items SELECT entry, ids.key, nodes.key, NULL
        FROM ({_INJECTED}), json_each(given, '$.ids') ids JOIN nodes ON nodes.id = ids.atom""",
    "DELETE FROM local WHERE name GLOB 'injected:*'",
    "DROP TABLE activity",
)
