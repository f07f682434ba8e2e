"""Texts as vectors, so that two which say the same in other words lie close together."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from delvegraph.errors import ScorerUnavailable
from delvegraph.text import clean

from .loading import TURN, cause_of, default_network, resident

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vectors = NDArray[float32]
else:
    Vectors = Any

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS = {ENGLISH: 256, MULTILINGUAL: 128}
"""Of a text, as each was trained."""
_REMEMBERED = 4000


class Embeds(Protocol):
    def vectors(self, texts: Sequence[str], *, multilingual: bool = False) -> Vectors:
        """A row of length 1 for each text."""
        ...


class SentenceEmbedder:
    """It remembers its latest vectors: each round of a search compares the same pages again."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], Vectors] = {}

    def vectors(self, texts: Sequence[str], *, multilingual: bool = False) -> Vectors:
        name = MULTILINGUAL if multilingual else ENGLISH
        with TURN:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            if new := [text for text in dict.fromkeys(texts) if (name, text) not in self._known]:
                self._known |= zip(((name, text) for text in new), self._made(new, name), strict=True)
            return unit([self._known[name, text] for text in texts])

    def _made(self, texts: Sequence[str], name: str) -> Vectors:
        try:
            model = resident("embedder", name, name == MULTILINGUAL, _load)
            return unit(model.means([clean(text).strip() for text in texts]))
        except Exception as error:  # the hub, torch and the tokenizers share no error class
            remedy = "Check memory and the connection to the model hub."
            raise ScorerUnavailable(f"The embedding model {name} failed: {cause_of(error)}. {remedy}") from error


def unit(rows: Any) -> Vectors:
    import numpy as np

    vectors = np.asarray(rows, dtype=np.float32)
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _load(name: str) -> Any:
    return default_network(name, _TOKENS[name])
