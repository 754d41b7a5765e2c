"""One place for each file of a project: its memories, rules, sessions, findings and code."""
