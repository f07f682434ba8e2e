"""The plain way's search, from stock libraries: words and vectors find 50 passages, and a cross-encoder reads them.

It imports nothing of ours, so that `python stock_search.py INDEX QUESTION` is its own cold start.
"""

import pickle
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

WORDS = 160
CANDIDATES = 50


@cache
def _models() -> tuple[Any, Any]:
    import transformers
    from sentence_transformers import CrossEncoder, SentenceTransformer

    def loaded(**options: Any) -> tuple[Any, Any]:
        return (
            SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu", **options),
            CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", max_length=320, device="cpu", **options),
        )

    transformers.logging.disable_progress_bar()
    try:
        return loaded(local_files_only=True)
    except (OSError, ValueError):  # not in the cache yet
        return loaded()


def _passages(title: str, text: str) -> Iterator[str]:
    """Whole lines, up to `WORDS`."""
    held: list[str] = []
    for words in map(str.split, text.splitlines()):
        if held and len(held) + len(words) > WORDS:
            yield f"{title}: {' '.join(held)}"
            held = []
        held += words
    yield f"{title}: {' '.join(held)}"


def build(index: Path, documents: Iterable[tuple[str, str]]) -> None:
    """From each document's title and text."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    passages = [passage for title, text in documents for passage in _passages(title, text)]
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    weights, vectors = words.fit_transform(passages), _models()[0].encode(passages, normalize_embeddings=True)
    index.write_bytes(pickle.dumps((passages, words, weights, vectors)))


@cache
def _opened(index: Path) -> Any:
    return pickle.loads(index.read_bytes())


def search(index: Path, question: str) -> list[str]:
    """Best first."""
    (embedder, ranker), (passages, words, weights, vectors) = _models(), _opened(index)
    by_words = (weights @ words.transform([question]).T).toarray().ravel()
    first, second = (1 / (20 + (-each).argsort().argsort()) for each in (by_words, vectors @ embedder.encode(question)))
    best = [passages[at] for at in (-first - second).argsort()[:CANDIDATES]]
    return [best[at] for at in (-ranker.predict([(question, passage) for passage in best])).argsort()]


if __name__ == "__main__":
    print(search(Path(sys.argv[1]), sys.argv[2])[0])
