"""A store as the JSON Lines memory servers see it: entities, their observations, and relations."""
