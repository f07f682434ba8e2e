"""What `--memory` saves on a second question, with the real scorers.

python -m tests.research.remembering CORPUS.jsonl URL MODEL FIRST SECOND [FIRST SECOND]...

Each pair has a home of its own. The second question is asked with memory and then without, with the cache of pages off.
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from delvegraph import research
from tests.support.web import MiniWeb


def main(corpus, url, model, *questions):
    rows = [json.loads(line) for line in Path(corpus).read_text("utf-8").splitlines()]
    with MiniWeb({row["title"]: row["text"] for row in rows}) as web:
        flags = {"model": model, "provider": "openai", "base_url": url, **web.settings, "cache_hours": 0}
        for first, second in zip(questions[::2], questions[1::2], strict=True):
            with TemporaryDirectory() as os.environ["DELVEGRAPH_HOME"]:
                research(first, **flags)
                for memory in (True, False):
                    result = research(second, memory=memory, **flags)
                    told = {"memory": memory, "pages": result.usage.fetches, "answer": result.answer}
                    print(json.dumps({"question": second, **told}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
