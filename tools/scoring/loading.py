"""Loading scorers: once a process, on first use, and for one language at a time."""

import ctypes
import gc
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from ..hub import from_hub
from .compact import compact

# Read when torch is imported. Spinning threads would take the cores from a language model on the same machine.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# It would keep compiled kernels for a thousand shapes of batch, and nearly every batch has a new shape.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")

Loaded = TypeVar("Loaded")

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


def use_device(name: str) -> None:
    """Where this process's scorers run. Left alone, the libraries would take a GPU that the language model needs."""
    global _device
    if name != _device:
        with TURN:
            _device = name
            _held.clear()


def resident(kind: str, name: str, multilingual: bool | None, load: Callable[[str], Loaded]) -> Loaded:
    """The process's one copy. Loading a default model unloads those for the other languages; None stands for any."""
    with TURN:
        key, now = (kind, name), time.monotonic()
        if key not in _held:
            for other, held in list(_held.items()):
                in_use = held.shared and now - held.used < SOON
                if {held.multilingual, multilingual} == {True, False} and not in_use:
                    _unloaded[other] = now
                    held.model = None
                    del _held[other]
                    gc.collect()
            release_memory()
            _held[key] = _Held(load(name), multilingual, key in _unloaded and now - _unloaded[key] < SOON)
            release_memory()
        _held[key].used = time.monotonic()
        model: Loaded = _held[key].model
        return model


def ready(name: str, load: Callable[..., Loaded], network_of: Callable[[Loaded], Any]) -> Loaded:
    """Load weights, from the cache where they are in it, and make them compact. `load` is given the device."""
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
