"""Drive as Colab has it: what is written reaches ``STAND_IN_DRIVE`` only when it is flushed."""

import os
import shutil
from pathlib import Path

_mounted = []


def mount(mountpoint):
    if Path(mountpoint).exists() and any(Path(mountpoint).iterdir()):
        raise ValueError("the mount point holds files")
    shutil.copytree(os.environ["STAND_IN_DRIVE"], mountpoint, dirs_exist_ok=True)
    _mounted.append(mountpoint)


def flush_and_unmount():
    mountpoint = _mounted.pop()
    shutil.copytree(mountpoint, os.environ["STAND_IN_DRIVE"], dirs_exist_ok=True)
    shutil.rmtree(mountpoint)
    print("Flushed")
