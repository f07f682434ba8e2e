"""The database that holds the tables. It reaches no file and no network: every value is handed to it."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

from delvegraph.errors import SourceSkipped
from delvegraph.state import Document

from ..documents.limits import MAX_QUERY_BYTES, MAX_QUERY_SECONDS, MB
from .catalog import named_tables, tables_of
from .columns import Column
from .pitfalls import check_pitfalls
from .relations import Relation
from .results import MAX_RESULT_ROWS, Result, Rows, result_document
from .statements import CLOCK, QueryFailed, Statement, own_tables, statement_of
from .ties import with_ties_broken

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SETTINGS = {
    "threads": "1",  # more would return unordered rows, and add floats, in a different order each time
    "temp_directory": "",
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "python_enable_replacements": "false",
}
_LOCK = """SET TimeZone = 'UTC'; SET enable_progress_bar = false;
    SET enable_external_access = false; SET lock_configuration = true"""
_RESERVED = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
_FENCE = re.compile(r"^```\w*\s|```$")
_SQL_LENGTH = 10_000


class Tables:
    """The tables of some documents, each loaded when it is first needed. Threads may share it."""

    def __init__(
        self, documents: Sequence[Document], seconds: float = MAX_QUERY_SECONDS, memory: int = MAX_QUERY_BYTES
    ) -> None:
        self._documents, self._seconds, self._memory = list(documents), seconds, memory
        self._connection: DuckDBPyConnection | None = None
        self._relations: dict[str, Relation] = {}
        self._loaded: set[str] = set()
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return any(map(tables_of, self._documents))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give the memory back. A later query loads its tables again."""
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection, self._loaded = None, set()

    def described(self) -> list[str]:
        """For each table, in the order of the documents, what a model needs to write SQL for it."""
        with self._lock:
            self._database()
            return [self._described(relation) for relation in self._relations.values()]

    def columns(self) -> dict[str, list[Column]]:
        """By table, of those that were described or queried."""
        return {name: each.columns for name, each in self._relations.items() if each.is_read}

    def query(self, sql: str) -> Document:
        """The query with its result. Raises QueryFailed, with what to mend."""
        sql = _FENCE.sub("", sql.encode(errors="replace").decode().strip()).strip().rstrip("; \n")
        with self._lock:
            statement = self._statement(sql)
            relations = self._named(statement)
            self._load(relations)
            with self._explained(relations), self._timed():
                remarks = check_pitfalls(statement, relations, self._nearest)
                result = self._database().sql(sql).limit(MAX_RESULT_ROWS + 1)
                header, rows = result.columns, result.fetchall()
            tied = self._tied(sql, len(header), rows) if len(rows) <= MAX_RESULT_ROWS else []
            return result_document(sql, statement, relations, Result(header, rows, tied), remarks)

    def _nearest(self, table: str, column: str, text: str) -> list[str]:
        run, values = self._database().execute, f'SELECT DISTINCT "{column}" AS v FROM "{table}"'
        found = run(f'SELECT "{column}" FROM "{table}" WHERE "{column}" = ? LIMIT 1', [text]).fetchall()
        closeness = "contains(lower(v), $1) DESC, jaro_winkler_similarity(lower(v), $1) DESC, v"
        found = found or run(f"FROM ({values}) ORDER BY {closeness} LIMIT 8", [text.lower()]).fetchall()
        return [value for (value,) in found if value]

    def _tied(self, sql: str, width: int, rows: Rows) -> Rows:
        """Rows that the query's LIMIT left out, though they rank the same as one that it kept."""
        run = self._database().execute
        others: Rows = []
        # The result stands without this: ORDER BY ALL, for one, takes no further columns.
        with suppress(QueryFailed), self._explained([]), self._timed():
            parsed = json.loads(run("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0])
            for variant in with_ties_broken(parsed, width):
                ranking = run("SELECT json_deserialize_sql(?)", [json.dumps(variant)]).fetchall()[0][0]
                others += [row for row in run(ranking).fetchmany(len(rows)) if row not in rows + others]
        return others

    def _database(self) -> "DuckDBPyConnection":
        if self._connection is None:
            import duckdb

            self._connection = duckdb.connect(config={**_SETTINGS, "memory_limit": f"{self._memory}B"})
            reserved = {word for (word,) in self._connection.execute(_RESERVED).fetchall()} | CLOCK
            self._connection.execute(_LOCK)
            self._relations = self._relations or {
                name: Relation(name, document, table, reserved)
                for name, document, table in named_tables(self._documents, reserved)
            }
        return self._connection

    def _described(self, relation: Relation) -> str:
        try:
            if not relation.is_read and relation.is_long:
                self._load([relation])  # reading it takes too long to do it twice
            elif not relation.is_read:
                list(relation.chunks())
        except QueryFailed as error:
            return str(error)
        return relation.described()

    def _statement(self, sql: str) -> Statement:
        if len(sql) > _SQL_LENGTH:
            raise QueryFailed(f"The query is longer than {_SQL_LENGTH:,} characters. Write a shorter one.")
        parse = "SELECT json_serialize_sql(?, skip_null := true, skip_empty := true)"
        try:
            with self._explained([]), self._timed():
                return statement_of(json.loads(self._database().execute(parse, [sql]).fetchall()[0][0]))
        except RecursionError:
            raise QueryFailed("The query is nested too deeply. Write a simpler one.") from None

    def _named(self, statement: Statement) -> list[Relation]:
        own = own_tables(statement.tree)
        unknown = [name for name in statement.tables if name not in self._relations and name not in own]
        relations = [self._relations[name] for name in statement.tables if name in self._relations]
        if unknown or not relations:
            cause = f"There is no table {unknown[0][:80]}" if unknown else "The query reads no table"
            raise QueryFailed(f"{cause}. The tables are: {', '.join(list(self._relations)[:40]) or 'none'}.")
        return relations

    def _load(self, relations: Sequence[Relation]) -> None:
        import duckdb

        for relation in (each for each in relations if each.name not in self._loaded):
            if relation.is_long:
                for name in [name for name in self._loaded if self._relations[name] not in relations]:
                    self._drop(name)
            try:
                self._fill(relation)
            except (SourceSkipped, duckdb.Error) as error:
                self._drop(relation.name)
                too_large = f"it needs over the limit of {self._memory // MB:,} MB of memory; split the file"
                cause = too_large if "memory" in str(error).lower() else str(error).partition("\n")[0]
                raise QueryFailed(f"Table {relation.name} ({relation.place}) cannot be queried: {cause}.") from None
            self._loaded.add(relation.name)

    def _drop(self, name: str) -> None:
        self._database().execute(f'DROP TABLE IF EXISTS "{name}"')
        self._loaded.discard(name)

    def _fill(self, relation: Relation) -> None:
        run, table = self._database().execute, f'"{relation.name}"'
        types: dict[str, str] = {}
        for values in relation.chunks():
            before, types = types, {f'"{column.name}"': _type(column) for column in relation.columns}
            if not before:
                run(f"CREATE OR REPLACE TABLE {table} ({', '.join(map(' '.join, types.items()))})")
            for name in (name for name in before if before[name] != types[name]):  # later rows have more places
                run(f"ALTER TABLE {table} ALTER {name} TYPE {types[name]}")
            # One text a column: lists of Python objects are bound many times slower. No tidy cell has a line break.
            cells = ", ".join(["nullif(unnest(string_split(?, chr(10))), '')"] * len(values))
            run(f"INSERT INTO {table} SELECT {cells}", ["\n".join(column) for column in values])

    @contextmanager
    def _timed(self) -> Iterator[None]:
        done, database = threading.Event(), self._database()

        def watch() -> None:
            done.wait(self._seconds)
            while not done.wait(0.05):  # an interrupt that falls between two statements is lost
                database.interrupt()

        (watcher := threading.Thread(target=watch)).start()
        try:
            yield
        finally:
            done.set()
            watcher.join()  # if it outlived us, it could free the database while Python exits, which aborts

    @contextmanager
    def _explained(self, relations: Sequence[Relation]) -> Iterator[None]:
        import duckdb

        remedy = "Write a simpler query, and give each join a condition."
        try:
            yield
        except duckdb.InterruptException:
            raise QueryFailed(f"The query took over the limit of {self._seconds:g} seconds. {remedy}") from None
        except (duckdb.OutOfMemoryException, MemoryError):
            raise QueryFailed(f"The query needs over the limit of {self._memory // MB:,} MB. {remedy}") from None
        except (duckdb.Error, OverflowError, ValueError) as error:
            cause = " ".join(re.split(r"\n\s*(?:LINE \d|Candidate functions)", str(error))[0].split())[:400]
            raise QueryFailed(" ".join([cause, *map(_signature, relations)])) from None


def _type(column: Column) -> str:
    return "TEXT COLLATE NOCASE" if column.kind == "text" and not column.exact else column.type


def _signature(relation: Relation) -> str:
    columns = (f"{column.name} {column.type.partition('(')[0]}" for column in relation.columns[:60])
    return f"The columns of {relation.name} are: {', '.join(columns)}."
