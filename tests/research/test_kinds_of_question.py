from delvegraph.state import LEAD
from tests.support.world import CHAIN, COMPARISON, DOUBLE, LOOKUP, PAGES, SURVEY, UNANSWERABLE


def test_a_fact_is_answered_first_and_cited(world):
    result = world.run(LOOKUP)

    assert (result.status, result.answer) == ("complete", "Ines Marlow founded Harlow Mill.")
    assert (result.claims[0].section, result.claims[0].support) == (LEAD, "verified")
    assert result.claims[0].evidence[0].quote == "Ines Marlow founded Harlow Mill in 1871 with 40 looms."


def test_a_chain_is_verified_link_by_link(world):
    result = world.run(CHAIN, style="answer")

    assert "14,300 inhabitants" in result.answer
    assert {source.title for source in result.sources} == {"Ines Marlow", "Port Selden"}


def test_code_decides_a_comparison_and_names_the_winner_first(world):
    result = world.run(COMPARISON)

    assert result.answer == (
        "Dale Mill (1858) is earlier than Harlow Mill (1871)."
        " Harlow Mill was founded in 1871. Dale Mill was founded in 1858."
    )
    assert result.claims[0].support == "derived"


def test_both_halves_of_a_double_question_are_answered(world):
    assert world.run(DOUBLE).answer == "Ines Marlow founded Harlow Mill. Ada Quist built the Selden Head lighthouse."


def test_what_no_source_says_is_a_named_gap(world):
    result = world.run(UNANSWERABLE)

    assert result.answer is None
    assert [gap.task for gap in result.gaps] == [UNANSWERABLE]
    assert UNANSWERABLE in result.gaps[0].tried


def test_an_open_question_gets_written_sections(world):
    result = world.run(SURVEY)

    assert result.status == "complete"
    assert {claim.section for claim in result.claims if claim.support == "verified"} == {"Answer", "Looms", "Cloth"}


def test_nothing_is_searched_or_fetched_twice(world):
    world.run(CHAIN, cache_hours=0)

    pages = [path for path in world.web.requests if path.startswith("/page/")]
    assert len(pages) == len(set(pages)) > 1
    assert len(world.web.queries) == len(set(world.web.queries)) > 1


def test_a_file_name_is_not_offered_to_the_writer_as_a_subject(world, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/scan 7.txt").write_text(PAGES["Harlow Mill"], "utf-8")

    world.run(SURVEY, docs=[tmp_path / "docs"], search=[])

    written = [request.prompt for request in world.model.requests if request.schema == "Section"]
    assert written and not any("scan 7" in prompt for prompt in written)
