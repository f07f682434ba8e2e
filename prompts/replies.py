"""The schemas that the prompts ask for."""

from typing import Literal

from pydantic import BaseModel, Field

from delvegraph.state import Pick, Wants


class Ask(BaseModel):
    question: str
    wants: Wants


class Asks(BaseModel):
    asks: list[Ask] = Field(max_length=8)


class Rewritten(BaseModel):
    question: str


class Translation(BaseModel):
    lines: list[str] = Field(max_length=24)


class Decision(BaseModel):
    yes: bool


class Length(BaseModel):
    words: int


class Comparison(BaseModel):
    subjects: list[str] = Field(max_length=6)
    ask: str
    first: str
    pick: Pick


class Survey(BaseModel):
    searches: list[str] = Field(max_length=12)
    leave_out: list[str] = Field(max_length=4)
    length: str
    reader: str
    table: Literal["none", "subjects", "documents", "timeline"]


class Column(BaseModel):
    heading: str
    ask: str


class TablePlan(BaseModel):
    subjects: list[str] = Field(max_length=6)
    columns: list[Column] = Field(max_length=4)


class Answer(BaseModel):
    answer: str
    statement: str


class Account(BaseModel):
    answer: str


class Ruling(BaseModel):
    verdict: Literal["yes", "no", "unclear"]


class Link(BaseModel):
    name: str


class Operation(BaseModel):
    operation: Literal["lookup", "max", "min", "sum", "mean", "count"]
    column: str
    where_column: str
    where_value: str


class NextStep(BaseModel):
    next: str


class Heading(BaseModel):
    group: int
    heading: str


class Headings(BaseModel):
    title: str
    sections: list[Heading] = Field(max_length=12)


class Chapter(BaseModel):
    heading: str
    notes: list[int] = Field(max_length=40)


class Outline(BaseModel):
    title: str
    sections: list[Chapter] = Field(max_length=16)


class Section(BaseModel):
    sentences: list[str] = Field(max_length=40)


class Sentence(BaseModel):
    sentence: str


class Flag(BaseModel):
    number: int
    problem: Literal["off_question", "incomplete", "incoherent"]


class Review(BaseModel):
    flags: list[Flag] = Field(max_length=4)
