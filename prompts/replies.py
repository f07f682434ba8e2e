"""The schemas that the prompts ask for."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field, create_model


class PlannedTask(BaseModel):
    question: str
    searches: list[str] = Field(max_length=4)


class Plan(BaseModel):
    request: str
    language: str
    form: str
    words: int
    broad: bool
    leave_out: list[str] = Field(max_length=6)
    tasks: list[PlannedTask] = Field(max_length=24)


FURTHER: dict[str, tuple[Any, str]] = {
    "revises": (
        bool,
        "true if the message asks for the last reply again, changed (shorter, as a table, translated, with something"
        " added). Then plan tasks only for facts that it lacks: usually none. False for a further question.",
    ),
    "pasted": (bool, "true if the message includes a text to read, such as a letter or an excerpt, or secrets."),
    "papers": (bool, "true if scientific papers would answer it better than ordinary web pages."),
    "computed": (bool, "true if the answer must be worked out over the rows of the tables named above."),
    "every_file": (
        bool,
        "true only if the message is about the files themselves, so that each one must be opened: which of them say"
        " something, or a row for each. False for a question about a subject, which a search will find.",
    ),
    "columns": (list[str], "if every_file is true, a short heading for each thing to note from each file; or else []."),
}
"""What a plan also says, in a run to which it applies."""


def plan_with(names: Iterable[str]) -> type[Plan]:
    fields: dict[str, Any] = {name: (FURTHER[name][0], FURTHER[name][0]()) for name in names}
    return create_model("Plan", __base__=Plan, **fields)


class Order(BaseModel):
    sentence: str


class Analysis(BaseModel):
    useful: list[int] = Field(max_length=60)
    disagree: list[list[int]] = Field(max_length=6)
    found: str
    searches: list[str] = Field(max_length=3)


class Row(BaseModel):
    relevant: bool
    cells: list[str] = Field(min_length=0)


class Queries(BaseModel):
    queries: list[str] = Field(max_length=3)


class Query(BaseModel):
    sql: str


class Chapter(BaseModel):
    heading: str
    point: str
    passages: list[int] = Field(max_length=40)


class Outline(BaseModel):
    title: str
    sections: list[Chapter] = Field(max_length=16)


class Fault(BaseModel):
    part: int
    change: str


class Review(BaseModel):
    faults: list[Fault] = Field(max_length=8)


class Block(BaseModel):
    number: int
    text: str


class Repairs(BaseModel):
    blocks: list[Block] = Field(max_length=40)
