from delvegraph.state import Problem

from ..view import RunView, check


@check("completion", "findings_writer", unmet="The evidence was not put in order.")
def missing_findings(run: RunView) -> list[Problem]:
    """The writers have had the evidence, but there is no findings artifact."""
    if run.state.writing and run.state.findings and run.state.outline is None:
        return [Problem(target="findings", detail="not written")]
    return []
