"""What Lockleaf works out from memories without a language model: skills, preferences and a glossary."""
