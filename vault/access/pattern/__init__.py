"""The pattern language: `parser` reads it, and `matcher` runs it over a `view` of any spaces."""
