"""Marks a Python program's output with its waits and lines. process/kit_marks.rs has the form."""

from __future__ import annotations

import _thread
import builtins
import io
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, Iterable, Iterator

    Place = tuple[FrameType, int]

MOST_FRAMES, FRAMES_WITH_VALUES, MOST_ITEMS = 48, 3, 10
NOT_THE_STUDENTS = (os.path.dirname(__file__), os.path.dirname(os.__file__), "<")
real_open, real_print, real_sleep, real_select = open, print, time.sleep, select.select
real_read, real_write = os.read, os.write


def shown(value: Any, depth: int = 0) -> str:
    """Runs none of the student's code. Empty for what is not plain data."""
    kind = type(value)
    if kind is int and value.bit_length() > 200:
        return "…"
    if value is None or kind in (bool, int, float, str):
        return repr(value[:80] if kind is str else value)
    if kind not in (list, tuple, set, dict) or depth > 2:
        return "…" if depth else ""
    items = [item for item, _ in zip(value, range(MOST_ITEMS))]
    texts = [shown(item, depth + 1) for item in items]
    if kind is dict:
        texts = [f"{text}: {shown(value[key], depth + 1)}" for text, key in zip(texts, items)]
    texts = (sorted(texts) if kind is set else texts) + ["…"] * (len(value) > MOST_ITEMS)
    braces = "{}" if items or kind is dict else "  "
    opening, closing = tuple({"list": "[]", "tuple": "()"}.get(kind.__name__, braces))
    return f"{opening}{', '.join(texts)}{closing}".strip() or "set()"


def values(frame: FrameType, text: str) -> Iterator[str]:
    """Each name on a line of source, followed by its value."""
    names = {**frame.f_globals, **frame.f_locals}
    used = set(frame.f_code.co_names + frame.f_code.co_varnames + frame.f_code.co_freevars)
    used.update(frame.f_code.co_cellvars)
    words = "".join(one if one.isalnum() or one in "._" else " " for one in text).split()
    found = {}
    for name, _, rest in (word.partition(".") for word in words):
        if name in names and name in used and not name.startswith("__"):
            value, field = names[name], rest.partition(".")[0]
            fields = {} if isinstance(value, type(sys)) else getattr(value, "__dict__", {})
            found[f"{name}.{field}" if field in fields else name] = shown(fields.get(field, value))
    return (part for pair in found.items() if pair[1] for part in pair)


def callers(frame: FrameType | None) -> Iterator[Place]:
    while frame:
        yield frame, frame.f_lineno or 0
        frame = frame.f_back


