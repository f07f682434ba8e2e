"""A small sound run, and for each check a change that makes it fire beside a near miss that does not."""

from delvegraph.checks import RunView
from delvegraph.settings import Settings
from delvegraph.state import Claim, Document, Entry, Evidence, Finding, Outline, Rejection, Source, Span, State, Task

FOUNDED = "Ines Marlow founded Harlow Mill in 1871 with 40 looms."
GREW = "By 1890 Harlow Mill wove 1,200,000 yards a year."
CLOTH = "The coast guard called its twill the finest in the county, and bought it under BS 2576."
RIVAL = "Ines Marlow founded Harlow Mill in 1873 with 40 looms."
TEXT = "\n".join([FOUNDED, GREW, CLOTH, RIVAL])
PAGE = Document(source=Source(id="page", url="https://example.org/mill", title="Harlow Mill"), text=TEXT, parts=[])

LOOMS = Task(id="looms", kind="facet", question="Harlow Mill looms")
TWILL = Task(id="twill", kind="facet", question="Harlow Mill cloth")
ANSWERED = Entry(status="answered", sources=["page"], tries=1)


def span(quote):
    return Span(source="page", quote=quote, start=TEXT.index(quote), end=TEXT.index(quote) + len(quote))


def finding(id_, task, quote, **changes):
    return Finding(**{"id": id_, "task": task, "text": quote, "support": "quoted", "spans": [span(quote)], **changes})


def sentence(basis, text=None, **changes):
    """What a model wrote from one finding."""
    about = {
        "id": f"on {basis.id}",
        "basis": basis.id,
        "bases": [basis.id],
        "task": basis.task,
        "section": basis.task.title(),
    }
    evidence = [Evidence(**dict(each)) for each in basis.spans]
    written = {"text": text or basis.text, "support": "verified", "score": 1, "evidence": evidence}
    return Claim(**{**about, **written, **changes})


FIRST, SECOND = finding("first", "looms", FOUNDED, rank=2), finding("second", "looms", GREW, rank=1)
THIRD, OTHER = finding("third", "twill", CLOTH), finding("other", "looms", RIVAL)
FINDINGS = [FIRST, SECOND, THIRD]
DRAFT = [sentence(each) for each in FINDINGS]


def outline(*chosen, weighed=("first", "second", "third")):
    return Outline(chosen=list(chosen), weighed=list(weighed))


def run(*, page=PAGE, unentailed=(), settings=None, **changes):
    sound = {
        "asked": "Write an overview of Harlow Mill: its looms and its cloth.",
        "parts": ["Write an overview of Harlow Mill: its looms and its cloth."],
        "tasks": [LOOMS, TWILL],
        "ledger": {"looms": ANSWERED, "twill": ANSWERED},
        "findings": FINDINGS,
        "outline": outline("first", "second", "third"),
        "draft": DRAFT,
        "writing": True,
    }
    state = State(**{**sound, **changes})
    entailed = {claim.id: claim.id not in unentailed for claim in state.draft or []}
    return RunView(state, Settings(**settings or {}), {"page": page}, entailed)


def reworded(basis, text=None, **changes):
    return {"draft": [sentence(basis, text, **changes) if each is basis else sentence(each) for each in FINDINGS]}


def twill(status, richest=("page",), **entry):
    looms = ANSWERED.model_copy(update={"sources": list(richest)})
    return {"ledger": {"looms": looms, "twill": Entry(status=status, tries=1, **entry)}}


def asking(question):
    answer = finding("first", "looms", FOUNDED, support="verified", answer="Ines Marlow", role="answer", asked=question)
    return {
        "findings": [answer, SECOND, THIRD],
        "ledger": {"looms": ANSWERED.model_copy(update={"asked": question}), "twill": ANSWERED},
        **reworded(FIRST, id="first"),
    }


def disputed(*draft):
    sides = [each.model_copy(update={"conflict": "year"}) for each in (FIRST, OTHER)]
    return {"findings": [*sides, SECOND, THIRD], "draft": list(draft)}


def refused(text):
    return {"rejected": [Rejection(text=text, check="verify_findings", reason="it answers another question")]}


STUB = PAGE.model_copy(update={"source": PAGE.source.model_copy(update={"stub": "a paywall"})})
LONG = [sentence(FIRST), sentence(SECOND, GREW + " and more" * 90), sentence(THIRD)]
NEVER_STORED = [Evidence(source="elsewhere", quote=FOUNDED, end=len(FOUNDED))]

