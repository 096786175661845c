"""Which documents are compared, which count as one, and what is held equal."""
