"""The Inbox: what needs the person."""
