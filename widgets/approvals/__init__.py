"""Requests that wait for a person, and the dialogs that answer them."""
