import json
from types import SimpleNamespace

import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from delvegraph.eval.benchmarks import retrieval
from delvegraph.research.retrieval import by_words, fitted
from delvegraph.settings import Settings
from delvegraph.tools import Archive, Brake, Budget, OwnSources, SqliteStore, passages_of
from delvegraph.tools.library import meaning
from delvegraph.tools.run import budget
from tests.library.test_library import write
from tests.support.scorers import WordEmbedder, WordRanker

from .making import filler

FILES = {"log.md": f"# Harbour log\n\n{filler(8)}", "shop/bell.txt": "The bell weighs a ton."}


class Notes(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [Document("The quay was rebuilt.", metadata={"title": "Works"})]


@pytest.fixture
def sources(tmp_path, monkeypatch):
    monkeypatch.setattr(meaning, "SentenceEmbedder", WordEmbedder)
    settings = Settings.model_validate({"docs": [write(tmp_path / "docs", FILES)], "home": tmp_path / "home"})
    archive = Archive(SqliteStore(tmp_path / "runs.sqlite"), "run")

    def make(*retrievers, emit=lambda event: None, **limits):
        limited = Budget(settings.model_copy(update=limits), archive.usage(), Brake())
        return OwnSources(settings, archive, limited, emit, retrievers), archive

    return make


def test_a_search_gives_passages_keeps_only_their_documents_and_is_replayed(sources, tmp_path):
    own, archive = sources(Notes())
    *found, last = own.search("quay", "t1")

    assert len(found) > 1 and len({each.source for each in found}) == 1 and last.quote == "The quay was rebuilt."
    assert sorted(each.source.title for each in archive.documents()) == ["Harbour log", "Works"]
    (tmp_path / "docs" / "log.md").unlink()
    assert sources()[0].search("quay", "t1") == [*found, last]


def test_opening_tells_of_its_progress_and_lists_the_files(sources):
    events = []
    own, _ = sources(emit=events.append)
    own.open()

    assert events[-1].data["unit"] == "passage" and events[-1].data["done"] == events[-1].data["total"] > 2
    assert own.listing() == ["log.md: Harbour log", "shop/bell.txt"]


def test_embedding_leaves_time_for_an_answer_and_the_next_run_takes_it_up(sources, monkeypatch):
    monkeypatch.setattr(budget, "time", clock := SimpleNamespace(monotonic=lambda: 0))
    own, _ = sources(max_minutes=1)
    clock.monotonic = lambda: 30

    assert "--max-minutes" in own.open()[1] and own.search("bell", "t1")[0].quote == FILES["shop/bell.txt"]
    assert len(sources()[0].open()) == 1


def test_passages_that_a_very_large_library_leaves_unembedded_are_counted(sources, monkeypatch):
    monkeypatch.setattr(meaning, "ORDINARY", 2)
    monkeypatch.setattr(meaning, "FEW", 0)

    assert "delvegraph index" in sources()[0].open()[1]


def test_thousands_of_skipped_files_are_all_known_but_not_each_a_step(sources, tmp_path):
    write(tmp_path / "docs", {f"{n}.txt": "" for n in range(120)})
    own, archive = sources()

    assert "120 skipped" in own.open()[0] and len(archive.trail()) == 100 and len(sources()[0].skipped()) == 120


def test_a_library_is_given_whole_only_if_all_of_it_can_be_shown(sources):
    own, archive = sources()
    assert own.whole(400) == [] and archive.documents() == []

    tokens = next(each for each in range(400, 2000, 20) if own.whole(each))
    documents = {id_: archive.document(id_) for id_ in own.whole(tokens)}
    seen = "\n".join(each.quote for each in fitted(by_words(["bell"], documents), documents, tokens))
    assert len(documents) == 2 and all(each.quote in seen for made in documents.values() for each in passages_of(made))


def test_the_benchmark_counts_an_answer_only_in_its_gold_document(sources, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(retrieval, "Ranker", WordRanker)
    facets = [{"answers": ["a ton"], "gold_docs": [name]} for name in ("bell", "log")]
    (path := tmp_path / "q.jsonl").write_text(
        json.dumps({"question": "How heavy is the harbour bell?", "facets": facets})
    )

    retrieval.main([str(tmp_path / "docs"), str(path)])
    assert json.loads(capsys.readouterr().out)["4000 tokens"]["facets"] == "1 of 2"
