"""Calls a student's functions and writes down what happens. All judging is done by the grader.

    driver.py call-main FILE NAME      run FILE as a program, then call NAME
    driver.py batch FILE CALLS RESULTS make the calls, one JSON line each
    driver.py mend FILE MAIN NAME...   run FILE as a program, with the grader answering for each
                                       NAME; then call MAIN, unless that is empty
    driver.py mend-calls FILE NAME...  the same for calls, which are read from the terminal

FILE's folder joins the path only after its imports, so nothing there can replace them.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import io
import itertools
import json
import os
import sys
import threading
import types
from typing import Any, Callable, Dict, Iterator, NoReturn

LONGEST_TEXT = 200
LONGEST_OUTPUT = 256_000
LONGEST_SHOWN = 20_000
LONGEST_RECORD = 4_000_000
DEEPEST = 40
QUESTION = "<<homeplate asks>>"
READY = "<<homeplate calls>>"
WRAPPERS = ("tuple", "set", "dict", "int", "float")
Record = Dict[str, Any]
dumps = json.dumps
loads = json.loads
terminal = sys.stdin


class Output(io.StringIO):
    """Keeps the beginning of what is printed, so that endless printing fills no memory."""

    room = LONGEST_TEXT

    def write(self, text: str) -> int:
        if self.tell() < self.room:
            super().write(text[: self.room])
        return len(text)

    def reconfigure(self, **_: object) -> None:
        pass

    def take(self) -> str:
        text = self.getvalue()
        if text:
            self.seek(0)
            self.truncate()
        return text


class Input(io.StringIO):
    """Parks a thread that asks for input. An exception could be caught by a bare `except`."""

    def __init__(self) -> None:
        super().__init__()
        self.settled = threading.Event()
        self.asked = False

    def park(self, *_: object) -> NoReturn:
        self.asked = True
        self.settled.set()
        while True:
            threading.Event().wait()

    def reconfigure(self, **_: object) -> None:
        pass

    read = readline = readlines = __next__ = park

    def finishes(self, work: Callable[[], None]) -> bool:
        """Runs `work` in a thread. False means that it asked for input."""

        def run() -> None:
            try:
                work()
            finally:
                self.settled.set()

        self.asked = False
        self.settled.clear()
        threading.Thread(target=run, name="homeplate", daemon=True).start()
        self.settled.wait()
        return not self.asked


def plain(value: object, depth: int = 0) -> object:
    """The value as JSON, where only the types that JSON has stand for themselves."""
    if type(value).__module__ == "numpy" or type(value).__name__ == "ndarray":
        value = getattr(value, "tolist", lambda: value)()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else {"int": str(int(value))}
    if isinstance(value, float):
        return float(value) if abs(value) < 1e300 else {"float": repr(float(value))}
    if isinstance(value, str):
        return whole(value)
    if isinstance(value, (list, tuple)) and depth < DEEPEST:
        items = [plain(item, depth + 1) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict) and depth < DEEPEST:
        pairs = [[plain(key, depth + 1), plain(item, depth + 1)] for key, item in value.items()]
        has_text_keys = all(isinstance(key, str) for key in value)
        return {key: item for key, item in pairs} if has_text_keys else {"dict": pairs}
    if isinstance(value, (set, frozenset)) and depth < DEEPEST:
        return {"set": sorted((plain(item, depth + 1) for item in value), key=dumps)}
    # The usual text of an object holds its address, which differs from run to run.
    shown = whole(repr(value)) if type(value).__repr__ is not object.__repr__ else ""
    return {"other": type(value).__name__, "shown": shown}


def restored(value: Any) -> Any:
    """The opposite of `plain`."""
    if isinstance(value, list):
        return [restored(item) for item in value]
    if not isinstance(value, dict):
        return value
    kind, held = next(iter(value.items())) if len(value) == 1 else ("", None)
    if kind in WRAPPERS and isinstance(held, str if kind in ("int", "float") else list):
        return getattr(builtins, kind)(restored(held))
    return {key: restored(item) for key, item in value.items()}


def compiled(path: str) -> list[tuple[ast.stmt, types.CodeType]]:
    """Each statement by itself, under the file's own `from __future__` lines and not ours."""
    with open(path, "rb") as source:
        statements = ast.parse(source.read(), path).body
    codes, flags = [], 0
    for statement in statements:
        codes.append(compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True))
        flags |= codes[-1].co_flags & __future__.annotations.compiler_flag
    return list(zip(statements, codes))