EXAMPLES = {
    # name: (what makes it fire, the targets that it must name, a near miss)
    "not_delegated": ({"ledger": {}}, ["looms", "twill"], {"ledger": {"looms": ANSWERED}}),
    "thin_coverage": (
        {"ledger": {"looms": Entry(status="empty"), "twill": Entry(status="empty")}},
        ["looms", "twill"],
        twill("empty"),
    ),
    "task_verification_flagged": (twill("flagged", strikes=1), ["twill"], twill("gap", strikes=3)),
    "findings_ungrounded": (
        {"findings": [FIRST, SECOND, THIRD.model_copy(update={"spans": []})]},
        ["third"],
        {"findings": [*FINDINGS, OTHER.model_copy(update={"spans": []})]},
    ),
    "missing_findings": ({"outline": None}, ["findings"], {"outline": None, "writing": False}),
    "stale_findings": (
        {"findings": [*FINDINGS, OTHER]},
        ["other"],
        {"findings": [*FINDINGS, OTHER], "outline": outline("first", weighed=["first", "second", "third", "other"])},
    ),
    "findings_underuses_evidence": (
        {"outline": outline("first", "second"), "draft": None},
        ["twill"],
        {"outline": outline("first", "second"), "draft": None, "findings": [FIRST, finding("same", "twill", FOUNDED)]},
    ),
    "missing_artifact": ({"draft": None}, ["report"], {"draft": None, "outline": outline()}),
    "uneven_task_investment": (
        twill("empty", richest="abcd", sources=["e"]),
        ["twill"],
        twill("answered", richest="abcd", sources=["e"]),
    ),
    "untracked_delegation": (
        {"tasks": [LOOMS, TWILL, TWILL.model_copy(update={"id": "again"})], **twill("gap")},
        ["again"],
        {"tasks": [LOOMS, TWILL, Task(id="new", question="Harlow Mill dyes")], **twill("gap")},
    ),
    "claim_unsupported": (
        reworded(FIRST, "Ines Marlow and Tomas Reyl founded Harlow Mill."),
        ["on first"],
        reworded(FIRST, "Marlow's Harlow Mill was founded with 40 looms."),
    ),
    "stub_source": ({"page": STUB}, ["on first", "on second", "on third"], {"page": STUB, "draft": []}),
    "regulation_unsupported": (
        reworded(THIRD, "The coast guard bought its twill under BS 2577."),
        ["on third"],
        reworded(THIRD, "The coast guard bought its twill under BS 2576."),
    ),
    "specific_figure_unsupported": (
        reworded(SECOND, "By 1890 Harlow Mill wove 1.7 million yards a year."),
        ["on second"],
        reworded(SECOND, "By 1890 Harlow Mill wove 1.2 million yards a year."),
    ),
    "quote_paraphrased": (
        reworded(THIRD, 'The coast guard called its twill "the best in the county".'),
        ["on third"],
        reworded(THIRD, 'The coast guard called its twill "the finest in the county".'),
    ),
    "non_url_citation": (
        reworded(FIRST, "Harlow Mill had 40 looms (Marlow, 1871)."),
        ["on first"],
        reworded(FIRST, "Harlow Mill had 40 looms (in 1871)."),
    ),
    "nli_unsupported": (
        {"unentailed": ["on first"]},
        ["on first"],
        {"unentailed": ["on first"], **reworded(FIRST, support="quoted")},
    ),
    "topical_mismatch": (asking("Who founded Dale Foundry?"), ["first"], asking("Who founded Harlow Mill?")),
    "uncited_claims": (reworded(FIRST, evidence=[]), ["on first"], reworded(FIRST, support="quoted")),
    "excluded_topic_present": ({"excluded": ["the coast guard"]}, ["on third"], {"excluded": ["the coast road"]}),
    "cross_source_contradiction": (disputed(*DRAFT), ["other"], disputed(*DRAFT, sentence(OTHER))),
    "propagated_ungrounded": (
        {**refused("Harlow Mill had 40 looms."), **reworded(FIRST, "Harlow Mill had 40 looms.")},
        ["on first"],
        refused(FOUNDED),
    ),
    "report_underuses_findings": (
        {"draft": DRAFT[1:]},
        ["first"],
        {"draft": DRAFT[1:], "outline": outline("second", "third")},
    ),
    "report_underuses_evidence": ({"draft": DRAFT[:2]}, ["twill"], {"draft": DRAFT[1:]}),
    "duplicate_report_sections": (
        {"draft": [*DRAFT, sentence(FIRST, "In 1871 Ines Marlow founded Harlow Mill with 40 looms.", id="twice")]},
        ["twice"],
        {"draft": [*DRAFT, sentence(OTHER)]},
    ),
    "report_style_violation": (
        {"draft": LONG, "settings": {"style": "answer"}},
        ["on second"],
        {"draft": LONG, "settings": {"style": "report"}},
    ),
    "not_grounded": (reworded(FIRST, evidence=NEVER_STORED), ["on first"], reworded(FIRST, evidence=[])),
}
