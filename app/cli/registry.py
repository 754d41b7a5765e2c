"""Every command as `module:function`, in help's order. A bare module name is in `app.cli.commands`."""

SECTIONS: dict[str, dict[str, str]] = {
    "Vault": {
        "init": "creating:init",
        "unlock": "locking:unlock",
        "lock": "locking:lock",
        "status": "locking:status",
        "doctor": "doctor:doctor",
        "passwd": "keys:passwd",
        "recover": "creating:recover",
        "rekey": "keys:rekey",
        "model": "model:model",
        "demo": "app.demo.command:demo",
    },
    "Memories": {
        "remember": "remember:remember",
        "recall": "recall:recall",
        "briefing": "briefing:briefing",
        "tidy": "briefing:tidy",
        "communities": "communities:communities",
        "show": "show:show",
        "forget": "forget:forget",
        "undo": "forget:undo",
        "revert": "forget:revert",
        "preferences": "learning:preferences",
        "glossary": "learning:glossary",
        "import": "importing:import_files",
        "ingest": "ingest:ingest",
        "export": "export:export",
    },
    "Runs": {
        "runs": "runs:runs",
        "pipeline": "pipeline:pipeline",
    },
    "Secrets": {
        "reveal": "reveal:reveal",
        "run": "run:run",
        "approvals": "approvals:approvals",
        "audit": "audit:audit",
    },
    "Policy and retention": {
        "policy": "policy:policy",
        "projects": "projects:projects",
        "reclassify": "policy:reclassify",
        "exposed": "exposed:exposed",
        "retention": "retention:retention",
        "archive": "archive:archive",
        "purge": "retention:purge",
        "gc": "gc:gc",
    },
    "Backup and sync": {
        "backup": "backup:backup",
        "restore": "backup:restore",
        "check": "backup:check",
        "sync": "sync:sync",
        "join": "sync:join",
    },
    "Agents and scripts": {
        "connect": "connect:connect",
        "mcp": "mcp:mcp",
        "hook": "hook:hook",
        "call": "call:call",
        "events": "events:events",
        "completion": "completion:completion",
    },
}

COMMANDS = {name: place for section in SECTIONS.values() for name, place in section.items()}
