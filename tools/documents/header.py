"""The fields with which a proposal, policy or standard opens: its title, its date and whether it is in force."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

_LINES = 24
_FIELD = re.compile(r"^([^\W\d][\w -]{0,24})(?:: |\n(?<=(?i:status)\n))(\S.*)$", re.MULTILINE)
_LAPSED = re.compile(
    r"\W*(?:supersed|superced|withdrawn|rejected|obsolete|deprecated|retracted|replaced|repealed|revoked|rescinded"
    r"|expired|abandoned|declined|cancel|retired|archived|historic|deferred|postponed|stagnant)",
    re.IGNORECASE,
)
"""The values that status fields take. They are metadata, and in English whatever the text's language."""
_SUCCESSOR = re.compile(r"(?:superseded|obsoleted|replaced)[ -]by")
_DATES = ("date", "effective", "effective date", "published", "created", "start date")


@dataclass(frozen=True)
class Header:
    title: str = ""
    date: str = ""
    status: str = ""
    """The whole line that says that the document is not in force, if one does."""


def header_of(text: str) -> Header:
    opening = "\n".join(text[:4000].split("\n")[:_LINES])
    found = list(_FIELD.finditer(opening))
    fields = {field[1].lower(): field[2] for field in reversed(found)}
    lapsed = [
        field[0]
        for field in found
        if (field[1].lower() == "status" and _LAPSED.match(field[2]))
        or (_SUCCESSOR.fullmatch(field[1].lower()) and re.search(r"\d", field[2]))
    ]
    title = fields.get("title", "") if found and not found[0].start() else ""  # further down, it is a job or a book
    if title and found[0][2].isdigit():  # a series and its number, as in "RFC: 9110"
        title = f"{found[0][1]} {found[0][2]}: {title}"
    date = next((fields[name] for name in _DATES if name in fields), "")
    return Header(title, _year_first(date), lapsed[0] if lapsed else "")


def _year_first(date: str) -> str:
    for shape in ("%d-%b-%Y", "%d %B %Y", "%B %d, %Y"):
        with suppress(ValueError):
            return datetime.strptime(date, shape).date().isoformat()
    return date
