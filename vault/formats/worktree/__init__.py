"""Asks git what has become of files, symbols and branches in a worktree."""
