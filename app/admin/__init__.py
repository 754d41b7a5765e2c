"""What a person does to a vault from outside the keeper: start and stop it, restore, rekey, join."""
