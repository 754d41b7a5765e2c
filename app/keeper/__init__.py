"""The keeper: the one process that opens the vault, and serves its clients on a socket."""
