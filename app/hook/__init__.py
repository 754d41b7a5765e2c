"""`lockleaf hook`. A client waits for it, so its usual path needs the standard library alone."""