class Marks:
    """Its methods stand in for built-in functions. Being bound, they work in a class too."""

    def __init__(self, wanted: str) -> None:
        self.terminal, self.main, self.process = os.dup(1), _thread.get_ident(), os.getpid()
        self.tells_lines, self.taken, self.is_reading = wanted != "waits", 0, False
        self.sources: dict[str, list[str]] = {}

    def mark(self, text: str) -> None:
        if os.getpid() == self.process:
            real_write(self.terminal, f"\x1b_hp{text}\x1b\\".encode(errors="replace"))

    def source(self, path: str, line: int) -> str:
        if path not in self.sources:
            with real_open(path, encoding="utf-8", errors="replace") as file:
                self.sources[path] = ["", *file]
        return "".join(self.sources[path][line : line + 1])

    def site(self, kind: str, places: Iterable[Place]) -> None:
        if not self.tells_lines:
            return
        frames: list[str] = []
        try:
            for frame, line in places:
                path = frame.f_code.co_filename
                if not path.startswith(NOT_THE_STUDENTS) and len(frames) < MOST_FRAMES:
                    is_near = len(frames) < FRAMES_WITH_VALUES
                    more = values(frame, self.source(path, line)) if is_near else ()
                    frames.append("\x1f".join([str(line), path, frame.f_code.co_name, *more]))
        except Exception:
            # As when the stack is full, or a list changes under the sampler's eyes.
            frames = []
        self.mark(kind + "\x1e".join(frames))

    def announce(self, is_sure: bool = True) -> None:
        self.site("R", callers(sys._getframe()))
        self.mark(f"{'W' if is_sure and _thread.get_ident() == self.main else 'L'}{self.taken}")

    def reading(self, read: Callable[[], Any], count: Callable[[Any], int]) -> Any:
        self.is_reading = True
        self.announce()
        try:
            result = read()
        finally:
            self.is_reading = False
        self.taken += 0 if result is None else count(result) or 1
        return result

    def writing(self, write: Callable[[], Any]) -> Any:
        self.site("P", callers(sys._getframe()))
        result = write()
        self.mark("P")
        return result

    def crashed(self, error: BaseException) -> None:
        places, trace = [], error.__traceback__
        while trace:
            places.append((trace.tb_frame, trace.tb_lineno or 0))
            trace = trace.tb_next
        self.site("O" if isinstance(error, RecursionError) else "X", reversed(places))

    def sample(self) -> None:
        while True:
            real_sleep(0.004)
            if not self.is_reading:
                self.site("S", callers(sys._current_frames().get(self.main)))

    def input(self, prompt: object = "", /) -> str:
        """The built-in one goes past `sys.stdin` on a terminal."""
        sys.stderr.flush()
        real_print(prompt, end="", flush=True)
        line: str = sys.stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        return line[:-1] if line.endswith("\n") else line

    def getpass(self, prompt: object = "Password: ", *_: object, **__: object) -> str:
        line = self.input(prompt)
        real_print()
        return line

    def print(self, *arguments: Any, **named: Any) -> None:
        """A program's own wrapper round `sys.stdout` would hold the text back for a later line."""
        real_print(*arguments, **named)
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.closed:
            sys.stdout.flush()

    def open(self, file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
        opened: Any = real_open(file, mode, *arguments, **named)
        if file not in (0, "/dev/stdin") or mode not in ("r", "rt", "rb"):
            return opened
        ours = io.BufferedReader(Terminal(self, 0, "r", opened))
        return ours if mode == "rb" else io.TextIOWrapper(ours, opened.encoding, opened.errors)

    def read(self, file: int, size: int) -> Any:
        if file != 0:
            return real_read(file, size)
        return self.reading(lambda: real_read(file, size), len)

    def write(self, file: int, data: bytes) -> Any:
        if file not in (1, 2):
            return real_write(file, data)
        return self.writing(lambda: real_write(file, data))

    def select(self, reading: Any, writing: Any, failing: Any, limit: Any = None) -> Any:
        if limit != 0 and (0 in reading or sys.stdin in reading):
            self.announce(is_sure=limit is None and len(reading) == 1 and not writing)
        return real_select(reading, writing, failing, limit)


class Terminal(io.FileIO):
    """Lies below all of Python's buffers."""

    def __init__(self, marks: Marks, file: int, mode: str, replaced: Any) -> None:
        super().__init__(file, mode, closefd=False)
        # Dropping the stream that this one replaces would close the descriptor.
        self.marks, self.replaced, self.name = marks, replaced, replaced.name

    read: Any = io.RawIOBase.read
    readall = io.RawIOBase.readall

    def readinto(self, buffer: Any) -> Any:
        return self.marks.reading(lambda: io.FileIO.readinto(self, buffer), int)

    def write(self, data: Any) -> Any:
        return self.marks.writing(lambda: io.FileIO.write(self, data))


def replace_stream(name: str, below: Any) -> None:
    usual, newline = getattr(sys, name), None if os.name == "nt" else "\n"
    ours = io.TextIOWrapper(below, usual.encoding, usual.errors, newline, write_through=True)
    vars(sys).update({name: ours, f"__{name}__": ours})


def install(wanted: str) -> Marks:
    marks = Marks(wanted)
    replace_stream("stdin", io.BufferedReader(Terminal(marks, 0, "r", sys.stdin)))
    vars(builtins).update(input=marks.input, open=marks.open)
    vars(io)["open"], vars(os)["read"], vars(select)["select"] = (
        marks.open,
        marks.read,
        marks.select,
    )
    if marks.tells_lines:
        replace_stream("stdout", Terminal(marks, 1, "w", sys.stdout))
        replace_stream("stderr", Terminal(marks, 2, "w", sys.stderr))
        vars(builtins)["print"], vars(os)["write"] = marks.print, marks.write
    if wanted == "samples":
        _thread.start_new_thread(marks.sample, ())
    marks.mark("H")
    return marks
