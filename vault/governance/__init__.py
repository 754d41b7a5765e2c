"""Who may read what, and for how long it is kept."""
