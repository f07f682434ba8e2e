"""What only a large library meets, on small ones with lowered limits."""

import random
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from delvegraph.tools import Library, Pace, forget_files, forget_missing
from delvegraph.tools.library import index, meaning, pace, segments
from tests.cli.conftest import cli  # noqa: F401
from tests.support.scorers import WordEmbedder

from .test_library import write

WORDS = ["oil", "lamp", "bell", "fog", "rope", "tide", "gull", "quay", "灯塔", "A-17"]
embedder = WordEmbedder().vectors


def embedded(docs, home):
    (library := Library([docs], home, embedder)).embed()
    return library


def text(chance):
    return "\n\n".join(f"## Day {n}\n\n{' '.join(chance.choices(WORDS, k=6))}." for n in range(chance.randint(1, 4)))


@pytest.mark.parametrize("ordinary", [1000, 3])
def test_after_any_changes_the_index_finds_what_a_fresh_one_does(tmp_path, monkeypatch, ordinary):
    monkeypatch.setattr(segments, "SEGMENT_SLOTS", 5)
    monkeypatch.setattr(meaning, "ORDINARY", ordinary)
    chance, docs = random.Random(0), tmp_path / "docs"
    for turn in range(6):
        write(docs, {f"{chance.choice(WORDS[:3])}/{chance.randrange(6)}.md": text(chance) for _ in range(6)})
        for path in chance.sample(sorted(docs.rglob("*.md")), 2):
            path.unlink()
        embedded(write(tmp_path / "other", {f"{turn}.md": text(chance)}), tmp_path / "used")
        used, fresh = embedded(docs, tmp_path / "used"), embedded(docs, tmp_path / f"fresh{turn}")

        for query in ("oil", "bell in fog", "灯", "A-17 rope"):
            found = [each.search(query, 100) for each in (used, fresh)]
            assert found[0] and (found[0] == found[1] if ordinary > 3 else {*found[0]} == {*found[1]})


def test_a_process_that_remembers_a_library_still_notices_each_change(tmp_path, monkeypatch):
    docs, home = write(tmp_path / "docs", {"a.txt": "A bell.", "in/b.txt": "A lamp.", "c.txt": ""}), tmp_path / "home"

    def seen():
        indexed = (library := Library([docs], home)).refresh()
        return indexed.reread, [span.quote for _, span in library.search("bell lamp rope")]

    assert (seen(), seen()) == ((2, ["A bell.", "A lamp."]), (0, ["A bell.", "A lamp."]))
    write(docs, {"in/b.txt": "A rope."})
    assert seen() == (1, ["A bell.", "A rope."])
    (docs / "a.txt").rename(docs / "z.txt")
    assert seen() == (1, ["A rope.", "A bell."])
    forget_files(home, [docs / "in"])
    assert seen() == (1, ["A rope.", "A bell."])
    shutil.rmtree(home)
    assert seen() == (2, ["A rope.", "A bell."])

    later, steps = time.time() + 25 * 3600, []
    monkeypatch.setattr(time, "time", lambda: later)
    Library([docs], home).refresh(lambda *step: steps.append(step))
    assert steps == [(0, 1), (1, 1)]  # the skipped one


def test_the_shortlist_holds_the_nearest_passage(tmp_path, monkeypatch):
    points = np.random.default_rng(0).standard_normal((300, 64))
    docs = write(tmp_path / "docs", {"a.md": "\n\n".join(f"## {n}\n\nPoint {n}" for n in range(300))})
    monkeypatch.setattr(meaning, "ORDINARY", 10)
    monkeypatch.setattr("delvegraph.tools.library.library._DEPTH", 1)

    def place(texts):
        return [points[int(each.split()[-1])] if "Point" in each else points[len(each)] + 0.3 for each in texts]

    (library := Library([docs], tmp_path / "home", place)).embed()

    assert [library.search("z" * n)[0].span.quote for n in (7, 150, 299)] == ["Point 7", "Point 150", "Point 299"]


def test_a_large_index_overwrites_a_deleted_file_at_once_and_is_written_anew_after_a_day(tmp_path, monkeypatch):
    docs = write(tmp_path / "docs", {"kept.txt": "A bell.", "Quillfeather.txt": "Brindlemoor is sold. " * 2000})
    embedded(docs, home := tmp_path / "home")
    monkeypatch.setattr(index, "QUICK_BYTES", 0)

    def asked(query):
        with closing(sqlite3.connect(home / "library.sqlite")) as database:
            return database.execute(query).fetchone()[0]

    vector = asked("select vector from vectors join passages using (id) where text like 'Brindle%'")
    term = (segments._hash("brindlemoor") // 256).to_bytes(4, "little")
    marks = [b"Brindlemoor", b"Quillfeather", vector, segments.signs_of(np.frombuffer(vector, "<f2")).tobytes(), term]

    def left():
        return [mark for mark in marks if any(mark in path.read_bytes() for path in home.iterdir())]

    assert left() == marks
    (docs / "Quillfeather.txt").unlink()
    forget_missing(home)
    assert left() == [] and asked("pragma freelist_count")

    monkeypatch.setattr(index, "_GRACE_SECONDS", 0)
    forget_missing(home)
    assert not asked("pragma freelist_count") and not asked("select count(*) from erasures")

    assert forget_files(home, [docs]) == 1
    assert not any(asked(f"select count(*) from {table}") for table in ("segments", "postings", "signs", "vectors"))


def test_a_long_stage_tells_a_few_times_a_second_how_long_the_rest_will_take(monkeypatch):
    monkeypatch.setattr(pace, "time", clock := SimpleNamespace())
    events = []
    watched = Pace(events.append, "passage")
    for done in range(1501):  # 15 a second, after half a minute for loading the model
        clock.monotonic = lambda done=done: 30 * bool(done) + done / 15
        watched.progress(done, 50_000)

    assert 300 < len(events) <= 501 and "doing" not in events[1].data
    assert events[-1].data["doing"].startswith("About 54 minutes left.")


def test_the_index_command_embeds_everything_and_names_every_skip(cli, monkeypatch):  # noqa: F811
    monkeypatch.setattr(meaning, "SentenceEmbedder", WordEmbedder)
    monkeypatch.setattr(meaning, "ORDINARY", 1)
    monkeypatch.setattr(meaning, "FEW", 0)
    monkeypatch.delenv("DELVEGRAPH_DISABLE", raising=False)
    docs = write(Path("docs"), {"a.txt": "A bell.", "b.txt": "A lamp.", "c.txt": ""})

    told = cli("index", docs)

    assert "Skipped c.txt: empty" in told.out and "2 files indexed, 2 of them just now" in told.out
    assert Library([docs], Path("home")).embed() == 0 and "0 of them" in cli("index", docs).out
    assert cli("index", "nowhere").status == 2
