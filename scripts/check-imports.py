#!/usr/bin/env python3
"""Fails if imports in src/ go against ARCHITECTURE.md, or if a dialogue shares state."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
SHARED_STATE = re.compile(r"\b(Mutex|RwLock|OnceLock|LazyLock|Atomic\w+|thread|static \w+:)")
Module = tuple[str, ...]
TABLE = (SOURCE.parent / "ARCHITECTURE.md").read_text(encoding="utf-8").split("| In `src/` |")[1]
FIRST_CELLS = "".join(row.split("|")[1] for row in TABLE.split("\n\n")[0].splitlines())
LAYERS: list[str] = re.findall(r"`(\w+)/`", FIRST_CELLS)


def module_of(file: Path) -> Module:
    parts = file.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "main") else parts


def code_of(file: Path) -> str:
    """Without comments, and without the tests, which may import anything."""
    text = re.sub(r"^\s*//.*", "", file.read_text(encoding="utf-8"), flags=re.M)
    return re.split(r"#\[cfg\((?:all\()?test\b.*\n(?:pub )?mod \w+ \{", text)[0]


def paths_in(tree: str) -> list[Module]:
    """`a::{b, c::d}` holds the paths a::b and a::c::d."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        items = (group[1] + item.strip() for item in group[2].split(",") if item.strip())
        tree = tree[: group.start()] + ",".join(items) + tree[group.end() :]
    return [tuple(path.strip().split("::")) for path in tree.split(",")]


FILES = {
    module: file
    for file in SOURCE.rglob("*.rs")
    if "tests" not in (module := module_of(file)) or module[0] == "engines"
}
CODE = {module: code_of(file) for module, file in FILES.items()}


def uses(module: Module, prefix: str) -> Iterator[Module]:
    for tree in re.findall(rf"^\s*{prefix}use ([^;]+);", CODE[module], flags=re.M):
        yield from paths_in(tree)


def definer(module: Module, path: Module) -> Module | None:
    """The file that defines what `path` names in `module`; None for another crate's item."""
    first = path[0].split(" as ")[0]
    if first not in ("crate", "super", "self") and (*module, first) not in FILES:
        return None
    for at, name in enumerate(part.split(" as ")[0] for part in path):
        if name == "crate":
            module = ()
        elif name == "super":
            module = module[:-1]
        elif (*module, name) in FILES:
            module = (*module, name)
        elif name != "self":
            for onward in uses(module, "(?:pub )?"):
                exported = CODE.get((*module, *onward[:-1]), "") if onward[-1] == "*" else ""
                if re.search(rf"pub \w+ {name}\b", exported):
                    return (*module, *onward[:-1])
                if onward[-1].split(" as ")[-1] == name:
                    return definer(module, (*onward, *path[at + 1 :]))
            return module
    return module


def imports(module: Module) -> set[Module]:
    inline = re.findall(
        r"(?<![\w:$])\w+(?:::\w+)+(?!::|\w)", re.sub(r"\buse [^;]+;", "", CODE[module])
    )
    paths = [*uses(module, ""), *(tuple(path.split("::")) for path in inline)]
    found = (definer(module, path) for path in paths)
    return {other for other in found if other is not None and other != module}


def main() -> int:
    problems = [
        f"{FILES[module]} holds `{found[1]}`, but a dialogue shares no state"
        for module in FILES
        if "dialogue" in module[:-1] and (found := SHARED_STATE.search(CODE[module]))
    ]
    problems += [
        f"{FILES[module]} imports {FILES[other]}, but engines do not know each other"
        for module in FILES
        for other in imports(module)
        if module[:1] == other[:1] == ("engines",) and len(module) > 1 and other[1:2] != module[1:2]
    ]
    problems += [
        f"{FILES[module]} imports {FILES[other]}, which is not above it in ARCHITECTURE.md"
        for module in FILES
        for other in imports(module)
        if module and other and other[0] not in LAYERS[: LAYERS.index(module[0]) + 1]
    ]
    try:
        graphlib.TopologicalSorter({module: imports(module) for module in FILES}).prepare()
    except graphlib.CycleError as error:
        circle = (str(FILES[module].relative_to(SOURCE)) for module in reversed(error.args[1]))
        problems.append("these files import each other in a circle: " + " -> ".join(circle))
    print(*problems, sep="\n", end="\n" if problems else "", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
