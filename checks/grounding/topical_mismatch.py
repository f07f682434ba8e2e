import re
from difflib import get_close_matches

from delvegraph.state import Problem
from delvegraph.text import terms

from ..coverage import owed
from ..view import RunView, check

_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)*")


@check("grounding", "repair", "mend", unmet="Their sources were about another subject.")
def topical_mismatch(run: RunView) -> list[Problem]:
    """With no judge: the question names something that the answer's sources do not."""
    state = run.state
    cited = {span.source for claim in run.written for span in claim.evidence} | {each.source for each in state.pinned}
    if run.settings.on("judge"):  # a model that failed the exam names no links, so any passage may be one
        cited |= {each.source for each in state.shown.get("", [])}
    documents = [run.documents[id_] for id_ in cited if id_ in run.documents]
    english = state.language == "en" and all(each.source.language == "en" for each in documents)
    if state.capable or state.brief.broad or not english or sum(owed(task, state) for task in state.tasks) > 1:
        return []
    held = {term for each in documents for term in terms(f"{each.source.title} {each.source.name} {each.text}")}
    absent = [name for name in _NAME.findall(state.brief.message) if _lacks(held, name)]
    absent = [name for name in absent if name in state.brief.request and not state.brief.revises]
    return [Problem(target=claim.id, detail=f"its source is not about {absent[0]}") for claim in run.written if absent]


def _lacks(held: set[str], name: str) -> bool:
    """Half of its words or more, allowing for a slip in spelling. Capitals alone may be shorthand."""
    wanted = [] if name.isupper() else terms(name)
    near = [term for term in wanted if get_close_matches(term, [one for one in held if one[0] == term[0]], 1, 0.8)]
    return bool(wanted) and 2 * len(near) <= len(wanted)
