from delvegraph.state import Problem

from ..view import RunView, check


@check("grounding", "repair", "add", unmet="Some of the most relevant findings were not used. They are in findings.md.")
def report_underuses_findings(run: RunView) -> list[Problem]:
    """The most relevant findings of a facet were dropped."""
    if run.state.draft is None:
        return []
    problems = []
    for task in run.state.tasks:
        ranked = sorted((each for each in run.state.outlined() if each.task == task.id), key=lambda each: -each.rank)
        if any(map(run.reports, ranked)):  # a facet with nothing at all is the next check's
            best = ranked[: min(2, (len(ranked) + 1) // 2)]
            problems += [Problem(target=each.id, detail="dropped") for each in best if not run.reports(each)]
    return problems
