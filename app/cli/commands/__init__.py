"""One module for each group of commands. `app.cli.table` names them, and loads only the one that runs."""
