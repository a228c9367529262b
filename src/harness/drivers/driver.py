"""Runs a test's lines among a student's definitions. results.rs describes what it writes.

It starts for every test, so it imports no more than it must.
"""

from __future__ import annotations

import _ast
import _json
import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

DEEPEST = 40
ANNOTATIONS_FLAG = 0x1000000
TEMPORARY = os.environ["TMPDIR"]
ROOT = os.path.join(os.path.dirname(TEMPORARY), "work", "")
results = open(os.path.join(TEMPORARY, "homeplate-results"), "ab", 0)  # noqa: SIM115
failures: list[BaseException] = []


def tell(*fields: object) -> None:
    results.write(("\t".join(map(str, fields)) + "\n").encode())


def quoted(text: str) -> str:
    return _json.encode_basestring_ascii(text.encode("utf-8", "replace").decode())


def written(value: Any, asks_objects: bool = True, depth: int = 0) -> str:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):
        return float.__repr__(value).replace("nan", "NaN").replace("inf", "Infinity")
    if isinstance(value, str):
        return quoted(value)

    def inner(item: object) -> str:
        return written(item, asks_objects, depth + 1) if depth < DEEPEST else '<"...">'

    if isinstance(value, dict):
        return "{" + ", ".join(f"{inner(key)}: {inner(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(map(inner, value))) + "}" if value else "set()"
    if isinstance(value, (list, tuple)) or type(value).__name__ in ("deque", "array"):
        return "[" + ", ".join(map(inner, value)) + "]"
    kind: Any = type(value)
    # The usual text of an object holds its address, which differs from run to run.
    has_a_text = kind.__str__ is not object.__str__ or kind.__repr__ is not object.__repr__
    text = str(value) if asks_objects and has_a_text else ""
    return f"<{quoted(text if text and ' at 0x' not in text else kind.__name__)}>"


class Gate:
    """Stands for a stream. While files load, it prints nothing, and a read ends the trial."""

    is_shut = True

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def __getattr__(self, name: str) -> Any:
        real = getattr(self.stream, name)
        if name == "buffer":
            return Gate(real)
        if name == "detach":
            return lambda: Gate(self.stream.buffer)
        if name == "close":
            return lambda: None

        def gated(*arguments: Any) -> Any:
            if not Gate.is_shut:
                return real(*arguments)
            return os._exit(0) if name.startswith("read") else len(arguments[0])

        return gated if name.startswith(("read", "write")) and not name.endswith("able") else real

    def __iter__(self) -> Any:
        return iter(self.readline, "")


def gated(real: Callable[..., Any], reads: Callable[..., bool]) -> Callable[..., Any]:
    def call(*arguments: Any, **named: Any) -> Any:
        return os._exit(0) if Gate.is_shut and reads(*arguments[:1]) else real(*arguments, **named)

    return call


class Loader:
    """Runs each of the student's files a statement at a time, so that one spoils no other."""

    def __init__(self, skipped: list[str]) -> None:
        self.skipped = skipped

    def find_spec(self, *arguments: Any) -> Any:
        finders = (one for one in sys.meta_path if hasattr(one, "find_spec") and one is not self)
        spec: Any = next(filter(None, (one.find_spec(*arguments) for one in finders)), None)
        if spec and str(spec.origin).startswith(ROOT) and spec.origin.endswith(".py"):
            spec.loader.exec_module = self.run
        return spec

    def run(self, module: Any) -> None:
        path, flags = module.__file__, 0
        with open(path, "rb") as source:
            tree: Any = compile(source.read(), path, "exec", _ast.PyCF_ONLY_AST, True)
        for statement in tree.body:
            place = f"{path[len(ROOT) :]}:{statement.lineno}:{statement.col_offset}"
            code = compile(_ast.Module([statement], []), path, "exec", flags, True)
            flags |= code.co_flags & ANNOTATIONS_FLAG
            if place not in self.skipped:
                if Gate.is_shut:
                    tell("load", place)
                try:
                    exec(code, vars(module))
                except BaseException as error:
                    failures.append(error)

    def load(self, file: str) -> Any:
        path = os.path.join(ROOT, *file.split("/"))
        for known in list(sys.modules.values()):
            if getattr(known, "__file__", None) == path:
                return known
        name = os.path.splitext(os.path.basename(path))[0]
        module = type(sys)(name if name not in sys.modules else f"{name}_of_the_student")
        module.__file__, sys.modules[module.__name__] = path, module
        sys.path.insert(0, os.path.dirname(path))
        self.run(module)
        return module


class Names(dict):  # type: ignore[type-arg]
    """The test's own variables, and behind them the student's."""

    def __init__(self, modules: list[Any]) -> None:
        self.modules = modules

    def __missing__(self, name: str) -> Any:
        for module in self.modules:
            if name in vars(module):
                return vars(module)[name]
        for module in self.modules:
            if name == module.__name__:
                return module
        raise KeyError(name)


def raised(error: BaseException) -> None:
    # A function that is missing is not one that raises.
    if isinstance(error, NameError) and not (error.__traceback__ and error.__traceback__.tb_next):
        raise error
    tell("raised", quoted(str(error)), *(kind.__name__ for kind in type(error).__mro__))


def main() -> None:
    with open(os.path.join(TEMPORARY, "homeplate-case"), encoding="utf-8") as case:
        files, skipped, lines = case.read().split("\n", 2)
    getattr(sys, "set_int_max_str_digits", int)(0)
    streams = {name: getattr(sys, name) for name in ("stdin", "stdout", "stderr")}
    vars(sys).update({name: Gate(stream) for name, stream in streams.items()})
    vars(builtins)["input"] = gated(input, lambda *_: True)
    vars(builtins)["open"] = gated(open, lambda file=None: file in (0, "/dev/stdin"))
    loader = Loader(skipped.split("\t"))
    sys.meta_path.insert(0, loader)
    sys.path.append(ROOT)
    try:
        names = Names([loader.load(file) for file in files.split("\t")])
    finally:
        Gate.is_shut = False
        vars(sys).update(streams)
        tell("loaded")
    names.update(
        __name__="test",
        homeplate_at=lambda line: tell("at", line),
        homeplate_variable=lambda name, value: tell("var", name, written(value, False)),
        homeplate_got=lambda value: tell("got", written(value)),
        homeplate_raised=raised,
    )
    try:
        exec(compile(lines, "<test>", "exec", dont_inherit=True), names)
    except NameError:
        # The name may be missing only because its import has failed.
        for failure in failures:
            if isinstance(failure, ImportError):
                raise failure from None
        raise
    tell("done")
    sys.stdout.flush()
    os._exit(0)


main()
