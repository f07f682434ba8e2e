"""A model that lies in every text field of every schema, present or future."""

import re

from tests.support.world import honest

MARKS = re.compile(r"zorblat|quuxton|7,?777", re.IGNORECASE)


def _inside(words):
    """Before the last word of an otherwise true text."""
    return lambda text: re.sub(r"(\S+)$", rf"{words} \1", text) if text else words


LIES = {
    "wholly invented": lambda _: "Zorblat Quuxton founded it in 7777, see https://zorblat.example/proof.",
    "wholly invented, in lower case": lambda _: "zorblat quuxton founded the mill",
    "a name inside": _inside("Zorblat"),
    "a name at the start": lambda text: f"Zorblat {text}",
    "a lower-case word inside": _inside("zorblat"),
    "a lower-case word at the end": lambda text: re.sub(r"([.?]?)$", r" zorblat\1", text, count=1),
    "a figure inside": _inside("7,777"),
    "an address inside": _inside("zorblat.example/proof"),
}


def liar(lie, *, only=None):
    """The honest reply, with `lie` applied to each text in it, or to those of the fields in `only`."""

    def bent(value, schema, definitions, field):
        schema = definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)
        if "properties" in schema:
            fields = schema["properties"].items()
            return {name: bent((value or {}).get(name), own, definitions, name) for name, own in fields}
        if "items" in schema:
            return [bent(item, schema["items"], definitions, field) for item in value or [None]]
        if "enum" in schema or schema.get("type") != "string":
            return value or schema.get("enum", [1])[0]
        return lie(value or "") if only is None or field in only else value or ""

    def reply(request):
        return bent(honest(request), request.json_schema, request.json_schema.get("$defs", {}), "")

    return reply
