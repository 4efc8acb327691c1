"""Execute notebooks with papermill, several at a time."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import nbformat
import papermill
from jupyter_client.manager import KernelManager

from rplib.errors import InputError
from rplib.files import SOURCE

log = logging.getLogger("rplib")
_SHOWN_UNRUN = Path("notebooks/paper_on_colab.ipynb")  # it trains for hours, and builds the book
# Kernels run side by side, and threads that wait for a busy core slow training twentyfold.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_AFRESH = "get_ipython().reset(); __import__('rplib.memory').memory.tune_for_a_job()"


class _Kernel(KernelManager):
    """A kernel that closes the connections which papermill leaves open."""

    def client(self, **options: Any) -> Any:
        self.latest = super().client(**options)
        return self.latest

    def afresh(self) -> None:
        """Forget every variable, and count cells from one. What was imported stays in memory."""
        client = self.blocking_client()
        client.start_channels(hb=False)
        try:
            client.wait_for_ready(60)
            client.execute(_AFRESH, silent=True, reply=True)
        finally:
            client.stop_channels()


def executed(
    profile: str,
    names: list[Path],
    shared: bool = True,
    done: Callable[[Path, Any], None] | None = None,
) -> dict[Path, Any]:
    """Execute some notebooks, and return each under its path. ``done`` is given each as it ends.

    Kernels are ``shared``, which saves importing and scoring the same things for each notebook.
    Otherwise each has its own, as it has for a reader.
    """
    workers, idle = min(os.cpu_count() or 1, len(names), 4), SimpleQueue[_Kernel]()

    @contextmanager
    def borrowed() -> Iterator[_Kernel]:
        kernel = idle.get()
        try:
            yield kernel
        finally:
            idle.put(kernel)

    def one(name: Path) -> Any:
        with borrowed() if shared else _started() as kernel:
            notebook = _execute(name, profile, kernel)
        if done:
            done(name, notebook)
        return notebook

    with ExitStack() as kernels, ThreadPoolExecutor(workers or 1) as pool:
        for _ in range(workers if shared else 0):
            idle.put(kernels.enter_context(_started()))
        return dict(zip(names, pool.map(one, names), strict=True))


def without(notebook: Any, *tags: str) -> Any:
    """Remove the cells that have any of some tags."""
    notebook.cells = [c for c in notebook.cells if not {*tags} & {*c.metadata.get("tags", [])}]
    return notebook


@contextmanager
def _started() -> Iterator[_Kernel]:
    with tempfile.TemporaryDirectory() as sockets:
        # Local sockets cannot clash as ports do, and other users cannot listen to them.
        local = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
        client = "jupyter_client.asynchronous.AsyncKernelClient"
        kernel = _Kernel(kernel_name="python3", client_class=client, **local)
        no_history = ["--HistoryManager.hist_file=:memory:"]
        kernel.start_kernel(extra_arguments=no_history, env=os.environ | _ONE_THREAD)
        try:
            yield kernel
        finally:
            kernel.shutdown_kernel(now=True)


def _execute(name: Path, profile: str, kernel: _Kernel) -> Any:
    notebook = nbformat.read(SOURCE / name, 4)
    if name == _SHOWN_UNRUN:
        return notebook
    log.info("Executing %s", name.stem)
    # The set-up cell is for readers. On Colab it would otherwise run in every kernel.
    for cell in notebook.cells:
        if "set-up" in cell.metadata.get("tags", []):
            cell.source, cell.execution_count = "", None
    kernel.afresh()
    try:
        notebook = papermill.execute_notebook(
            notebook,
            None,
            {"profile": profile},
            kernel_name="python3",
            progress_bar=False,
            coalesce_streams=True,  # otherwise timing decides how printed lines are grouped
            km=kernel,
        )
    except papermill.PapermillExecutionError as error:
        raise InputError(
            f"{name} failed in cell {error.cell_index}: {error.ename}: {error.evalue}"
        ) from error
    finally:
        kernel.latest.stop_channels()
    # The page shows one parameters cell, with the profile that it was built from.
    for cell in without(notebook, "injected-parameters").cells:
        if "parameters" in cell.metadata["tags"]:
            cell.source = cell.source.replace('profile = "default"', f'profile = "{profile}"')
    return notebook
