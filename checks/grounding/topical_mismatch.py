import re
from difflib import get_close_matches

from delvegraph.state import Problem
from delvegraph.text import terms

from ..coverage import owed
from ..view import RunView, check

_NEAR = 250
"""Characters on either side of the evidence."""
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)*")


@check("grounding", "repair", "mend", unmet="Their sources were about another subject.")
def topical_mismatch(run: RunView) -> list[Problem]:
    """With no judge: the question names something that the answer's sources do not, or that only refused words did."""
    state = run.state
    cited = {span.source for claim in run.written for span in claim.evidence} | {each.source for each in state.pinned}
    if examined := run.settings.on("judge"):  # a model that failed names no links, and has had a closer test
        cited |= {each.source for each in state.shown.get("", [])}
    documents = [run.documents[id_] for id_ in cited if id_ in run.documents]
    english = state.language == "en" and all(each.source.language == "en" for each in documents)
    if state.capable or state.brief.broad or not english or sum(owed(task, state) for task in state.tasks) > 1:
        return []
    if examined and any(each.source.is_query for each in documents):  # it was held against the question
        return []
    held = {term for each in documents for term in terms(f"{each.source.title} {each.source.name} {each.text}")}
    absent = [name for name in _NAME.findall(state.brief.message) if _lacks(held, name)]
    absent = [name for name in absent if name in state.brief.request and not state.brief.revises]
    absent = absent or ([] if examined else _lost(run))
    return [Problem(target=claim.id, detail=f"its source is not about {absent[0]}") for claim in run.written if absent]


def _lost(run: RunView) -> list[str]:
    """A writer may pad an invented answer with true facts. Once the invention is gone, they answer nothing."""
    state = run.state
    if len(state.tasks) != 1 or not state.rejected or state.brief.revises:
        return []
    near = [claim.text for claim in run.written]
    for span in (each for claim in run.written for each in claim.evidence if each.source in run.documents):
        document = run.documents[span.source]
        near += [document.source.title, document.text[max(0, span.start - _NEAR) : span.end + _NEAR]]
    asked = set(terms(state.tasks[0].question))
    lost = asked & set(terms(" ".join(each.text for each in state.rejected))) - set(terms(" ".join(near)))
    return ["what was asked"] * (bool(lost) and 4 * len(lost) >= len(asked))


def _lacks(held: set[str], name: str) -> bool:
    """Half of its words or more, allowing for a slip in spelling. Capitals alone may be shorthand."""
    wanted = [] if name.isupper() else terms(name)
    near = [term for term in wanted if get_close_matches(term, [one for one in held if one[0] == term[0]], 1, 0.8)]
    return bool(wanted) and 2 * len(near) <= len(wanted)
