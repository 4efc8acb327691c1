"""Choose the device, the precision and the memory budget."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rplib import memory
from rplib.errors import InputError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


def device() -> torch.device:
    """Return the GPU if there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def precision() -> torch.dtype:
    """Return the narrowest type that the device multiplies natively, or ``RPLIB_PRECISION``."""
    if name := os.environ.get("RPLIB_PRECISION"):
        if name not in PRECISIONS:
            raise InputError(f"Set RPLIB_PRECISION to one of {', '.join(PRECISIONS)}.")
        return PRECISIONS[name]
    if torch.cuda.is_available():
        # A T4 says that it supports bfloat16, but only emulates it.
        return torch.bfloat16 if torch.cuda.get_device_capability()[0] >= 8 else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def pass_tokens() -> int:
    """Return how many tokens go through the network at once. Larger batches take several passes."""
    setting = os.environ.get("RPLIB_PASS_TOKENS", "4096" if torch.cuda.is_available() else "1024")
    if not setting.isdecimal():
        raise InputError("Set RPLIB_PASS_TOKENS to a whole number, such as 512.")
    return int(setting)


def describe() -> dict[str, object]:
    """Return what a run record says about where an encoder ran."""
    return {
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        "precision": str(precision()).removeprefix("torch."),
        "threads": torch.get_num_threads(),
    }


def tune_process() -> None:
    """Keep what a CPU would otherwise rebuild at every step: freed memory and compiled kernels."""
    # oneDNN compiles a kernel for each shape, and bucketed batches overflow its default cache.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "4096")
    memory.keep_freed()


@contextmanager
def explained_memory_errors() -> Iterator[None]:
    """Turn running out of memory into a message that names the setting to lower."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        known = isinstance(error, torch.OutOfMemoryError | MemoryError)
        if not known and "DefaultCPUAllocator" not in str(error):
            raise
        raise InputError(
            f"Out of memory. Lower RPLIB_PASS_TOKENS (now {pass_tokens()}) and run again. "
            "The batches stay the same, and training resumes from its checkpoint."
        ) from error
