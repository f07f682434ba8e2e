from pathlib import Path

import pytest

from delvegraph import runner, search_memory
from delvegraph.render import report_markdown
from delvegraph.settings import load_settings
from tests.support.world import LOOKUP, SURVEY
from tests.trust.kit import FOUNDED, library

FOUNDING = "When was Harlow Mill founded?"


@pytest.mark.parametrize("question", [FOUNDING, SURVEY])
def test_a_second_question_fetches_nothing_that_is_remembered_and_cites_the_original(world, question):
    first = world.run(LOOKUP)
    cold, warm = (world.run(question, memory=memory, cache_hours=0) for memory in (False, True))

    assert warm.answer == cold.answer and 2 * warm.usage.fetches <= cold.usage.fetches > 0
    assert [each.url for each in warm.sources] == [each.url for each in cold.sources]
    assert warm.sources[0].remembered and first.sources[0].fetched[:10] in report_markdown(warm)


def test_a_recent_runs_page_is_remembered_for_what_its_report_left_out(world):
    world.run(LOOKUP)

    result = world.run("When did the railway cut the price of coal?", memory=True, search=[], model="none")

    assert [each.title for each in result.sources if each.remembered][:1] == ["Harlow Mill"]


def test_private_documents_and_hosts_stay_out_of_other_runs(world):
    world.run(LOOKUP, docs=[library(mill_md=FOUNDED)], search=[])
    assert world.run(FOUNDING, memory=True, search=[]).status == "no_evidence"

    world.run(LOOKUP)
    assert world.run(FOUNDING, memory=True, search=[], allow_hosts=[]).status == "no_evidence"


def test_search_finds_reports_by_their_findings_and_delete_leaves_no_trace(world, tmp_path):
    run_id = world.run("Who built the Selden Head lighthouse?").run_id
    world.run(LOOKUP)

    (found,) = search_memory("Ada Quist")
    assert (found.run_id, found.sources[0].title) == (run_id, "Port Selden") and "Quist" in found.findings[0].text
    with runner.open_storage(load_settings()) as storage:
        runner.delete_run(storage, run_id)
    assert b"quist" not in (tmp_path / "home" / "catalog.sqlite").read_bytes().lower() and not search_memory("Quist")


def test_the_catalog_finds_runs_that_left_no_word_and_survives_damage(world):
    run_id = world.run(LOOKUP).run_id
    Path("home/changed", run_id).unlink()
    assert [each.run_id for each in search_memory("Marlow")] == [run_id]

    Path("home/catalog.sqlite").write_bytes(b"junk" * 2000)
    assert [each.run_id for each in search_memory("Marlow")] == [run_id]
