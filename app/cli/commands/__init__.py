"""One module for each group of commands. `app.cli.registry` names them, so only the one that runs loads."""
