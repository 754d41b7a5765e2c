"""Every operation, declared once: its name, request and reply. Light to import."""
