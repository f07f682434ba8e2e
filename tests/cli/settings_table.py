"""The table in docs/settings.md. To rewrite it: python -m tests.cli.settings_table"""

import re
from pathlib import Path

from delvegraph.apps.cli.completion import literals
from delvegraph.apps.cli.options import RUN
from delvegraph.settings import Settings

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"
FLAGS = {name: flag for group in RUN.values() for name, (_, flag, _) in group.items()}


def _row(name, field):
    default = "" if field.default_factory or field.default in (None, [], {}) else f"`{str(field.default).lower()}`"
    named = ", ".join(f"`{value}`" for value in literals(field.annotation))
    meaning = f"{field.description} ({named})" if named else field.description
    return f"| `{name}` | {f'`{FLAGS[name]}`' if name in FLAGS else ''} | {default} | {meaning} |\n"


def current_page():
    head = "| Setting | Flag | Default | Meaning |\n| --- | --- | --- | --- |\n"
    table = head + "".join(_row(name, field) for name, field in Settings.model_fields.items())
    page, found = re.subn(rf"{re.escape(head)}(?:\|.*\n)*", lambda _: table, PAGE.read_text("utf-8"))
    assert found == 1
    return page


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
