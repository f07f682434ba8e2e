"""The default scorers' networks (BERT, XLM-R and DeBERTa-v3), run straight on torch. Import it only when one is needed.

Importing transformers takes longer than answering a question. This also pads no text, and in the last layer works out
only the token that a classifier reads.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn import functional

from .compact import Linear, in_eight_bits, precision

_BATCH = 512
"""Tokens. A batch of this size stays in the processor's cache from one step to the next."""
_HEADS = {
    "bert": ("pooler.dense", torch.tanh, "classifier"),
    "xlm-roberta": ("classifier.dense", torch.tanh, "classifier.out_proj"),
    "deberta-v2": ("pooler.dense", functional.gelu, "classifier"),
}


class _Layer(NamedTuple):
    project: Linear
    """Queries, keys and values, side by side."""
    distances: Any
    """DeBERTa's query and key for each distance between two tokens, or None."""
    mix: Linear
    first_norm: Linear
    widen: Linear
    narrow: Linear
    second_norm: Linear


class Network:
    def __init__(self, folder: Path, device: str, longest: int, between: Callable[[], None]) -> None:
        """Texts are cut to `longest` tokens. `between` is called before each layer is loaded, and may raise."""
        self.config = config = json.loads((folder / "config.json").read_bytes())
        self.precision, self._device = precision(device), device
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(longest)
        self._weights = {
            name.removeprefix("bert.").removeprefix("roberta.").removeprefix("deberta."): weights
            for name, weights in load_file(folder / "model.safetensors", device).items()
        }
        self._heads, self._entrance = config["num_attention_heads"], self._norm("embeddings.LayerNorm")
        table = self._weights.get("encoder.rel_embeddings.weight")
        table = None if table is None else self._norm("encoder.LayerNorm")(table.float())
        self._buckets = None if table is None else _buckets(longest, config["position_buckets"] // 2).to(device)
        self._layers = []
        for number in range(config["num_hidden_layers"]):
            between()
            self._layers.append(self._layer(f"encoder.layer.{number}.", table))

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        pool, bend, classify = _HEADS[self.config["model_type"]]
        firsts = torch.cat([self._read(batch, whole=False) for batch in self._batches(pairs)])
        rows: list[list[float]] = self._exact(classify)(bend(self._exact(pool)(firsts))).tolist()
        return rows

    def means(self, texts: Sequence[str]) -> Any:
        """For each text, the mean of its tokens' vectors."""
        read = (self._read(batch, whole=True).split(list(map(len, batch))) for batch in self._batches(texts))
        return torch.stack([tokens.mean(dim=0) for batch in read for tokens in batch]).cpu().numpy()

    def _batches(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> Iterator[list[Any]]:
        batch: list[Any] = []
        for text in texts:
            batch.append(self._tokenizer.encode(text) if isinstance(text, str) else self._tokenizer.encode(*text))
            if sum(map(len, batch)) >= _BATCH:
                yield batch
                batch = []
        if batch:
            yield batch

    def _read(self, batch: list[Any], *, whole: bool) -> Any:
        """The texts' tokens end to end, or unless `whole`, the first of each."""
        lengths = list(map(len, batch))
        with torch.inference_mode():
            tokens = self._entrance(self._embedded(batch))
            for layer in self._layers:
                rows = None if whole or layer is not self._layers[-1] else 1
                seen = torch.cat([self._attend(layer, own, rows) for own in layer.project(tokens).split(lengths)])
                tokens = torch.cat([own[:rows] for own in tokens.split(lengths)]) if rows else tokens
                tokens = layer.first_norm(layer.mix(seen).add_(tokens))
                tokens = layer.second_norm(layer.narrow(functional.gelu(layer.widen(tokens))).add_(tokens))
        return tokens

    def _embedded(self, batch: list[Any]) -> Any:
        first = self.config["pad_token_id"] + 1 if self.config["model_type"] == "xlm-roberta" else 0
        rows = {
            "word": [id_ for each in batch for id_ in each.ids],
            "token_type": [side * (self.config["type_vocab_size"] > 1) for each in batch for side in each.type_ids],
            "position": [first + at for each in batch for at in range(len(each))],
        }
        tables = {kind: self._weights.get(f"embeddings.{kind}_embeddings.weight") for kind in rows}
        return sum(table[rows[kind]].float() for kind, table in tables.items() if table is not None)

    def _attend(self, layer: _Layer, text: Any, rows: int | None) -> Any:
        """What the first `rows` tokens of one text take from all of them."""
        query, key, value = text.view(len(text), 3, self._heads, -1).permute(1, 2, 0, 3)
        query, bias, scale = query[:, :rows], None, 1 / math.sqrt(query.shape[-1])
        if self._buckets is not None:
            apart, scale = self._buckets[: len(text), : len(text)], scale / math.sqrt(3)
            reach, middle = int(apart[-1, 0]), layer.distances.shape[-1] // 2
            queries, keys = layer.distances[..., middle - reach : middle + reach + 1].float() * scale
            ahead = (query @ keys).gather(-1, (reach + apart[:rows]).expand(self._heads, -1, -1))
            back = (key @ queries).gather(-1, (reach - apart[:, :rows]).expand(self._heads, -1, -1))
            bias = ahead.add_(back.transpose(1, 2))[None]
        seen = functional.scaled_dot_product_attention(query[None], key[None], value[None], bias, scale=scale)
        return seen[0].transpose(0, 1).flatten(1)

    def _layer(self, name: str, table: Any) -> _Layer:
        parts = [f"{name}attention.self.{part}{'_proj' * (table is not None)}" for part in ("query", "key", "value")]
        distances = None
        if table is not None:  # worked out once: for each text, it would cost as much as reading a short one
            both = self._exact(*parts[:2])(table)
            distances = both.view(len(table), 2, self._heads, -1).permute(1, 2, 3, 0).half().contiguous()
        return _Layer(
            self._quick(*parts),
            distances,
            self._quick(f"{name}attention.output.dense"),
            self._norm(f"{name}attention.output.LayerNorm"),
            self._quick(f"{name}intermediate.dense"),
            self._quick(f"{name}output.dense"),
            self._norm(f"{name}output.LayerNorm"),
        )

    def _joined(self, names: Sequence[str], part: str) -> Any:
        return torch.cat([self._weights[f"{name}.{part}"] for name in names]).float()

    def _exact(self, *names: str) -> Linear:
        return partial(functional.linear, weight=self._joined(names, "weight"), bias=self._joined(names, "bias"))

    def _quick(self, *names: str) -> Linear:
        if self.precision != "int8":
            return self._exact(*names)
        return in_eight_bits([self._weights.pop(f"{name}.weight") for name in names], self._joined(names, "bias"))

    def _norm(self, name: str) -> Linear:
        weight, bias, eps = self._joined([name], "weight"), self._joined([name], "bias"), self.config["layer_norm_eps"]
        return partial(functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=eps)


def _buckets(longest: int, exact: int) -> Any:
    """How far each token is after each other, as DeBERTa counts: past `exact`, in ever wider steps."""
    apart = torch.arange(longest)[:, None] - torch.arange(longest)
    wide = torch.ceil(torch.log(apart.abs() / exact) / math.log((longest - 1) / exact) * (exact - 1)) + exact
    return torch.where(apart.abs() <= exact, apart, wide.clamp(0, 2 * exact - 1).long() * apart.sign())
