"""From a frozen run spec to its record."""
