"""Matrices in 8 bits, which are small and quick on a CPU."""

import ctypes
import mmap
import platform
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

Linear = Callable[[Any], Any]

_LEVELS = 63
"""Of a weight. With all 127, processors without VNNI overflow their 16-bit sums, and scores differ by machine."""
_SMALLEST = 64 * 64
_DONT_NEED = 4


def precision(device: str) -> str:
    """What scorers compute in there."""
    import torch

    able = platform.machine().lower() in ("x86_64", "amd64") and hasattr(torch.ops.onednn, "qlinear_pointwise")
    return "int8" if able and torch.device(device).type == "cpu" else "float32"


def compact(network: Any) -> None:
    """Convert a network of transformers, but for its table of words: only the rows that are used need reading."""
    import torch

    table, eight = network.get_input_embeddings(), precision(str(network.device)) == "int8"
    layers = [each for name, each in network.named_modules() if isinstance(each, torch.nn.Linear) and ".layer" in name]
    layers = [each for each in layers if eight and each.weight.numel() >= _SMALLEST]
    kept = {id(table.weight), *(id(each.weight) for each in layers)}
    for weights in network.parameters():
        if id(weights) not in kept:
            weights.data = weights.data.float()
    table.register_forward_hook(lambda _table, _ids, rows: rows.float())
    for layer in layers:
        bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.data
        layer.forward = in_eight_bits([layer.weight.data], bias)
        layer.weight.data = torch.empty(0)


def in_eight_bits(matrices: Sequence[Any], bias: Any) -> Linear:
    """One layer that gives the outputs of these matrices side by side. They must not be read again."""
    import torch

    weights = torch.cat(list(matrices)).float()
    steps = _largest(weights) / _LEVELS
    packed = torch.ops.onednn.qlinear_prepack(weights.div_(steps[:, None]).round_().to(torch.int8), None)
    for matrix in matrices:
        _forget(matrix)
    return partial(_times, packed, steps, torch.zeros(len(steps), dtype=torch.long), bias)


def _largest(rows: Any) -> Any:
    return rows.amax(dim=1).maximum(-rows.amin(dim=1)).clamp_min_(1e-8)


def _times(packed: Any, steps: Any, zeros: Any, bias: Any, given: Any) -> Any:
    """Each token has a scale of its own. With one for the batch, a few huge values would flatten all the others."""
    import torch

    rows = given.reshape(-1, given.shape[-1])
    step = _largest(rows)[:, None].div_(127)
    levels = rows.div(step).add_(128.5).to(torch.uint8)
    found = torch.ops.onednn.qlinear_pointwise(
        levels, 1.0, 128, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return torch.addcmul(bias, found, step, out=found).view(*given.shape[:-1], -1)


def _forget(weights: Any) -> None:
    """The weights' file stays mapped for its table of words, so the pages of a spent matrix would stay in memory."""
    first = -(-weights.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    size = (weights.data_ptr() + weights.nbytes - first) // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and size > 0:
        ctypes.CDLL(None).madvise(ctypes.c_void_p(first), ctypes.c_size_t(size), _DONT_NEED)
