"""A profile is the list of runs that a book is built from. Each study adds its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rplib.defaults import PROFILES
from rplib.errors import check_name
from rplib.registry import Registry
from rplib.runs.kinds import Kind
from rplib.runs.spec import RunSpec


@dataclass(frozen=True)
class Study:
    """A part of the book: its ``runs`` in each profile, and the ``kinds`` of record it adds."""

    runs: Mapping[str, Callable[[], list[RunSpec]]]
    kinds: Mapping[str, Kind] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.runs:
            check_name("profile", name, PROFILES)


STUDIES: Registry[Study] = Registry("studies", {})


def profile(name: str) -> list[RunSpec]:
    """Return a profile's specs, in the order in which they run.

    Parameters
    ----------
    name
        ``"smoke"``, ``"default"`` or ``"paper"``.

    Returns
    -------
    list of RunSpec

    Examples
    --------
    >>> print(profile("paper")[-1])
    deberta on tic, recipient_gender, published, seed 2, scored on mdc
    """
    check_name("profile", name, PROFILES)
    lists = (study.runs[name]() for study in STUDIES.values() if name in study.runs)
    return list(dict.fromkeys(spec for specs in lists for spec in specs))
