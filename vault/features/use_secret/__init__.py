"""HTTP requests that the keeper makes with a secret, so that the caller never holds it."""
