"""Loading scorers: once a process, when they are needed, and for one language at a time."""

import atexit
import ctypes
import gc
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..hub import DOWNLOADS, from_hub
from ..threads import begin
from .compact import compact

if TYPE_CHECKING:
    from .network import Network

# Read when torch is imported. Spinning threads would take the cores from a language model on the same machine.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# It would keep compiled kernels for a thousand shapes of batch, and nearly every batch has a new shape.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")

Loaded = TypeVar("Loaded")

FILES = ("config.json", "tokenizer.json", "model.safetensors")
"""All that is fetched of a default model."""
TURN = threading.RLock()
"""One for all models: torch uses every core for one batch, and batches side by side would only add up their memory."""
SOON = 20
"""Seconds. A model that is wanted again so soon after it was unloaded serves sources in two languages, and stays."""


@dataclass
class _Held:
    model: Any
    multilingual: bool | None
    shared: bool
    used: float = 0


_device = "cpu"
_held: dict[tuple[str, str], _Held] = {}
_unloaded: dict[tuple[str, str], float] = {}
_loading = threading.RLock()
_leaving = threading.Event()
_ahead: list[Future[None]] = []


def use_device(name: str) -> None:
    """Where this process's scorers run. Left alone, the libraries would take a GPU that the language model needs."""
    global _device
    if name != _device:
        with _loading:
            _device = name
            _held.clear()


def resident(kind: str, name: str, multilingual: bool | None, load: Callable[[str], Loaded]) -> Loaded:
    """The process's one copy. Loading a default unloads its kind's for the other languages; None stands for any."""
    if (held := _held.get(key := (kind, name))) is None:
        with _loading:
            if (held := _held.get(key)) is None:
                now = time.monotonic()
                for other in _rivals(kind, multilingual):
                    if not (_held[other].shared and now - _held[other].used < SOON):
                        _unloaded[other] = now
                        del _held[other]
                        gc.collect()
                release_memory()
                held = _held[key] = _Held(load(name), multilingual, key in _unloaded and now - _unloaded[key] < SOON)
                release_memory()
    held.used = time.monotonic()
    model: Loaded = held.model
    return model


def _rivals(kind: str, multilingual: bool | None) -> list[tuple[str, str]]:
    others = (key for key, held in list(_held.items()) if {held.multilingual, multilingual} == {True, False})
    return [key for key in others if key[0] == kind]


def load_ahead(kind: str, name: str, multilingual: bool | None, load: Callable[[str], object]) -> None:
    """Begin to load a default model that is likely to be needed. A guess downloads nothing, and unloads nothing."""

    def work(before: list[Future[None]]) -> None:
        wait(before)
        if not (_leaving.is_set() or _rivals(kind, multilingual)) and _cached(name):
            resident(kind, name, multilingual, load)  # if it fails, so will whoever needs it, who can say why

    if name in DOWNLOADS and (kind, name) not in _held:
        _ahead[:] = [begin(partial(work, list(_ahead)), "load-ahead")]


@atexit.register
def _leave() -> None:
    """A thread that is inside torch while Python ends aborts the process. It stops at the next layer."""
    _leaving.set()
    with suppress(KeyboardInterrupt):
        wait(_ahead, 60)


def _stay() -> None:
    if _leaving.is_set():
        raise RuntimeError("the process is ending")


def _cached(name: str) -> list[Path]:
    """A default model's files, if the cache has them all."""
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(name, file) for file in FILES]
    return [Path(str(each)) for each in found] if all(isinstance(each, str) for each in found) else []


def downloaded_bytes() -> int:
    """What had to be fetched for the default models that this process has loaded."""
    return sum(path.stat().st_size for name in {name for _, name in [*_held, *_unloaded]} for path in _cached(name))


def default_network(name: str, longest: int) -> "Network":
    """One of the models in `DOWNLOADS`."""

    def fetch(place: str, local_files_only: bool = False) -> Path:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        if not (local_files_only or _cached(name)):
            logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
            disable_progress_bars()
            snapshot_download(name, allow_patterns=list(FILES))
        if not (files := _cached(name)):
            raise OSError(f"the cache lacks files of {name}")
        return files[0].parent

    folder = from_hub(name, fetch, FILES[0])
    from .network import Network

    return Network(folder, _device, longest, _stay)


def ready(name: str, load: Callable[..., Loaded], network_of: Callable[[Loaded], Any]) -> Loaded:
    """Load any other model through transformers, from the cache if it is there. `load` is given the device."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        for library in ("sentence_transformers", "huggingface_hub"):
            logging.getLogger(library).setLevel(logging.ERROR)
        loaded = from_hub(name, partial(load, device=_device))
        compact(network_of(loaded))
    return loaded


def release_memory() -> None:
    """glibc keeps what a batch has freed, in a heap for each thread, so a process would grow with every question."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def cause_of(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
