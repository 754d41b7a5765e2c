"""The one door: the call that a handler gets, the gate that it reads through, and the writer."""
