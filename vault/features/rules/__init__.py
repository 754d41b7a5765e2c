"""Rules: which are in force, which fit in a briefing, and the reviewer's confirmation."""
