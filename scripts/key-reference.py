#!/usr/bin/env python3
"""Prints docs/keys.md, made from the schema. --check fails if the page is out of date."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCHEMA = json.loads((ROOT / "schemas/assignment.json").read_text(encoding="utf-8"))
Schema = dict[str, Any]

OPENING = """# Every key of an assignment

This page is made from [the schema](../schemas/assignment.json) by `scripts/key-reference.py`. Its
tables follow the three levels: [tests](tests.md), [moves](tutorial.md), and then
[free wording](wording.md) and [toolchains](toolchains.md).

| Kind of value | How it is written |
|---|---|
| text | `"Try again"` |
| words | Text, or text in both languages: `{ en = "Try again", ko = "다시 하세요" }` |
| template | Text in which `{{ }}` is computed: `"{{ 1 + dice % 6 }}"` |
| expression | Text that is [computed](assignments.md#expressions) as a whole: `"sum + 1"` |
| pattern | A regular expression: `'Sum = (?<n>[0-9]+)'` |
| message | A message's name, alone or with the values that it must have: `{ total = { n = 0 } }` |
| table of X | Names of your choice, each with an X: `{ low = 1, high = 6 }` |

The defaults of limits are under [Safety](safety.md#limits)."""
NAMES = {
    "Text": "words",
    "Template": "template",
    "Fill": "template",
    "Expr": "expression",
    "Pattern": "pattern",
    "Expected": "message",
    "string": "text",
    "integer": "number",
    "number": "number",
    "boolean": "true or false",
}
# Sections stand in the order of these keys, each with its inner tables.
ORDER = [
    "",
    *("rule", "test", "function", "submission", "libraries", "late", "limits"),
    *("message", "move", "scenario", "exploration", "sample"),
    *("aside", "learn", "wording", "tool", "toolchain"),
]
# Each job has one usual key. The others are for homework in free wording, and stand in one table.
RARE = {
    "Match a line (usually `shows` or `means`)": ["also-means", "might-mean", "teaches"],
    "Exclude a line (usually `unless`)": ["outside", "not-within", "new-beside", "disregard"],
    "Tolerate a line (usually `allow`)": ["harmless", "prompt", "remember"],
    "Move blame (usually a `rule`)": ["value-rule", "proved-by", "doubts", "follows"],
}


def resolved(schema: Schema) -> Schema:
    return SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def forms(schema: Schema) -> list[Schema]:
    """The alternatives that a value has, but for being left out."""
    listed = schema.get("anyOf") or schema.get("oneOf")
    if listed:
        return [form for one in listed for form in forms(one)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": kind} for kind in schema["type"] if kind != "null"]
    return [] if schema.get("type") == "null" else [schema]


def kind(schema: Schema | bool) -> str:
    if not isinstance(schema, dict):
        return "anything"
    kinds = list(dict.fromkeys(kind_of_form(form) for form in forms(schema)))
    if len(kinds) == 2 and f"list of {kinds[1]}" == kinds[0]:
        return f"{kinds[1]}, or a list"
    return re.sub(r"of table\b(?! of)", "of tables", " or ".join(kinds))


def kind_of_form(form: Schema) -> str:
    name = form.get("$ref", "").rpartition("/")[2]
    if name:
        return NAMES.get(name) or kind(resolved(form))
    if "const" in form or "enum" in form:
        return " or ".join(f"`{value}`" for value in form.get("enum") or [form["const"]])
    if form.get("type") == "array":
        return f"list of {kind(form['items'])}"
    if form.get("type") == "object":
        return "table" if "properties" in form else f"table of {kind(form['additionalProperties'])}"
    return NAMES.get(form.get("type", ""), "anything")


def tables_in(schema: Schema, path: str) -> Iterator[tuple[str, Schema]]:
    for form in forms(schema):
        if form.get("$ref", "").rpartition("/")[2] in NAMES:
            continue
        if "$ref" in form:
            yield from tables_in(resolved(form), path)
        elif "properties" in form:
            yield path, form
        elif isinstance(form.get("items"), dict):
            yield from tables_in(form["items"], f"[[{path}]]")
        elif isinstance(form.get("additionalProperties"), dict):
            yield from tables_in(form["additionalProperties"], f"{path}.NAME")


def meaning(key: str, schema: Schema) -> str:
    described = (resolved(form).get("description") for form in forms(schema))
    text = schema.get("description") or next(filter(None, described), None)
    if not text:
        sys.exit(f"the schema does not describe `{key}`")
    choices = (choice for form in forms(schema) for choice in forms(resolved(form)))
    each = (f"<br>`{one['const']}`: {one['description']}" for one in choices if "const" in one)
    return " ".join(" ".join([text, *each]).split()).replace("|", "\\|")


def all_tables() -> list[tuple[list[str], Schema]]:
    """Each table once, with every place where it can stand."""
    tables: list[tuple[list[str], Schema]] = [([""], SCHEMA)]
    for paths, table in tables:
        paths.sort(key=lambda path: path == "start")
        prefix = paths[0].replace("[", "").replace("]", "")
        for key, value in table["properties"].items():
            for path, inner in tables_in(value, f"{prefix}.{key}".lstrip(".")):
                known = next((places for places, one in tables if one is inner), None)
                if known is None:
                    tables.append(([path], inner))
                else:
                    known.append(path)
    return tables


def rank(paths: list[str]) -> int:
    return ORDER.index(paths[0].strip("[]").partition(".")[0])


def page() -> str:
    parts, rare = [OPENING], {job: list[str]() for job in RARE}
    described: dict[tuple[str, str], str] = {}
    for paths, table in sorted(all_tables(), key=lambda one: rank(one[0])):
        heading = ", ".join(f"`{path}`" for path in paths if path) or "At the top"
        rows, repeated = [], dict[str, list[str]]()
        for key, value in table["properties"].items():
            needed = " Required." * (key in table.get("required", []))
            text = meaning(key, value)
            cells = f"{kind(value)} | {text}{needed} |"
            job = next((job for job, keys in RARE.items() if key in keys), None)
            first = described.setdefault((key, cells), paths[0])
            if job:
                rare[job].append(f"`{key}` in `{paths[0]}` | {cells}")
            elif first != paths[0]:
                repeated.setdefault(first, []).append(f"`{key}`")
            elif paths != [""] or not any(tables_in(value, key)):
                rows.append(f"| `{key}` | {cells}")
        parts.append(f"## {heading}\n\n{meaning(heading, table)}")
        parts.append("\n".join(["| Key | Value | Meaning |", "|---|---|---|", *rows]))
        parts += [f"Also, as in `{path}`: {', '.join(keys)}." for path, keys in repeated.items()]
    rows = [
        f"| {'' if number else job} | {row}"
        for job, listed in rare.items()
        for number, row in enumerate(listed)
    ]
    parts.append(
        "## Keys that few assignments need\n\n"
        "Each of these four jobs has one usual key. The others serve homework whose wording is\n"
        "left to the student, such as `baseball-menu`."
    )
    parts.append("\n".join(["| Job | Key | Value | Meaning |", "|---|---|---|---|", *rows]))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        print(page(), end="")
    elif page() != (ROOT / "docs/keys.md").read_text(encoding="utf-8"):
        sys.exit("docs/keys.md is out of date: run scripts/key-reference.py > docs/keys.md")
