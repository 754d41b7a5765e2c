"""The keys of the `local` table: this replica's own state, which is never logged or synced.

`Database.set_local` refuses any other. They are stored in vaults, so none may be renamed.
"""

KEYS = {
    "id_key",  # the key from which ids are derived
    "replica",  # this replica's id
    "place",  # where the database was last opened, which tells it from a copy
    "key_generation",  # how many times the keys were changed
    "highest_stamp",  # of any change received
    "uptime",  # seconds that the vault has run
    "session_bytes",  # the room that sessions take
    "terms_version",  # of the keyword index
    "paths_version",  # of the index of files
    "embedding model",  # the one that serves recall
    "policy:held",  # changes of the policy that wait for an upgrade
    *("backup:latest", "backup:project", "backup:scheduled"),
    "capture:settings",  # the folders that capture follows, and the excluded projects
    *("gc:compacted_deletions", "gc:counted_from", "gc:last_report"),
    *("sync:destination", "sync:sent", "sync:known", "sync:last"),
    *("sync:erasures", "sync:first_expiry", "sync:flushed"),
}
PREFIXES = (
    "walk:",  # + a `NodeScan`'s name: its version and position
    "merge:",  # + a duplicate's id: what its survivor gained
    "import:",  # + a hash of an import's id: what it did, for its undo
    "exposed:",  # + a memory's id: a credential that was once in the clear
    "transcript:",  # + a hash of where it lies: how it stood when capture last read it
    *("leak:", "dismissed_leak:"),  # + a hash of where it lies: a credential in a transcript
    "erased_turns:",  # + an erased session's id: the turns that a fork of it must not bring back
    "held_write:",  # + an approval's id: a write that waits for the reviewer
    "visit:",  # + a hash of the caller: what its last briefing covered
    "exported.",  # + a hash of a path: the digest of the export that was written there
    # These go on with a run graph's space id, by which they are deleted along with it.
    "accessed:",  # its last use
    "graph_warning:",  # the notice of its end
    "skipped:",  # a file that an agent was told to skip
    "sync:used:",  # its last use as other replicas know it
)
