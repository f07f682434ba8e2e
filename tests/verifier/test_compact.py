"""The scorers' networks: as transformers computes them, in 8 bits, loaded ahead, and one language's at a time."""

import subprocess
import sys
from concurrent.futures import wait

import pytest

from delvegraph.tools import Entailer, Ranker, SentenceEmbedder
from delvegraph.tools.scoring import embedder, loading, ranker
from delvegraph.tools.scoring.entailer import ENGLISH

SOURCE = "The river floods each spring. Ada Lindqvist built the dam in 1932."
PAIRS = [(SOURCE * times, claim) for times in (1, 20) for claim in ("A dam was built.", "No dam was built.")]
SHAPES = {
    "bert": {},
    "xlm-roberta": {"type_vocab_size": 1, "max_position_embeddings": 514},
    "deberta-v2": {
        "pooler_hidden_size": 32, "relative_attention": True, "position_buckets": 256, "norm_rel_ebd": "layer_norm",
        "share_att_key": True, "pos_att_type": ["p2c", "c2p"], "position_biased_input": False,
    },
}  # fmt: skip


@pytest.mark.parametrize("kind", SHAPES)
def test_each_network_computes_what_transformers_does(kind, tmp_path, monkeypatch):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModelForSequenceClassification

    from delvegraph.tools.scoring import network

    torch.manual_seed(1)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4, "num_hidden_layers": 2}
    config = AutoConfig.for_model(kind, vocab_size=40, num_labels=3, initializer_range=0.3, **sizes, **SHAPES[kind])
    original = AutoModelForSequenceClassification.from_config(config).eval()
    for weights in original.parameters():  # biases start at nothing, and a lost one would not show
        weights.data += 0.1 * torch.randn_like(weights)
    original.save_pretrained(tmp_path)
    words = ["?", *dict.fromkeys(f"{SOURCE} No was".split())]
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words, 2)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("end", 38), ("start", 39))
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    tokenizer.enable_truncation(512)
    monkeypatch.setattr(network, "precision", lambda device: "float32")
    pairs = [*PAIRS, (SOURCE * 60, "A dam was built.")]

    found = network.Network(tmp_path, "cpu", 512, lambda: None).logits(pairs)

    for row, tokens in zip(found, tokenizer.encode_batch(pairs), strict=True):
        sides = torch.tensor([tokens.type_ids]) * (kind == "bert")
        expected = original(torch.tensor([tokens.ids]), token_type_ids=sides).logits[0]
        assert row == pytest.approx(expected.tolist(), abs=0.02 if kind == "deberta-v2" else 1e-4)  # 16-bit tables


def test_the_defaults_in_eight_bits_score_as_the_original_weights_do():
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    def folder(name):
        return str(loading._cached(name)[0].parent)

    texts = [SOURCE, " Gulls nest\non the cliffs. ", SOURCE * 40]
    entailed, vectors = [each.entailed for each in Entailer().score(PAIRS)], SentenceEmbedder().vectors(texts)
    ranks = Ranker().score("Who built the dam?", texts)

    original = CrossEncoder(folder(ENGLISH), model_kwargs={"dtype": torch.float32}).predict(PAIRS, apply_softmax=True)
    assert entailed == pytest.approx(original[:, 0], abs=0.05)
    assert min((vectors * SentenceTransformer(embedder.ENGLISH).encode(texts)).sum(axis=1)) > 0.99
    # A folder is a model of the user's choice, which sentence-transformers runs.
    assert ranks == pytest.approx(Ranker(folder(ranker.ENGLISH)).score("Who built the dam?", texts), abs=0.2)


@pytest.fixture
def nothing_loaded(monkeypatch):
    wait(loading._ahead)
    monkeypatch.setattr(loading, "_held", {})
    monkeypatch.setattr(loading, "_unloaded", {})


def test_another_language_unloads_the_first_unless_both_are_in_use(nothing_loaded, monkeypatch):
    monkeypatch.setattr(loading, "SOON", float("inf"))
    loaded = []
    loading.resident("embedder", "english embedder", False, loaded.append)
    for name in ["any", "english", "other", "english", "other", "english", "other", "any"]:
        loading.resident("ranker", name, {"english": False, "other": True}.get(name), loaded.append)
    loading.resident("embedder", "english embedder", False, loaded.append)
    assert loaded == ["english embedder", "any", "english", "other", "english", "other"]


def test_loading_ahead_downloads_nothing_and_unloads_nothing(nothing_loaded, monkeypatch):
    monkeypatch.setattr(loading, "_cached", lambda name: [name] * (name != ENGLISH))
    loaded = []
    loading.load_ahead("entailer", ENGLISH, False, loaded.append)
    loading.load_ahead("ranker", ranker.ENGLISH, False, loaded.append)
    loading.load_ahead("ranker", ranker.MULTILINGUAL, True, loaded.append)
    wait(loading._ahead)
    loading.resident("ranker", ranker.ENGLISH, False, loaded.append)
    assert loaded == [ranker.ENGLISH]


def test_scoring_needs_no_transformers_and_a_process_can_end_while_it_loads_ahead():
    Entailer().score(PAIRS[:1])  # so that it is in the cache
    code = """import sys
from delvegraph.tools import Entailer, Ranker
Ranker().score("Who?", ["Ada."])
Entailer().load_ahead(multilingual=False)
print(sorted({"transformers", "sentence_transformers", "sklearn"} & set(sys.modules)))"""

    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)

    assert (ended.returncode, ended.stdout) == (0, "[]\n"), ended.stderr
