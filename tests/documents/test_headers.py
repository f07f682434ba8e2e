"""What a document says of itself, and reStructuredText."""

from pathlib import Path

import pytest

from delvegraph.tools import read_file

PROPOSAL = """SEP: 12
Title: Naming of
  ferries
Status: Withdrawn
Created: 20-Aug-2020

Rules
=====

Write ``name`` as in :sep:`the first proposal <1>`::

    name = "Nordlys"

.. a comment

.. include:: secret.txt

.. versionchanged:: 2
   Names may hold digits.

Rejected ideas
--------------

====== =====
Name   Votes
====== =====
Sydlys 3
====== =====
"""


def read(name, text):
    Path(name).write_text(text, "utf-8", newline="")
    return read_file(Path(name))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_restructured_text_keeps_its_header_code_and_headings_and_loses_its_markup(ending):
    Path("secret.txt").write_text("quuxton")

    document = read("sep.rst", PROPOSAL.replace("\n", ending))

    source, parts = document.source, {part.kind: part for part in document.parts}
    assert (source.title, source.published, source.status) == (
        "SEP 12: Naming of ferries",
        "2020-08-20",
        "Status: Withdrawn",
    )
    assert "Write name as in the first proposal:" in document.text and "Names may hold digits." in document.text
    assert "comment" not in document.text and "quuxton" not in document.text
    assert document.text[parts["code"].start : parts["code"].end] == 'name = "Nordlys"'
    assert (parts["table"].above, parts["table"].heading) == (["Rules"], "Rejected ideas")


@pytest.mark.parametrize(
    ("text", "outdated"),
    [
        ("---\nstatus: deprecated\n---\nUse ropes.", True),
        ("# Ropes\n\n- Status: Superseded by ADR 7\n\nUse ropes.", True),
        ("# Ropes\n\n## Status\n\nRejected\n\nUse ropes.", True),
        ("# Ropes\n\nStatus: Accepted\n\nChains were rejected.", False),
    ],
)
def test_a_status_field_says_whether_a_document_is_in_force(text, outdated):
    assert read("decision.md", text).source.outdated == outdated
