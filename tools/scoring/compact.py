"""Making a loaded network small and quick on a CPU: 8-bit matrices, and no work repeated for each text."""

import ctypes
import mmap
import platform
import sys
from functools import partial
from typing import Any

_LEVELS = 63
"""Of a weight. With all 127, processors without VNNI overflow their 16-bit sums, and scores differ by machine."""
_SMALLEST = 64 * 64
_DONT_NEED = 4


def precision() -> str:
    """What scorers compute in on this machine's CPU."""
    import torch

    able = platform.machine().lower() in ("x86_64", "amd64") and hasattr(torch.ops.onednn, "qlinear_pointwise")
    return "int8" if able else "float32"


def compact(network: Any) -> None:
    """Convert all but the table of words. It is most of the weights, and only the rows that are used need reading."""
    import torch

    table, on_cpu = network.get_input_embeddings(), network.device.type == "cpu"
    eight = on_cpu and precision() == "int8"
    layers = [each for name, each in network.named_modules() if isinstance(each, torch.nn.Linear) and ".layer" in name]
    layers = [each for each in layers if eight and each.weight.numel() >= _SMALLEST]
    kept = {id(table.weight), *(id(each.weight) for each in layers)}
    for weights in network.parameters():
        if id(weights) not in kept:
            weights.data = weights.data.float()
    table.register_forward_hook(lambda _table, _ids, rows: rows.float())
    with torch.no_grad():
        if on_cpu and getattr(network.config, "share_att_key", False) and len(network.config.pos_att_type) == 2:
            _settle_positions(network.base_model.encoder)
        for layer in layers:
            _quantise(layer)


def _quantise(layer: Any) -> None:
    import torch

    weights = layer.weight.to(torch.float32, copy=True)
    steps = weights.abs().amax(dim=1).clamp_min(1e-8) / _LEVELS
    packed = torch.ops.onednn.qlinear_prepack(weights.div_(steps[:, None]).round_().to(torch.int8), None)
    bias = torch.zeros_like(steps) if layer.bias is None else layer.bias.data
    layer.forward = partial(_times, packed, steps, torch.zeros(len(steps), dtype=torch.long), bias)
    _forget(layer.weight)
    layer.weight.data = torch.empty(0)


def _times(packed: Any, steps: Any, zeros: Any, bias: Any, given: Any) -> Any:
    """Each token has a scale of its own. With one for the batch, a few huge values would flatten all the others."""
    import torch

    rows = given.reshape(-1, given.shape[-1])
    step = rows.abs().amax(dim=1, keepdim=True).clamp_min_(1e-8).div_(127)
    levels = torch.addcdiv(torch.tensor(128.5), rows, step).to(torch.uint8)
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


def _settle_positions(encoder: Any) -> None:
    """DeBERTa projects all 512 relative positions for each batch, which costs as much as reading a short text."""
    from torch.nn.functional import linear

    positions = encoder.get_rel_embedding()
    for attention in (layer.attention.self for layer in encoder.layer):
        keys, queries = (
            linear(positions, each.weight.float(), each.bias).view(len(positions), attention.num_attention_heads, -1)
            for each in (attention.key_proj, attention.query_proj)
        )
        attention.disentangled_attention_bias = partial(
            _position_scores, keys.permute(1, 2, 0).half(), queries.permute(1, 2, 0).half()
        )


def _position_scores(keys: Any, queries: Any, query: Any, key: Any, relative: Any, _table: Any, factor: int) -> Any:
    """As transformers computes them, but only for the distances that occur."""
    heads, width, count = keys.shape
    length = query.shape[1]
    reach = min(int(relative.max()), count // 2 - 1)
    distances = relative.reshape(length, length).clamp(-reach, reach)

    def scores(tokens: Any, table: Any, places: Any) -> Any:
        near = table[:, :, count // 2 - reach : count // 2 + reach + 1].float() / (width * factor) ** 0.5
        found = (tokens.view(-1, heads, length, width) @ near).flatten(0, 1)
        return found.gather(-1, places.expand(len(found), -1, -1))

    return scores(query, keys, reach + distances) + scores(key, queries, reach - distances).transpose(1, 2)
