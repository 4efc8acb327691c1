"""The one exception that stands for a user's mistake, and the checks that raise it."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Real


class InputError(ValueError):
    """Bad input or a missing resource. The message names the cause and the remedy."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """Build the error for a name that is not among the choices."""
    choices = list(choices)
    close = get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")


def check_name(kind: str, name: object, choices: Collection[str]) -> None:
    """Refuse a name that is not among the choices."""
    if not isinstance(name, str) or name not in choices:
        raise unknown(kind, name, choices)


def check_probability(name: str, value: object) -> None:
    """Refuse anything but a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} is a probability: give a value from 0 to 1, not {value!r}.")


def check_seed(seed: object) -> None:
    """Refuse anything that NumPy, scikit-learn or PyTorch would not take as a seed."""
    if type(seed) is not int or not 0 <= seed < 2**32:
        raise InputError(f"A seed is a whole number from 0 to {2**32 - 1}, not {seed!r}.")
