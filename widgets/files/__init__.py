"""The rows of the Files view."""
