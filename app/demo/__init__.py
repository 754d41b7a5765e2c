"""`lockleaf demo`: the real app on a throw-away vault."""
