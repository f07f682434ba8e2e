import json
import os
import signal
from pathlib import Path

from tests.support.model_server import Fault
from tests.support.world import LOOKUP, UNANSWERABLE, honest
from tests.trust.kit import calls

from .conftest import QUESTIONS, statuses, summary, until


def test_each_row_gets_a_report_and_a_line_and_a_bad_one_is_named(cli, world):
    Path("mills.csv").write_text("mill;town\nHarlow Mill;Eskby\n;Selden\nDale Mill;\nthe Eskby Textile Museum;\n")

    done = cli("batch", "mills.csv", "--template", "Who founded {mill}?", "--out", "out", *world.flags())

    harlow, bad, dale, museum = summary("out")
    assert done.status == 1
    assert "mills.csv, line 3" in done.err
    assert (bad["row"], bad["status"]) == ("3", "bad_row")
    assert (museum["question"], museum["answer"]) == (UNANSWERABLE, "")
    assert "Tomas Reyl" in dale["answer"]
    assert "Ines Marlow" in Path("out", harlow["report"]).read_text()
    assert world.web.url_of("Harlow Mill") in harlow["sources"].split()
    assert sum(int(row["cost_calls"]) for row in summary("out")) == len(calls(world))


def test_run_again_it_researches_only_what_is_new(batch, world):
    assert batch([LOOKUP, LOOKUP], *world.flags()).status == 0
    first, twin = summary()
    report = Path("reports/list", first["report"])
    report.write_text("my notes")
    world.model.requests.clear()

    done = batch([QUESTIONS[1], LOOKUP], *world.flags(), "--max-minutes", "9", "--json")

    assert first["run_id"] == twin["run_id"] == json.loads(done.out)[1]["run_id"]
    assert len(world.model.requests) == int(summary()[0]["cost_calls"]) > 0
    assert report.read_text() == "my notes"


def test_other_settings_or_another_label_research_afresh(batch, world):
    ids = set()
    for flags in ([], ["--style", "answer"], ["--label", "May"]):
        batch([LOOKUP], *world.flags(), *flags)
        ids.add(summary()[0]["run_id"])

    assert len(ids) == 3


def test_finished_questions_are_asked_again_only_when_the_files_have_changed(batch):
    def ids(*questions):
        batch(questions, "--model", "none", "--disable", "embeddings", "--docs", ".")  # with the list and reports
        return summary()[0]["run_id"]

    mill = Path("mill.md")
    mill.write_text("Ines Marlow founded Harlow Mill.")
    first = ids(LOOKUP)
    mill.write_text("Ines Marlow founded Harlow Mill.")
    assert ids(LOOKUP, QUESTIONS[1]) == first and "Ines Marlow" in summary()[0]["answer"]

    mill.write_text("Tomas Reyl founded Harlow Mill.")
    assert ids(LOOKUP) != first and "Tomas Reyl" in summary()[0]["answer"]


def test_no_more_questions_run_at_once_than_asked(batch, world):
    def reply(request):
        until(lambda: len(world.model.requests) >= 2)
        return Fault(honest(request), delay=0.3)

    world.model.reply = reply

    batch(QUESTIONS[:4], *world.flags(), "--concurrency", "2", "--disable", "judge")

    assert world.model.most_at_once == 2
    assert statuses() == ["complete"] * 4


def test_ctrl_c_leaves_a_summary_and_the_next_go_finishes(batch, world):
    def interrupt(request):
        if len(world.model.requests) == 1:
            os.kill(os.getpid(), signal.SIGINT)
            return Fault(honest(request), delay=60)
        return honest(request)

    world.model.reply = interrupt

    assert batch(QUESTIONS[:2], *world.flags(), "--concurrency", "1").status == 4
    assert statuses() == ["stopped", "pending"]
    assert batch(QUESTIONS[:2], *world.flags()).status == 0
    assert statuses() == ["complete"] * 2


def test_a_set_up_that_fails_every_question_is_reported_once_and_loses_nothing(batch, world):
    batch([LOOKUP], *world.flags())
    world.model.key = "not given"

    done = batch(QUESTIONS[3::-1], *world.flags(), "--concurrency", "1")

    assert done.status == 1
    assert done.err.count("delvegraph: ") == 1
    assert statuses()[1:] == ["pending", "pending", "complete"]


def test_a_damaged_run_costs_no_other(batch, world, tmp_path):
    batch([LOOKUP], *world.flags())
    (tmp_path / "home/runs" / summary()[0]["run_id"] / "evidence.db").write_bytes(b"not a database" * 99)

    assert batch(QUESTIONS[:2], *world.flags()).status == 1
    assert statuses() == ["failed", "complete"]
    assert "damaged" in summary()[0]["note"]


def test_the_summarys_cells_stay_text_in_a_spreadsheet(batch, world):
    cells = {"=SUM(A1) mill": "'=SUM(A1) mill", "@mill;=1+1": "'@mill;'=1+1", "3/4/1871": "'3/4/1871", "Mühle": "Mühle"}

    batch(cells, *world.flags(), "--model", "none")

    assert [row["question"] for row in summary()] == list(cells.values())
    assert Path("reports/list/summary.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_folder_that_cannot_be_used_is_refused_before_the_work(cli, batch, world):
    Path("summary.csv").write_text(LOOKUP)

    assert "would replace" in cli("batch", "summary.csv", "--out", ".", *world.flags()).err
    assert "--out" in batch([LOOKUP], "--out", "list.txt", *world.flags()).err
    assert world.model.requests == []


def test_a_batch_can_research_in_the_example_library(batch):
    assert batch([LOOKUP], "--example", "--model", "none", "--disable", "embeddings").status == 0
    assert "Ines Marlow" in Path("reports/list", summary()[0]["report"]).read_text()
