"""How a run ends at the terminal: the answer, what is missing, the cost, and where the files are."""

from pathlib import Path

from delvegraph.state import Change, Claim, Result, Usage

from .screen import Screen, counted, place, short

COLOURS = {"complete": "green", "running": "cyan", "queued": "dim", "failed": "red", "damaged": "red"}
"""By status. Any other is yellow."""
_MOST = 5


def print_answer(result: Result, screen: Screen) -> None:
    if result.changes is not None:
        _print_changes(result.changes, screen)
    if result.answer:
        quoted = any(claim.support == "quoted" and claim.text == result.answer for claim in result.claims)
        screen.item("", (f"“{result.answer}”" if quoted else result.answer, "bold"), (" (quoted)" * quoted, "dim"))
        _print_sources([claim for claim in result.claims if claim.text in result.answer], result, screen)
    elif result.claims:
        best = next((claim for claim in result.claims if claim.support == "quoted"), result.claims[0])
        quoted = best.support == "quoted"
        screen.line(("No answer was verified.", "bold yellow"), f" The closest {'quote' if quoted else 'finding'}:")
        text = short(best.text, 600)
        screen.item("  ", (f"“{text}”" if quoted else text, "italic"))
        _print_sources([best], result, screen)
    else:
        screen.line(("No answer was verified", "bold yellow"), ", and no evidence was found.")
    if result.gaps:
        screen.line()
        screen.line(("Gaps:", "yellow"))
    for gap in result.gaps[:_MOST]:
        task = short(gap.task, 200)
        screen.item("  - ", task if task.endswith(("?", ".")) else f"{task}:", " ", (short(gap.reason, 400), "dim"))
    if more := len(result.gaps[_MOST:]):
        screen.line((f"  and {more} more in the report", "dim"))


def _print_changes(changes: list[Change], screen: Screen) -> None:
    screen.line(("What changed:" if changes else "Nothing has changed.", "bold cyan"))
    for change in changes:
        screen.item((f"  {change.kind:<12}", "yellow"), short(change.text, 300))
        if change.new and change.new != change.text:
            screen.item(" " * 14, (short(change.new, 300), "italic"))
    screen.line()


def _print_sources(claims: list[Claim], result: Result, screen: Screen) -> None:
    ids = {span.source for claim in claims for span in claim.evidence}
    cited = [(number, source) for number, source in enumerate(result.sources, 1) if source.id in ids]
    for number, source in cited[:_MOST]:
        screen.line((f"  [{number}] ", "cyan"), short(source.title, 70), (f"  {place(source.url)}", "dim"))


def print_files(folder: Path, screen: Screen) -> None:
    screen.line(("Report:   ", "dim"), (str(folder / "report.md"), "cyan"))
    screen.line(("Evidence: ", "dim"), (str(folder / "report.html"), "cyan"))


def cost_of(usage: Usage) -> str:
    spent = (
        (usage.calls, "model call", ""),
        (usage.prompt_tokens + usage.completion_tokens, "token", ""),
        (usage.searches, "search", "searches"),
        (usage.fetches, "page", ""),
    )
    return ", ".join(counted(*each) for each in spent if each[0]) or "no model call and no search"
