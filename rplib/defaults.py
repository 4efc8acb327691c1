"""Defaults that a public call shares with the code behind it, which is too slow to import early."""

#: The least similarity of meaning that our method of rewriting keeps.
SIMILARITY = 0.85
