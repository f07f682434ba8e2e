"""Running a cross-encoder: loaded once a process, on first use, and never heard on the terminal."""

import ctypes
import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from delvegraph.errors import ScorerUnavailable
from delvegraph.text import clean

# Read when torch is imported. Spinning threads would take the cores from a language model on the same machine.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# It would keep compiled kernels for a thousand shapes of batch, and nearly every batch has a new shape.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")

Pair = tuple[str, str]
Loaded = TypeVar("Loaded")

_MAX_TOKENS = 512
_MAX_CHARACTERS = 4000  # more than fits in the tokens, so a huge text costs nothing to cut
_BATCH_BYTES = 4000
_REMEMBERED = 50_000

_encoders: dict[str, "Encoder"] = {}
# One for all models: torch uses every core for one batch, and batches side by side would only add up their memory.
TURN = threading.RLock()


class Encoder:
    """One loaded model, with the scores that it has given."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model = _load(name)
        config = self._model.model.config
        self.labels = [str(label).lower() for _, label in sorted(config.id2label.items())]
        self.vocabulary = int(config.vocab_size)
        self._known: dict[int, list[float]] = {}

    def logits(self, pairs: Sequence[Pair]) -> list[list[float]]:
        """One row of logits for each pair."""
        rows: dict[Pair, list[float]] = {}
        with TURN:
            rows |= {pair: self._known[hash(pair)] for pair in pairs if hash(pair) in self._known}
        new = [pair for pair in dict.fromkeys(pairs) if pair not in rows]
        for batch in _batches(new):
            with TURN:
                if len(self._known) > _REMEMBERED:
                    self._known.clear()
                for pair, row in zip(batch, self._run(batch), strict=True):
                    rows[pair] = self._known[hash(pair)] = row
        if new:
            _release_memory()
        return [rows[pair] for pair in pairs]

    def _run(self, batch: list[Pair]) -> list[list[float]]:
        texts = [[clean(text[:_MAX_CHARACTERS]) for text in pair] for pair in batch]
        try:
            found = self._model.predict(texts, batch_size=len(texts), show_progress_bar=False, convert_to_tensor=True)
            rows: list[list[float]] = found.float().reshape(len(texts), -1).tolist()
        except Exception as error:  # torch and the tokenizers have no common error type
            raise ScorerUnavailable(f"The model {self.name} failed to run: {cause_of(error)}. Try again.") from error
        return rows


def encoder(name: str) -> Encoder:
    """The process's one copy of a model: a hub name or a folder."""
    with TURN:
        if name not in _encoders:
            try:
                _encoders[name] = Encoder(name)
            except Exception as error:  # the hub, safetensors and torch have no common error type
                raise ScorerUnavailable(
                    f"The model {name} cannot be loaded: {cause_of(error)}. Check its name and the connection to the"
                    " Hugging Face hub, or set verifier_model or ranker_model to a local folder."
                ) from error
        return _encoders[name]


def _release_memory() -> None:
    """glibc keeps what a batch has freed, in a heap for each thread, so a process would grow with every question."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def cause_of(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")


def _batches(pairs: list[Pair]) -> Iterator[list[Pair]]:
    """Pairs of like length together, since a batch is padded to its longest; few, if they are long."""
    batch: list[Pair] = []
    for size, pair in sorted((len("".join(pair).encode(errors="replace")), pair) for pair in pairs):
        if batch and size * (len(batch) + 1) > _BATCH_BYTES:
            yield batch
            batch = []
        batch.append(pair)
    if batch:
        yield batch


def _load(name: str) -> Any:
    def load(**options: Any) -> Any:
        import torch
        from sentence_transformers import CrossEncoder

        return CrossEncoder(name, activation_fn=torch.nn.Identity(), model_kwargs={"dtype": "auto"}, **options)

    model = ready(load, lambda loaded: loaded.model)
    model.max_seq_length = min(model.max_seq_length or _MAX_TOKENS, _MAX_TOKENS)
    return model


def ready(load: Callable[..., Loaded], network_of: Callable[[Loaded], Any]) -> Loaded:
    """Load weights in silence, from the cache where they are in it, at the precision that this machine is fast at."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        for library in ("sentence_transformers", "huggingface_hub"):
            logging.getLogger(library).setLevel(logging.ERROR)
        try:
            loaded = load(local_files_only=True)
        except (OSError, ValueError):  # not in the cache yet, or only in part
            loaded = load()
        network = network_of(loaded)
        _set_precision(network, torch.bfloat16 if _fast_at_bfloat16(network.device.type) else torch.float32)
    return loaded


def _fast_at_bfloat16(device: str) -> bool:
    """Elsewhere bfloat16 is emulated, several times slower than float32."""
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
    return device == "cpu" and native is not None and bool(native())


def _set_precision(network: Any, dtype: Any) -> None:
    """Convert all but the table of words. It is most of the weights, and only the rows that are used need reading."""
    table = network.get_input_embeddings()
    for weights in network.parameters():
        if weights is not table.weight:
            weights.data = weights.data.to(dtype)
    table.register_forward_hook(lambda _table, _ids, rows: rows.to(dtype))
