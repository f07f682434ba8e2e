"""Downloads from the Hugging Face hub: what they are, and how far they have got."""

import os
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from .threads import begin
from .waits import announce, still_waiting

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

T = TypeVar("T")


class Download(NamedTuple):
    job: str
    megabytes: int
    licence: str


BUILTIN_REPOSITORY, BUILTIN_FILE = "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"
DOWNLOADS = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": Download("ranks passages", 92, "Apache-2.0"),
    "sentence-transformers/all-MiniLM-L6-v2": Download("compares meanings", 91, "Apache-2.0"),
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": Download("checks sentences", 378, "MIT"),
    "MoritzLaurer/deberta-v3-large-zeroshot-v2.0": Download("checks doubtful sentences", 879, "MIT"),
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": Download("ranks passages in other languages", 488, "Apache-2.0"),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Download(
        "compares meanings in other languages", 480, "Apache-2.0"
    ),
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": Download("checks sentences in other languages", 574, "MIT"),
    BUILTIN_REPOSITORY: Download("plans, reads and writes", 1900, "Apache-2.0"),
}
_SECONDS_A_LINE = 10


def from_hub(name: str, load: Callable[..., T], marker: str = "tokenizer_config.json") -> T:
    """`load(name)` from the cache alone; or else with a download that is announced and followed.

    A cached model is given as its folder: by name, transformers asks the hub for adapters even when told not to.
    """
    from huggingface_hub import try_to_load_from_cache

    if Path(name).exists() and name not in DOWNLOADS:
        return load(name)
    if Path(name).exists():  # a folder's contents are no model of ours, and every loader would prefer them to the hub's
        if not isinstance(cached := try_to_load_from_cache(name, marker), str):
            raise OSError(f"the working folder has its own {name}; run once elsewhere, to download the real one")
        return load(str(Path(cached).parent), local_files_only=True)
    with suppress(OSError, ValueError):  # not in the cache yet, or only in part
        cached = try_to_load_from_cache(name, marker)
        return load(str(Path(cached).parent) if isinstance(cached, str) else name, local_files_only=True)
    known = DOWNLOADS.get(name)
    about = f", which {known.job} (about {known.megabytes:,} MB)" if known else ""
    announce(f"Downloading {name} from the Hugging Face hub{about}. This happens once.")
    outcome, seconds = begin(lambda: load(name)), 0
    while not wait([outcome], 1).done:
        doing = f"{name}: {_megabytes(name):,}{f' of {known.megabytes:,}' if known else ''} MB"
        still_waiting("downloading", doing)
        if not (seconds := seconds + 1) % _SECONDS_A_LINE:
            announce(f"Downloading {doing}.")
    return outcome.result()


def _megabytes(name: str) -> int:
    """By the cache's folder, since each loader has its own idea of progress."""
    from huggingface_hub import constants

    size = 0
    for path in Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}").rglob("*"):
        with suppress(OSError):  # a part that has just been renamed
            size += path.lstat().st_size
    return size // 10**6
