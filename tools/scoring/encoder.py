"""Running a cross-encoder, in batches of like length."""

from collections.abc import Iterator, Sequence
from typing import Any

from delvegraph.errors import ScorerUnavailable, Stop
from delvegraph.text import clean

from ..hub import DOWNLOADS
from .compact import precision
from .loading import TURN, cause_of, default_network, ready, release_memory, resident

Pair = tuple[str, str]

_MAX_TOKENS = 512
_MAX_CHARACTERS = 4000  # more than fits in the tokens, so a huge text costs nothing to cut
_BATCH_BYTES = 4000
_REMEMBERED = 50_000


class _Named:
    """A model of the user's choice, of any architecture that sentence-transformers knows."""

    def __init__(self, name: str) -> None:
        def load(place: str, **options: Any) -> Any:
            import torch
            from sentence_transformers import CrossEncoder

            return CrossEncoder(place, activation_fn=torch.nn.Identity(), model_kwargs={"dtype": "auto"}, **options)

        self._model = model = ready(name, load, lambda loaded: loaded.model)
        model.max_seq_length = min(model.max_seq_length or _MAX_TOKENS, _MAX_TOKENS)
        self.config, self.precision = model.model.config.to_dict(), precision(str(model.model.device))

    def logits(self, pairs: Sequence[Pair]) -> list[list[float]]:
        found = self._model.predict(pairs, batch_size=len(pairs), show_progress_bar=False, convert_to_tensor=True)
        rows: list[list[float]] = found.float().reshape(len(pairs), -1).tolist()
        return rows


class Encoder:
    """One loaded model, with the scores that it has given."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model = default_network(name, _MAX_TOKENS) if name in DOWNLOADS else _Named(name)
        labels = {int(number): label for number, label in self._model.config["id2label"].items()}
        self.labels = [str(label).lower() for _, label in sorted(labels.items())]
        self.vocabulary = int(self._model.config["vocab_size"])
        self.precision = self._model.precision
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
            release_memory()
        return [rows[pair] for pair in pairs]

    def _run(self, batch: list[Pair]) -> list[list[float]]:
        try:
            return self._model.logits([(clean(a[:_MAX_CHARACTERS]), clean(b[:_MAX_CHARACTERS])) for a, b in batch])
        except Exception as error:  # torch and the tokenizers have no common error type
            raise ScorerUnavailable(f"The model {self.name} failed to run: {cause_of(error)}. Try again.") from error


def encoder(name: str, multilingual: bool | None = None, kind: str = "entailer") -> Encoder:
    """The process's one copy of a model: a hub name or a folder."""
    try:
        return resident(kind, name, multilingual, Encoder)
    except Stop:
        raise
    except Exception as error:  # the hub, safetensors and torch have no common error type
        raise ScorerUnavailable(
            f"The model {name} cannot be loaded: {cause_of(error)}. Check its name, the `device` setting and the"
            " connection to the Hugging Face hub, or set verifier_model or ranker_model to a local folder."
        ) from error


def _batches(pairs: list[Pair]) -> Iterator[list[Pair]]:
    """Pairs of like length together, since a named model's batch is padded to its longest; few, if they are long."""
    batch: list[Pair] = []
    for size, pair in sorted((len("".join(pair).encode(errors="replace")), pair) for pair in pairs):
        if batch and size * (len(batch) + 1) > _BATCH_BYTES:
            yield batch
            batch = []
        batch.append(pair)
    if batch:
        yield batch
