"""The generated tables of docs/checks.md. `python -m tests.checks.tables` rewrites them."""

import re
from pathlib import Path

from delvegraph.checks import BANK, GUARDS
from delvegraph.settings import MECHANISMS, OPTIONAL

PAGE = Path(__file__).parents[2] / "docs" / "checks.md"
_DOES = {
    "verifier": "Holds each written sentence against its spans.",
    "per_facet": "One builder call for each section, rather than one for the whole report.",
    "reflection": "After a miss, the model names the next link of a chain, or other words to search for.",
    "embeddings": "Searches a library, and weighs and groups a report's notes, by meaning as well as by keywords.",
    "peer_review": "A fresh context flags sentences as off the question, incomplete or incoherent.",
    "second_judge": "A larger entailment model reads the claims in doubt, and tells orders from statements.",
    "second_reader": "A small extractive model gives a second opinion on which words answer a question.",
    "citations": "Follows the references and the citing papers of a task's best papers.",
    "readings": "Notices that a name belongs to several things, and asks or says which was taken.",
    "browser": "Renders a page that needs JavaScript, where a browser is installed.",
}
_REPAIRS = {"mend": "repair: mend the sentence", "drop": "repair: drop the sentence", "add": "repair: add the finding"}


def _table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _tier(tier):
    rows = [
        [f"`{check.name}`", check.summary, _REPAIRS.get(check.directive, check.fix)]
        for check in BANK
        if check.tier == tier
    ]
    return _table(["Check", "Fires when", "Goes to"], rows)


def current(page):
    mechanisms = [[f"`{name}`", _DOES[name], "at `deep`" if name in OPTIONAL else "always"] for name in MECHANISMS]
    tables = {
        "completion": _tier("completion"),
        "grounding": _tier("grounding"),
        "guards": _table(["Guard", "Rule"], [[f"`{name}`", rule] for name, rule in GUARDS.items()]),
        "mechanisms": _table(["Mechanism", "What it does", "On"], mechanisms),
    }
    for name, table in tables.items():
        before, _, after = re.split(rf"(?s)(<!-- {name} -->.*?<!-- end -->)", page)
        page = f"{before}<!-- {name} -->\n\n{table}\n\n<!-- end -->{after}"
    return page


if __name__ == "__main__":
    PAGE.write_text(current(PAGE.read_text("utf-8")), "utf-8")
