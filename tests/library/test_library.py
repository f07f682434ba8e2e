import os
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from delvegraph.errors import ScorerUnavailable, SourceSkipped, StoreError, UsageError
from delvegraph.tools import Library
from delvegraph.tools.library import meaning
from tests.support.files import IMAGE_PAGE, make_pdf, make_xlsx

FILES = {
    "lamp.txt": "The lamp of the Orvane lighthouse burned whale oil until 1902.",
    "deep/doctor.md": "# Clinic\n\nA physician visits the island by boat on Mondays.",
    "灯塔.txt": "这座灯塔建在北方海岸，守塔人每天晚上点灯。",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs", FILES)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


def titles(library, query):
    return [library.titles()[url] for url in dict.fromkeys(url for url, _ in library.search(query))]


def test_a_match_is_the_exact_text_of_a_passage(docs, home):
    filler = "\n\n".join(f"On day {n} the sea was calm and the keepers painted the rails." for n in range(60))
    write(docs, {"log.txt": f"{filler}\n\nA walrus climbed the steps.\n\n{filler}"})
    library = Library([docs], home)

    (hit,) = library.search("What did the walruses climb?")
    document = library.document(hit.url)
    assert hit.url == (docs / "log.txt").as_uri() and document.source.kind == "library"
    assert "A walrus climbed" in hit.span.quote == document.text[hit.span.start : hit.span.end]
    assert hit.span.source == document.source.id and len(hit.span.quote) < 1100
    assert len(library.search("keepers", 5)) == 5


def test_what_is_readable_is_kept_and_each_skip_is_named(tmp_path, home):
    files = {
        "good.pdf": make_pdf(["The lamp burned oil."]),
        "part.pdf": make_pdf([None, "The bell rang in fog."]),
        "sales.xlsx": make_xlsx([["Region", "Revenue"], ["North", 1200]]),
        "scan.pdf": make_pdf([IMAGE_PAGE]),
        "old/locked.pdf": make_pdf(["Secret."], encrypted=True),
        "empty.txt": "",
    }
    docs = write(tmp_path / "mixed", files)
    (docs / "link.txt").symlink_to("gone.txt")
    library = Library([docs], home)

    for indexed in (library.refresh(), library.refresh()):
        assert indexed.loaded == 3
        assert {name: cause.replace(";", ":").split(":")[0] for name, cause in indexed.skipped} == {
            "scan.pdf": "image-only", "old/locked.pdf": "encrypted", "empty.txt": "empty",
            "link.txt": "cannot be opened",
        }  # fmt: skip
    assert titles(library, "bell") == ["part.pdf"] and titles(library, "revenue north") == ["sales.xlsx"]


def test_reference_lists_are_not_searched_and_a_passage_has_its_page(tmp_path, home):
    references = "References\n" + "\n".join(f"[{n}] Marn, I. Whale oil lamps, whale oil. 19{n}." for n in range(10, 25))
    files = {
        "cites.pdf": make_pdf(["On bells.", references]),
        "says.pdf": make_pdf(["Intro.", "It burned whale oil.", references]),
    }
    library = Library([write(tmp_path / "papers", files)], home)

    ((url, span),) = library.search("whale oil lamps")
    assert url.endswith("says.pdf") and span.quote.endswith("It burned whale oil.") and span.locator.startswith("page")


def test_only_what_changed_is_read_again_and_deleted_files_are_forgotten(docs, home):
    assert Library([docs], home).refresh().reread == 3
    assert Library([docs], home).refresh().reread == 0

    before = (docs / "lamp.txt").stat()
    write(docs, {"lamp.txt": FILES["lamp.txt"].replace("whale", "olive")})
    os.utime(docs / "lamp.txt", ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and date, as from a backup
    shutil.rmtree(docs / "deep")
    library, steps = Library([docs], home), []
    indexed = library.refresh(lambda *step: steps.append(step))

    assert (indexed.loaded, indexed.reread, steps) == (2, 1, [(0, 1), (1, 1)])
    assert [titles(library, word) for word in ("olive", "whale", "physician")] == [["lamp.txt"], [], []]
    with closing(sqlite3.connect(home / "library.sqlite")) as database:
        assert not any("physician" in line for line in database.iterdump())


def test_a_library_sees_only_its_own_files_in_a_shared_home(docs, home, tmp_path):
    other = write(tmp_path / "docs2", {"diary.txt": "My secret lamp."})
    Library([other], home).refresh()
    library = Library([docs, docs / "lamp.txt"], home)

    assert library.refresh().loaded == 3 and titles(library, "secret lamp") == ["lamp.txt"]
    with pytest.raises(SourceSkipped):
        library.document((other / "diary.txt").as_uri())
    assert Library([other], home).refresh().reread == 0


def test_hidden_files_version_control_loops_and_our_home_are_passed_over(docs, tmp_path):
    write(docs, {".env": "KEY=1", ".git/HEAD": "ref", "~$open.docx": "x", "home/report.md": "A report."})
    write(tmp_path, {"beside.txt": "Not asked for."})
    for name, target in {"loop": docs, "up": tmp_path, "self": docs / "self", "again.txt": docs / "lamp.txt"}.items():
        (docs / name).symlink_to(target)
    library = Library([docs], docs / "home")

    indexed = library.refresh()
    assert (indexed.loaded, indexed.skipped, titles(library, "whale")) == (3, [], ["lamp.txt"])


def test_a_link_is_followed_only_to_what_was_asked_for(docs, home, tmp_path):
    own = write(tmp_path / "own", {"diary.txt": "A walrus."})
    (docs / "notes.txt").symlink_to(own / "diary.txt")
    (docs / "more").symlink_to(own)
    alone, both = Library([docs], home), Library([docs, own], home)

    causes = dict(alone.refresh().skipped)
    assert set(causes) == {"notes.txt", "more"} and str(own) in causes["more"] and titles(alone, "walrus") == []
    assert both.refresh().skipped == [] and len(titles(both, "walrus")) == 1


def test_one_long_line_takes_memory_in_proportion(docs, home):
    library, line = Library([docs], home), "The mill stood by the river in 1871. " * 15_000
    library.refresh()  # what is loaded once is not counted
    write(docs, {"long.txt": f"{line}A walrus came."})

    tracemalloc.start()
    try:
        library.refresh()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak < 12 * len(line) and titles(library, "walrus") == ["long.txt"]


def test_any_file_name_works(tmp_path, home):
    library = Library([write(tmp_path / "odd", {os.fsdecode(b"caf\xe9 #1?%20\x1b.txt"): "A walrus."})], home)

    (hit,) = library.search("walrus")
    assert library.document(hit.url).text == "A walrus." and library.document(hit.url).source.name.isprintable()


def test_a_missing_path_is_a_usage_error(tmp_path, home):
    with pytest.raises(UsageError, match=r"no file or folder .*nowhere"):
        Library([tmp_path / "nowhere"], home).refresh()


def test_words_are_found_inside_chinese_text(docs, home):
    library = Library([docs], home)

    assert titles(library, "海岸") == titles(library, "谁每天点灯？") == titles(library, "海") == ["灯塔.txt"]
    assert titles(library, "燈塔") == ["灯塔.txt"]


def test_a_file_is_named_and_found_by_its_place_in_this_library(tmp_path, home):
    docs = write(tmp_path / "work", {f"{firm}/plan.md": "The opening is in May." for firm in ("Alder", "Birch")})
    inner, outer = Library([docs / "Birch"], home), Library([docs], home)
    ((url, _),) = inner.search("opening")

    assert outer.search("When is Birch's opening?")[0].url == url and not inner.search("Birch")
    assert [each.document(url).source.name for each in (inner, outer)] == ["plan.md", "Birch/plan.md"]


@pytest.mark.parametrize("day", ["9 November 2021", "Nov. 9th, 2021", "9. November 2021", "2021年11月9日", "2021/11/9"])
def test_a_day_is_found_however_it_is_written(tmp_path, home, day):
    notes = {f"2021-{month:02}-{day:02}.md": "The ferry was late." for month in (9, 11) for day in (9, 11)}
    library = Library([write(tmp_path / "diary", notes)], home)

    assert titles(library, f"ferry {day}")[0] == "2021-11-09.md"


def test_the_same_files_give_the_same_passages_whatever_else_the_home_holds(tmp_path):
    files = {"a.txt": "The bell is heavy.", "b.txt": "The lamp is heavy.", "c.txt": "The lamp is bright."}
    docs, used = write(tmp_path / "docs", files), tmp_path / "used"
    bells = write(tmp_path / "bells", {f"{n}.txt": "A bell." for n in range(20)})
    Library([docs / "c.txt", bells], used).refresh()

    fresh, shared = (Library([docs], home).search("bell or lamp") for home in (tmp_path / "fresh", used))
    assert fresh == shared and [url[-5:] for url, _ in fresh] == list(files)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.sampled_from(['"', "what's new?", "covid-19", "NEAR(a b)", "body:x AND", "*", "3.5", "\ud800"]))
def test_no_query_is_syntax(docs, home, query):
    assert "lamp.txt" in titles(Library([docs], home), f"whale {query}")


def test_an_interrupted_refresh_keeps_what_it_had_read(docs, home):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Library([docs], home).refresh(interrupt)

    indexed = Library([docs], home).refresh()
    assert (indexed.loaded, indexed.reread) == (3, 1)


def test_processes_share_a_home_even_when_one_is_killed(tmp_path, home):
    docs = write(tmp_path / "many", {f"{n}.txt": f"The keeper counted ship{n} in the fog." for n in range(350)})
    script = """import os, sys; from pathlib import Path; from delvegraph.tools import Library
library = Library([Path(sys.argv[1])], Path(sys.argv[2]))
indexed = library.refresh(lambda done, total: sys.argv[3] == "die" and done > 150 and os.kill(os.getpid(), 9))
print(indexed.loaded, len(library.search("ship7")), "torch" in sys.modules)"""
    command = [sys.executable, "-c", script, docs, home]
    assert subprocess.run([*command, "die"], check=False).returncode == -9
    runs = [subprocess.Popen([*command, "live"], stdout=subprocess.PIPE) for _ in range(3)]

    assert [run.communicate()[0].strip() for run in runs] == [b"350 1 False"] * 3


def test_a_newer_or_damaged_index_is_refused_by_name_and_an_older_one_is_rebuilt(docs, home):
    def with_version(version):
        with closing(sqlite3.connect(home / "library.sqlite")) as database:
            database.execute(f"PRAGMA user_version = {version}")
        return Library([docs], home)

    Library([docs], home).refresh()
    assert with_version(0).refresh().reread == 3
    with pytest.raises(StoreError, match="format 99"):
        with_version(99).refresh()
    (home / "library.sqlite").write_bytes(b"junk" * 2000)
    with pytest.raises(StoreError, match=r"library\.sqlite .* Delete it"):
        Library([docs], home).refresh()


class Topics:
    """An embedder that knows two pairs of synonyms."""

    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        self.seen += texts
        return [
            [any(word in text for word in pair) for pair in (("medic", "physician"), ("fuel", "oil"))] for text in texts
        ]


def test_embeddings_find_a_document_by_other_words(docs, home):
    library = Library([docs], home, embedder := Topics())
    assert titles(library, "medic") == [] and not embedder.seen

    library.embed()
    assert titles(library, "medic") == ["Clinic"] and titles(library, "海岸") == ["灯塔.txt"]
    smaller = Library([docs / "lamp.txt"], home, embedder)
    smaller.embed()
    assert titles(smaller, "medic") == []


def test_interrupted_embedding_is_taken_up_where_it_stopped(tmp_path, home):
    docs, steps = write(tmp_path / "many", {f"{n}.txt": f"Barrel {n} holds oil." for n in range(100)}), []

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Library([docs], home, embedder := Topics()).embed(interrupt)
    Library([docs], home, embedder).embed(lambda *step: steps.append(step))

    assert steps == [(64, 100), (100, 100)] and len(embedder.seen) == 100


def test_of_a_very_large_library_each_files_first_passages_are_embedded_until_all_are_asked_for(
    tmp_path, home, monkeypatch
):
    docs = write(tmp_path / "d", {f"{n}.md": "## One\n\nFirst oil.\n\n## Two\n\nSecond oil." for n in "ab"})
    monkeypatch.setattr(meaning, "ORDINARY", 2)
    monkeypatch.setattr(meaning, "FEW", 1)
    library = Library([docs], home, Topics())

    assert library.embed() == 2 and [span.quote for _, span in library.search("fuel")] == ["First oil."] * 2
    assert len(library.search("second")) == 2
    assert library.embed(everything=True) == 0 and len(library.search("fuel")) == 4

    write(docs, {"z.md": "A late medic."})
    library.refresh()
    assert library.embed() == 0 and titles(library, "physician") == ["z.md"]


def test_an_edit_costs_only_the_passages_that_it_changed(tmp_path, home):
    docs = write(tmp_path / "d", {"a.md": "# Log\n\n## One\n\nIt burns oil.\n\n## Two\n\nIt is tall."})
    Library([docs], home, Topics()).embed()
    write(docs, {"a.md": "# Log\n\n## New\n\nA bell.\n\n## One\n\nIt burns oil.\n\n## Two\n\nIt is tall."})
    (library := Library([docs], home, embedder := Topics())).embed()

    assert embedder.seen == ["Log > New: A bell."] and library.search("fuel")[0].span.quote == "It burns oil."


def test_a_search_follows_a_file_that_another_process_has_read_again(docs, home):
    library = Library([docs], home)
    assert titles(library, "whale") == ["lamp.txt"]

    Library([write(docs, {"lamp.txt": "It burned olive oil."})], home).refresh()

    assert (titles(library, "whale"), titles(library, "olive")) == ([], ["lamp.txt"])


def test_only_new_text_is_embedded_and_a_search_sees_it_at_once(docs, home):
    library = Library([docs], home, embedder := Topics())
    library.embed()
    assert titles(library, "fuel") == ["lamp.txt"]

    write(docs, {**FILES, "lamp.txt": "The lamp is electric.", "stove.txt": "The stove takes oil."})
    library.refresh()
    assert titles(library, "fuel") == []
    embedder.seen.clear()
    library.embed()
    assert len(embedder.seen) == 2 and titles(library, "fuel") == ["stove.txt"]


def test_a_failing_embedder_is_named_and_keywords_still_work(docs, home):
    def broken(texts):
        raise OSError("no weights")

    library = Library([docs], home, broken)

    with pytest.raises(ScorerUnavailable, match="no weights"):
        library.embed()
    assert titles(library, "whale") == ["lamp.txt"]


def test_the_real_model_quietly_finds_a_question_in_other_words(docs, home, capfd):
    library = Library([docs / "lamp.txt", docs / "deep"], home)
    question = "When can I see someone about my illness at the medical centre?"
    assert titles(library, question) == []

    library.embed()
    assert titles(library, question) == ["Clinic"]
    assert capfd.readouterr() == ("", "")
