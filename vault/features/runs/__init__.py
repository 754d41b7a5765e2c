"""Runs and their graphs: findings, queries, inference, isolation, retention and ending."""
