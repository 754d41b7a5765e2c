"""Reading, merging and keeping the policy."""