def whole(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def short(text: str) -> str:
    return whole(text[:LONGEST_TEXT])


def failure(error: BaseException, path: str) -> Record:
    if isinstance(error, SystemExit):
        return {"event": "exited"}
    line = None
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == path:
            line = frame.tb_lineno
        frame = frame.tb_next
    kinds = [kind.__name__ for kind in type(error).__mro__]
    return {"event": "raised", "error": short(f"{kinds[0]}: {error}"), "line": line, "kinds": kinds}


class Batch:
    def __init__(self, path: str, results: str | int) -> None:
        self.path = path
        # Windows cannot append to a pipe.
        mode = "wb" if isinstance(results, int) else "ab"
        self.results = open(results, mode, buffering=0)  # noqa: SIM115 - open until the exit
        self.output = Output()
        self.input = Input()
        self.module = types.ModuleType(os.path.splitext(os.path.basename(path))[0])
        self.module.__file__ = path
        self.failed_import: BaseException | None = None
        self.undefined: dict[str, BaseException] = {}
        sys.stdout = sys.stderr = self.output
        sys.stdin = self.input
        builtins.input = self.input.park

    def tell(self, record: Record) -> None:
        line = dumps(record)
        if len(line) > LONGEST_RECORD:
            line = dumps({"event": "too-large"})
        self.results.write(line.encode() + b"\n")

    def load(self, skipped: list[int]) -> bool:
        """Runs the file a statement at a time, so that one that plays the game spoils no other."""
        try:
            statements = compiled(self.path)
        except (SyntaxError, ValueError, RecursionError) as error:
            cause = short(f"{type(error).__name__}: {error}")
            line = getattr(error, "lineno", None)
            self.tell({"event": "unreadable", "error": cause, "line": line})
            return False
        sys.modules.setdefault(self.module.__name__, self.module)
        for statement, code in statements:
            if statement.lineno in skipped:
                continue
            self.tell({"event": "importing", "line": statement.lineno})
            if not self.runs(code, getattr(statement, "name", "")):
                self.tell({"event": "ran-on-import", "line": statement.lineno})
        self.output.take()
        lines = {one.name: one.lineno for one, _ in statements if isinstance(one, ast.FunctionDef)}
        self.tell({"event": "imported", "lines": lines})
        return True

    def runs(self, code: types.CodeType, defines: str) -> bool:
        failed: list[BaseException] = []

        def run() -> None:
            try:
                exec(code, vars(self.module))
            except BaseException as error:
                failed.append(error)
                self.undefined[defines] = error
                if isinstance(error, ImportError):
                    self.failed_import = error

        return self.input.finishes(run) and not failed

    def call(self, name: str, given: list[Any], replace: str | None, feed: list[Any]) -> Record:
        function = vars(self.module).get(name)
        if not callable(function):
            error = self.undefined.get(name)
            return failure(error, self.path) if error else {"event": "missing"}
        # The function may come from another of the student's files, and look its helper up there.
        names = getattr(function, "__globals__", vars(self.module))
        original = dict(names) if replace else {}
        asked = itertools.count()
        if replace:
            names[replace] = lambda *_, **__: feed[next(asked) % len(feed)]
        arguments = restored(given)
        can_change = any(isinstance(one, (list, dict)) for one in given)
        before = plain(arguments) if can_change else None
        try:
            value = function(*arguments)
            after = plain(arguments) if can_change else None
            record: Record = {
                "event": "returned",
                "value": plain(value),
                "shown": whole(repr(value)[:LONGEST_SHOWN]),
                "type": type(value).__name__,
                "asked": next(asked),
                "left": None if after == before else after,
            }
        except BaseException as raised:
            cause = self.failed_import if isinstance(raised, NameError) else None
            record = failure(cause or raised, self.path)
        if replace in original:
            names[replace] = original[replace]
        record["printed"] = whole(self.output.take())
        return record

    def call_all(self, calls: Iterator[str]) -> None:
        asks_for_input: set[str] = set()
        current = [""]

        def work() -> None:
            for line in calls:
                name, arguments, replace, feed, keeps_its_output = loads(line)
                self.output.room = LONGEST_OUTPUT if keeps_its_output else LONGEST_TEXT
                current[0] = name
                if name in asks_for_input:
                    self.tell({"event": "asked-for-input"})
                else:
                    self.tell(self.call(name, arguments, replace, feed))

        while not self.input.finishes(work):
            asks_for_input.add(current[0])
            self.output.take()
            self.tell({"event": "asked-for-input"})


def run_batch(path: str, calls_path: str, results_path: str) -> NoReturn:
    batch = Batch(path, results_path)
    with open(calls_path, encoding="utf-8") as calls:
        if batch.load(skipped=loads(next(calls))):
            batch.call_all(calls)
    os._exit(0)


def call_main(path: str, name: str) -> None:
    names: dict[str, Any] = {"__name__": "__main__", "__file__": path}
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec", dont_inherit=True), names)
    names[name]()


def mended(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    """Asks the grader for each result, over the terminal. It may leave that to the original."""
    known: dict[str, str] = {}

    def call(*arguments: object, **named: object) -> Any:
        question = dumps([name, plain([*arguments, *named.values()])])
        if question not in known or not arguments:
            sys.stdout.flush()
            os.write(1, f"{QUESTION}{question}\n{QUESTION}".encode())
            known[question] = terminal.readline()
        answer = loads(known[question])
        return restored(answer[0]) if answer else original(*arguments, **named)

    return call


def mend(names: dict[str, Any], broken: tuple[str, ...], stand_ins: dict[str, object]) -> None:
    for name in broken:
        original = names.get(name)
        if callable(original) and original is not stand_ins.get(name):
            stand_ins[name] = names[name] = mended(name, original)
            getattr(original, "__globals__", names)[name] = names[name]


def run_mended_calls(path: str, *broken: str) -> NoReturn:
    def ask() -> str:
        os.write(1, READY.encode())
        return terminal.readline()

    batch = Batch(path, os.dup(1))
    if batch.load(skipped=[]):
        mend(vars(batch.module), broken, {})
        batch.call_all(iter(ask, ""))
    os._exit(0)


def run_mended(path: str, main: str, *broken: str) -> None:
    names: dict[str, Any] = {"__name__": "__main__", "__file__": path}
    stand_ins: dict[str, object] = {}
    for _, code in compiled(path):
        exec(code, names)
        mend(names, broken, stand_ins)
    if main:
        names[main]()


if __name__ == "__main__":
    mode, student_file, *rest = sys.argv[1:]
    sys.argv = [student_file]
    sys.path.insert(0, os.getcwd())
    # Newer Pythons refuse to write out a very large int unless told.
    getattr(sys, "set_int_max_str_digits", int)(0)
    if mode == "call-main":
        call_main(student_file, *rest)
    elif mode == "mend":
        run_mended(student_file, *rest)
    elif mode == "mend-calls":
        run_mended_calls(student_file, *rest)
    else:
        run_batch(student_file, *rest)
