"""What needs the person: finding the facts that are in doubt, and settling them."""
