"""Every operation, declared once. Light to import: handlers are named here, not loaded."""
