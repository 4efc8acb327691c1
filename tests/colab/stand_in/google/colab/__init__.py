"""A stand-in for Colab's own package, which every kernel there has imported."""


def load_ipython_extension(shell):
    """Let a kernel import this package as it starts."""
