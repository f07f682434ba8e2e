"""What code says for a small model: which of two dates is asked for, and that a source is not in force."""

import re
from collections.abc import Mapping, Sequence

from delvegraph.checks import figures, names
from delvegraph.render import labels_for
from delvegraph.state import Claim, Document, Evidence, Passage, State
from delvegraph.text import language_of, overlap, terms

_EARLIER = re.compile(r"\b(?:first|earlier|earliest|older|oldest|sooner)\b", re.IGNORECASE)
_LATER = re.compile(r"\b(?:last|later|latest|younger|youngest|newer|newest|recent|recently)\b", re.IGNORECASE)
_WHEN = re.compile(r"When |(?:In )?[Ww]hat year ")


def asks_order(state: State) -> bool:
    """An English question which of two things came first or last, with a task that asks for the date of each."""
    message, dated = state.brief.message, [task for task in state.tasks if _WHEN.match(task.question)]
    one_way = bool(_EARLIER.search(message)) != bool(_LATER.search(message))
    return one_way and len(dated) == len(state.tasks) == 2 and bool(re.search(r" (?:or|and) ", message))


def order_of(state: State, answers: Sequence[Sequence[Claim]]) -> list[Claim]:
    """Entailment passes "born 1900, so younger than born 1926". Any doubt leaves the two dates to the reader."""
    if not asks_order(state) or [len(own) for own in answers] != [1, 1]:
        return []
    sides = []
    for task, other, (claim,) in zip(state.tasks, state.tasks[::-1], answers, strict=True):
        years = {each.text for each in figures(claim.text) if each.is_year and each.text not in task.question}
        words = task.question.rstrip("?").split()
        own = [at for at, word in enumerate(words) if word not in other.question.rstrip("?").split()]
        name = " ".join(words[own[0] : own[-1] + 1]) if own else ""
        name = next((each for each in names(task.question) if name and name in each), name)
        sure = terms(name) and overlap(name, state.brief.message) == 1 and not re.search(r"\bB\.?C", claim.text)
        sides += [(year, name) for year in years if sure and len(years) == 1 and year.isdigit()]
    if len({year for year, _ in sides}) < 2:
        return []
    later = bool(_LATER.search(state.brief.message))
    (year, name), (other_year, _) = sorted(sides, key=lambda side: int(side[0]), reverse=later)
    text = f"The answer is {name}: {year} is {'later' if later else 'earlier'} than {other_year}."
    return [_derived(text, [span for (claim,) in answers for span in claim.evidence])]


def lapse_of(claims: Sequence[Claim], shown: Sequence[Passage], documents: Mapping[str, Document]) -> list[Claim]:
    """Where the answer, or else the best passage, rests on a source whose header says that it has lapsed."""
    document = documents[next((span.source for claim in claims for span in claim.evidence), shown[0].source)]
    source, status = document.source, document.source.status or ""
    if not status or (start := document.text.find(status)) < 0:
        return []
    label = labels_for(language_of(claims[0].text) if claims else source.language)["outdated"]
    span = Evidence(source=source.id, quote=status, start=start, end=start + len(status))
    return [_derived(f"“{source.title}”: {label} ({' '.join(status.split())}).", [span])]


def _derived(text: str, evidence: list[Evidence]) -> Claim:
    return Claim(text=text, section="", support="derived", score=1, paragraph=0, evidence=evidence)
