"""Side-by-side timings of rplib and what a user would otherwise pick."""
