"""The scorers in 8 bits, and one language's at a time."""

import pytest

from delvegraph.tools import Entailer
from delvegraph.tools.scoring import loading
from delvegraph.tools.scoring.entailer import ENGLISH


def test_compact_weights_score_as_the_original_ones_do():
    import torch
    from sentence_transformers import CrossEncoder

    source = "The river floods each spring. Ada Lindqvist built the dam in 1932."
    pairs = [(source * times, claim) for times in (1, 20) for claim in ("A dam was built.", "No dam was built.")]
    original = CrossEncoder(ENGLISH, model_kwargs={"dtype": torch.float32}).predict(pairs, apply_softmax=True)
    assert [each.entailed for each in Entailer().score(pairs)] == pytest.approx(original[:, 0], abs=0.05)


def test_another_language_unloads_the_first_unless_both_are_in_use(monkeypatch):
    monkeypatch.setattr(loading, "_held", {})
    monkeypatch.setattr(loading, "_unloaded", {})
    monkeypatch.setattr(loading, "SOON", float("inf"))
    loaded = []
    for name in ["any", "english", "other", "english", "other", "english", "other", "any"]:
        loading.resident("encoder", name, {"english": False, "other": True}.get(name), loaded.append)
    assert loaded == ["any", "english", "other", "english", "other"]
