"""Let ``python -m rplib`` stand for the ``rplib`` command."""

from rplib.cli import launch

launch()
