"""One reader for each language: what binds a name, what uses one, and where an import leads."""
