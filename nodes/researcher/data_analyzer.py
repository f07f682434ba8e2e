"""The data analyzer: the model writes SQL over whole tables, and each query with its rows becomes a source."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.research.evidence import findings_from, passages_at
from delvegraph.research.roles import Keep, Read
from delvegraph.research.small import is_beyond, misfits
from delvegraph.state import Assignment, Document, Finding, Passage, Update
from delvegraph.tools import NO_VALUE, RESEARCH_SHARE, Model, QueryFailed, Tables, columns_of, passages_of

DOCUMENTS = 8
TRIES = 3
BEST = 5
"""A small model says that nearly anything must be computed. It gets only the tables among so many best passages."""


def data_analyzer(state: Assignment, *, model: Model, read: Read, keep: Keep) -> Update:
    if not state.capable and state.as_asked.lower().startswith("why "):  # a reason stands in a row, if anywhere
        return {"tabular": False}
    documents = read([*(each.source for each in state.passages), *state.sheets])
    passages = passages_at(state.passages, documents)
    near = {each.source for each in passages[:BEST] if each.kind == "table"}
    own = [each for id_, each in documents.items() if columns_of(each) and (state.capable or id_ in near)][:DOCUMENTS]
    with Tables(own) as tables:
        results = (_results if state.capable else _plain_result)(state, tables, model) if tables and model else []
    computes = bool(model and (state.task.computed or (own and not state.capable)))
    sheets = {id_ for id_ in state.sheets if id_ in documents and (results or len(documents[id_].text) > 4000)}
    rest = _without_rows(state, passages, sheets) if results or computes else state.passages
    sources = [keep(each) for each in results]
    found = findings_from(
        (each for result in results for each in passages_of(result)), state.task.id, state.entry.tries
    )
    unqueried = bool(own) and computes and not results
    entry = state.entry.model_copy(update={"sources": [*state.entry.sources, *sources], "unqueried": unqueried})
    return {
        "found": [*state.found, *found],
        "passages": rest[: 8 if results else None],
        "entry": entry,
        "tabular": False,
    }


def _without_rows(state: Assignment, passages: Sequence[Passage], sheets: Collection[str]) -> list[Finding]:
    """A few rows would invite a sum over those alone. A small model would make an answer of whatever is left."""
    is_row = [each.source in sheets and (each.kind == "table" or not state.capable) for each in passages]
    if not state.capable and (any(is_row[:1]) or (state.tabular and state.task.computed)):
        return []
    return [each for each, row in zip(state.passages, is_row, strict=False) if not row]


def _results(state: Assignment, tables: Tables, model: Model) -> list[Document]:
    """A query that fails is sent back with the engine's reason."""
    results, trouble = list[Document](), ""
    question = " ".join(state.entry.missing) or state.task.question
    with suppress(BadReply):
        for _ in range(TRIES):
            about = {"request": state.brief.request if state.peers > 1 else state.brief.message, "question": question}
            prompt = render("data_analyzer", tables.described(), trouble=trouble, **about)
            said = model.fill("data_analyzer", replies.Queries, prompt, 900, task=state.task.id, share=RESEARCH_SHARE)
            failed = []
            for sql in said.queries:
                try:
                    results.append(tables.query(sql))
                except QueryFailed as why:
                    failed.append(f"This query failed: {sql[:1500]}\n{why}")
            if not failed:
                break
            trouble = "\n".join([*failed, "Write again only what failed."])
    return list({each.source.id: each for each in results}.values())


def _plain_result(state: Assignment, tables: Tables, model: Model) -> list[Document]:
    """A small model's one query, sent back until it runs and fits the question."""
    question, described, tried, trouble = state.as_asked, tables.described(), list[str](), ""
    about = " ".join(each.partition("\n")[0] for each in described)
    with suppress(BadReply):
        for _ in range(0 if is_beyond(question) else TRIES):
            prompt = render("small_data_analyzer", described, question=question, trouble=trouble)
            sql = model.fill("data_analyzer", replies.Query, prompt, 200, task=state.task.id, share=RESEARCH_SHARE).sql
            if not (faults := " ".join(misfits(question, sql, tables.columns(), about))):
                try:
                    return [_whole(tables.query(sql))]
                except QueryFailed as why:
                    faults = str(why)
            # Once it has copied a wrong query, it is not shown it again.
            trouble = faults if sql in tried else f"This query is wrong: {sql[:1500]}\n{faults} Write a new one."
            tried.append(sql)
    return []


def _whole(result: Document) -> Document:
    """Raises QueryFailed. An empty result more likely comes of a wrong condition than of the facts."""
    cells = {cell for table in result.tables for row in table.rows for cell in row.cells}
    if cells <= {NO_VALUE} or result.tables[0].partial:
        raise QueryFailed("It gives no rows, or too many.")
    return result
