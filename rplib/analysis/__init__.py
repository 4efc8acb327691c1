"""Pure functions from run records to tidy data frames. Nothing here imports torch."""
