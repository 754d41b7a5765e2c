"""Keys and ciphertext. Every primitive comes from `cryptography`."""
