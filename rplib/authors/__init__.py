"""Profiling and identifying authors: PAN's systems, their features, corpora and formats."""
