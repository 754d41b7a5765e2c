"""The handlers of operations, a package or module for each feature."""
