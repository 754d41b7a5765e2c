"""Format 1. Once released, it changes only through a later migration.

`changes` is the truth. A `body` is what a subject's changes add up to, and the columns beside it
repeat what queries need. Times in columns are seconds since 1970.
"""

# A query must repeat these word for word to use their index.
AUDIT_APPROVAL = "iif(json_valid(details), json_extract(details, '$.approval'), NULL)"
AUDIT_IS_OUTCOME = "event IN ('approved', 'denied', 'revoked', 'request_expired', 'write_failed')"

STATEMENTS = (
    "CREATE TABLE local (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    """CREATE TABLE changes (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, stamp INTEGER NOT NULL, replica TEXT NOT NULL,
        at REAL NOT NULL, agent TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
        action TEXT NOT NULL, body TEXT NOT NULL, warrant INTEGER)""",
    "CREATE INDEX changes_by_subject ON changes (subject)",
    "CREATE INDEX changes_by_warrant ON changes (warrant) WHERE warrant IS NOT NULL",
    "CREATE TABLE warrants (key INTEGER PRIMARY KEY, statement BLOB NOT NULL, signature BLOB NOT NULL)",
    "CREATE TABLE tombstones (id TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID",
    "CREATE TABLE records (kind TEXT, id TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, id)) WITHOUT ROWID",
    """CREATE TABLE checkouts (
        project TEXT, path TEXT, remote TEXT, mark TEXT, PRIMARY KEY (project, path)) WITHOUT ROWID""",
    """CREATE TABLE nodes (
        key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, space TEXT NOT NULL,
        type TEXT NOT NULL, name TEXT, read_level TEXT NOT NULL, sealed INTEGER NOT NULL,
        tier TEXT NOT NULL, author TEXT NOT NULL, at REAL NOT NULL, importance REAL NOT NULL,
        size INTEGER NOT NULL, hidden INTEGER NOT NULL, recallable INTEGER NOT NULL, superseded_at REAL,
        used_at REAL NOT NULL, expires_at REAL, fate TEXT NOT NULL, sole_user TEXT, relevance REAL NOT NULL,
        archived_at REAL, recorded TEXT NOT NULL, review_at REAL, warned_uptime REAL, erasable_uptime REAL,
        body TEXT NOT NULL)""",
    "CREATE INDEX nodes_by_space ON nodes (space, type, hidden)",
    "CREATE INDEX nodes_by_name ON nodes (name, space) WHERE name IS NOT NULL",
    "CREATE INDEX nodes_to_review ON nodes (review_at) WHERE review_at IS NOT NULL",
    "CREATE INDEX nodes_to_erase ON nodes (erasable_uptime) WHERE erasable_uptime IS NOT NULL",
    "CREATE INDEX nodes_hidden ON nodes (fate) WHERE hidden",
    "CREATE INDEX nodes_sealed ON nodes (space) WHERE sealed",
    """CREATE TABLE facets (
        name TEXT, value TEXT, space TEXT, node INTEGER,
        PRIMARY KEY (name, value, space, node)) WITHOUT ROWID""",
    """CREATE TABLE edges (
        key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, space TEXT NOT NULL, source INTEGER NOT NULL,
        target INTEGER NOT NULL, type TEXT NOT NULL, strength REAL NOT NULL, origin TEXT NOT NULL,
        valid_from TEXT, valid_to TEXT, removed INTEGER NOT NULL)""",
    "CREATE INDEX edges_by_source ON edges (source, type, target)",
    "CREATE INDEX edges_by_target ON edges (target, type, source)",
    "CREATE INDEX edges_by_space ON edges (space, origin)",
    """CREATE TABLE vectors (
        node INTEGER, model TEXT, data BLOB NOT NULL, PRIMARY KEY (node, model)) WITHOUT ROWID""",
    "CREATE VIRTUAL TABLE node_terms USING fts5 (terms, tokenize = 'ascii', columnsize = 0)",
    "INSERT INTO node_terms (node_terms, rank) VALUES ('secure-delete', 1)",
    "CREATE VIRTUAL TABLE term_uses USING fts5vocab (node_terms, 'instance')",
    """CREATE TABLE activity (
        hour INTEGER, space TEXT, kind TEXT, count INTEGER NOT NULL,
        PRIMARY KEY (hour, space, kind)) WITHOUT ROWID""",
    """CREATE TABLE sync_files (
        name TEXT PRIMARY KEY, version TEXT NOT NULL, manifest TEXT NOT NULL, erasures INTEGER NOT NULL,
        checked_at REAL NOT NULL) WITHOUT ROWID""",
    "CREATE TABLE sync_uses (node INTEGER PRIMARY KEY)",
    "CREATE TABLE sync_waiting (kind TEXT NOT NULL, subject TEXT PRIMARY KEY) WITHOUT ROWID",
    """CREATE TABLE audit (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, event TEXT NOT NULL, agent TEXT NOT NULL,
        memory TEXT, space TEXT, details TEXT NOT NULL, hash BLOB NOT NULL)""",
    "CREATE INDEX audit_requests ON audit (seq) WHERE event = 'requested'",
    f"CREATE INDEX audit_outcomes ON audit ({AUDIT_APPROVAL}) WHERE {AUDIT_IS_OUTCOME}",
    "CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT raise(ABORT, 'append-only'); END",
    "CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT raise(ABORT, 'append-only'); END",
)
