"""A fitted signature: what it reads, how it scores, and its file. Needs no R."""
