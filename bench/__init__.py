"""Measurements. Speeds are ratios to a peer in the same run."""
