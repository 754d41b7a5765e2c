"""The rules of who may read what and for how long. None of them needs a call."""
