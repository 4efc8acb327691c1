"""Values that the public calls share with the code behind them, which is slow to import."""

PROFILES = ("smoke", "default", "paper")
#: The least similarity of meaning that our method of rewriting keeps.
SIMILARITY = 0.85
