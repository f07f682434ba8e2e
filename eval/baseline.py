"""The plain way, for comparison: one search, one call, and no check."""

from pathlib import Path

from delvegraph.errors import BadReply
from delvegraph.graph import Toolbox
from delvegraph.research.evidence import listed
from delvegraph.research.markdown import claims_in, markdown_of
from delvegraph.research.retrieval import fitted, ranked
from delvegraph.state import Hit, Prompt, Scope
from delvegraph.text import clean, language_of
from delvegraph.text.message import parts_of

from .questions import Question
from .trial import Trial, sentence_of

PAGES = 5
EVIDENCE = {"answer": 3000, "report": 8000}
"""Tokens of passages, where the window holds so many."""
REPLY = 900
DECLINED = "NOT FOUND"
_TASK = "baseline"
_SYSTEM = f"""Use nothing but the numbered passages to answer the question, and cite them by number, as in [2].
Open with the answer. A plain question needs a few sentences, and a broad one 400 words at most.
Correct a question that rests on something which the passages deny. Where they disagree, tell each side.
If they do not answer it, your whole reply is: {DECLINED}"""


def one_prompt(asked: Question, box: Toolbox, out: Path) -> Trial:
    """Search for the question as it is, and show the model the best passages, ranked as a run ranks them."""
    question, settings, kit = asked.question, box.settings, box.kit(Scope(run_id=box.run_id))
    kit.own_sources.open()
    found = kit.own_sources.search(question, _TASK) if kit.has_own_sources else []
    kit.public.allow("typed", query := parts_of(question).asking)
    hits = [Hit(url=url) for url in settings.urls]
    hits += kit.web.search(query, _TASK, 1, papers=not settings.backends())[:PAGES] if _searches(box) else []
    documents = kit.read([*(span.source for span in found), *filter(None, (kit.web.read(h, _TASK, 1) for h in hits))])
    tokens = min(EVIDENCE[asked.style], kit.model.room("builder", REPLY) - 200 - len(question) // 2)
    passages = fitted(ranked([question], documents, [found], kit.ranker, kit.embedder), documents, tokens)
    prompt = Prompt(system=_SYSTEM, items=listed(passages, documents), after=f"Question: {question}")
    try:
        reply = clean(kit.model.write("builder", prompt, REPLY)).strip()
    except BadReply:
        reply = ""
    (out / "report.txt").write_text(f"{question}\n\n{reply}\n", "utf-8")
    text = "" if DECLINED in reply[:40] else reply
    claims = claims_in(text, passages)
    return Trial(
        question=question,
        run_id=box.run_id,
        status="complete" if claims else "no_evidence",
        style=settings.style,
        language=language_of(question),
        answer=markdown_of(claims) or None,
        text=markdown_of(claims),
        sentences=[sentence_of(claim, documents, checked=False) for claim in claims],
        fetched=[document.source.url for document in documents.values()],
        usage=kit.usage(),
    )


def _searches(box: Toolbox) -> bool:
    return bool(box.settings.backends() or box.settings.scholars())
