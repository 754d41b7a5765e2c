"""When memories and run graphs expire."""
