"""How the items of the Inbox are drawn."""
