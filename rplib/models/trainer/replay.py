"""Replay a training step from CUDA graphs.

A step on 16 messages is about a thousand small kernels, which a GPU finishes sooner than Python
can launch them. A graph launches them all at once.
"""

from collections.abc import Callable

import torch
from torch import Tensor


class Replayed:
    """Call ``step`` on a GPU's tensors through one graph for each set of shapes.

    The step may not copy to or from the host, and must leave no new tensor behind but its result,
    which holds until the next call: all the graphs share their working memory.
    """

    def __init__(self, step: Callable[..., Tensor]) -> None:
        self.step, self.warm = step, False
        self.pool, self.stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        self.graphs: dict[tuple, tuple[torch.cuda.CUDAGraph, list[Tensor], Tensor]] = {}

    def __call__(self, *inputs: Tensor) -> Tensor:
        """Take one step."""
        if not self.warm:
            return self._warm_up(inputs)
        shapes = tuple(each.shape for each in inputs)
        if shapes not in self.graphs:
            graph, slots = torch.cuda.CUDAGraph(), [each.clone() for each in inputs]
            with torch.cuda.graph(graph, self.pool, self.stream):
                result = self.step(*slots)
            self.graphs[shapes] = graph, slots, result
        graph, slots, result = self.graphs[shapes]
        for slot, each in zip(slots, inputs, strict=True):
            slot.copy_(each)
        graph.replay()
        return result

    def _warm_up(self, inputs: tuple[Tensor, ...]) -> Tensor:
        """Run the step itself, so that what it creates only once stays out of the graphs."""
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            result = self.step(*inputs)
        torch.cuda.synchronize()
        self.warm = True
        return result
