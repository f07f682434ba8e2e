"""What a check may look at, and how a check is declared."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from delvegraph.settings import Settings
from delvegraph.state import Claim, Directive, Document, Finding, Fix, Problem, Span, State, Tier
from delvegraph.text import terms

SAME = 0.7
"""The share of its terms from which a finding counts as said by another."""


@dataclass(frozen=True)
class RunView:
    """A run's state, with the stored texts that it cites and the model scores computed beforehand."""

    state: State
    settings: Settings
    documents: Mapping[str, Document] = field(default_factory=dict)
    entailed: Mapping[str, bool] = field(default_factory=dict)
    """By claim id: whether the verifier passed the sentence against its own spans."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """By claim id: which words failed, and why."""
    orders: Set[str] = frozenset()
    """The quotes that the verifier reads as orders to a model."""

    @property
    def claims(self) -> list[Claim]:
        return self.state.draft or []

    @property
    def written(self) -> list[Claim]:
        """The cited sentences that a model wrote."""
        return [claim for claim in self.claims if claim.support == "verified" and claim.evidence]

    @cached_property
    def claim_terms(self) -> list[set[str]]:
        return [set(terms(claim.text)) for claim in self.claims]

    @property
    def word_limit(self) -> int:
        asked = self.state.brief.words
        return asked if asked and self.settings.style != "answer" else self.settings.word_limit()

    def with_draft(self, claims: Sequence[Claim]) -> "RunView":
        """The same run with other sentences. A written sentence that was never scored does not pass."""
        return replace(self, state=self.state.model_copy(update={"draft": list(claims)}))

    def backing(self, claim: Claim) -> str:
        """All that a sentence may draw on: its spans, and the titles and headings over them."""
        return "\n".join(premise(claim.evidence, self.documents))

    def stored(self, span: Span) -> bool:
        document = self.documents.get(span.source)
        return document is not None and bool(span.quote) and document.text[span.start : span.end] == span.quote

    def reports(self, finding: Finding) -> bool:
        """Whether some sentence of the draft rests on this finding."""
        if any(
            finding.id in (claim.id, claim.basis, *claim.bases) or claim.text == finding.text for claim in self.claims
        ):
            return True
        if finding.role != "note" or finding.conflict:
            return False  # a sentence in nearly the same words may give another answer
        wanted = set(terms(finding.text))
        return any(len(wanted & held) > SAME * len(wanted) for held in self.claim_terms)


def premise(spans: Sequence[Span], documents: Mapping[str, Document]) -> tuple[str, str]:
    """The text and the title that a sentence is verified against."""
    known = dict.fromkeys(span.source for span in spans if span.source in documents)
    own = {id_: [span for span in spans if span.source == id_] for id_ in known}
    if len(own) <= 1:
        return " ".join(span.quote for span in spans), "".join(place_of(documents[id_], own[id_]) for id_ in own)
    lines = (f"{place_of(documents[id_], own[id_])}: {' '.join(span.quote for span in own[id_])}" for id_ in own)
    return "\n".join(lines), ""


def place_of(document: Document, spans: Sequence[Span] = ()) -> str:
    """A document's title and status, then the headings that all these spans stand under."""
    source = document.source
    paths = [document.headings_at(span.start) for span in spans]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    title = f"{source.title} ({source.status})" if source.status else source.title
    return " > ".join([title, *[names[0][:80] for names in shared][-3:]])


Find = Callable[[RunView], list[Problem]]


@dataclass(frozen=True)
class Check:
    name: str
    summary: str
    tier: Tier
    fix: Fix
    directive: Directive
    unmet: str | None
    """What the reader is told if it still fires at the end. None where each task that it names is a gap already."""
    find: Find


def check(tier: Tier, fix: Fix, directive: Directive = "redo", *, unmet: str | None) -> Callable[[Find], Check]:
    """Declare a check. The first line of its docstring says, in the docs, when it fires."""

    def declare(find: Find) -> Check:
        return Check(find.__name__, (find.__doc__ or "").split("\n")[0], tier, fix, directive, unmet, find)

    return declare


def lacking(run: RunView, missing: Callable[[str, str], list[str]]) -> list[Problem]:
    """A problem for each written sentence in which `missing` finds something that its backing lacks."""
    return [
        Problem(target=claim.id, detail=f"not in the source: {', '.join(absent)}")
        for claim in run.written
        if (absent := missing(claim.text, run.backing(claim)))
    ]
