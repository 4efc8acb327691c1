"""Recipient profiling: what a message reveals about the person it is sent to."""

from rplib.api import book, describe, evaluate, run
from rplib.errors import InputError

__all__ = ["InputError", "book", "describe", "evaluate", "run"]
