"""A conversation on an app's own chat model, retriever and checkpointer, with progress. Each argument is a turn."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.retrievers import BaseRetriever
from langchain_ollama import ChatOllama
from langgraph.checkpoint.sqlite import SqliteSaver

from delvegraph import build_graph
from delvegraph.settings import EXAMPLE_LIBRARY


class Notes(BaseRetriever):
    """Stands for any retriever, such as `vector_store.as_retriever()`."""

    folder: Path = EXAMPLE_LIBRARY

    def _get_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        notes = sorted(self.folder.glob("*.md"))
        return [Document(note.read_text("utf-8"), metadata={"source": note.name}) for note in notes]


def converse(model: BaseChatModel, questions: list[str]) -> Iterator[str]:
    with SqliteSaver.from_conn_string("threads.db") as saver:
        graph = build_graph(model, retrievers=[Notes()], checkpointer=saver)
        thread: Any = {"configurable": {"thread_id": "first"}}
        for question in questions:
            for _, chunk in graph.stream({"messages": question}, thread, stream_mode="custom", subgraphs=True):
                event = chunk["delvegraph"]
                print(event["kind"], event["text"].partition("\n")[0], file=sys.stderr)
            yield graph.get_state(thread).values["report"]


if __name__ == "__main__":
    for report in converse(ChatOllama(model="gpt-oss:20b"), sys.argv[1:]):
        print(report)
