"""The queue of requests that wait for a person."""
