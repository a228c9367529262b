"""Gives a Python program the grader's dice and clock. run_file.rs describes the file that it reads.

Python runs this before every program, so it imports no more than it must.
"""

from __future__ import annotations

import _random
import _signal  # type: ignore[import-not-found]
import _thread
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from time import struct_time
    from typing import Any, Callable

SEED, START, PASSED, LISTED, TAKEN, COUNT, LIST = 0, 1, 2, 3, 64, 65, 66
# The places of our notes, in bytes.
DREW, SHUFFLED, REAL_CLOCK, REAL_DATE, RAISED = 32, 33, 34, 35, 40
# These wait by the real clock, in ways that we cannot see.
EVENT_LOOPS = ("asyncio", "multiprocessing", "_curses", "_tkinter", "pygame")
OUR_FILES = ("sitecustomize.py", "homeplate_marks.py", "homeplate_driver.py", "homeplate_code.py")
SECOND = 1_000_000_000
# A turn that sleeps more often and longer than this is a loop that never ends.
MOST_SLEEPS, MOST_SLEPT = 2000, 600 * SECOND


class RunFile:
    def __init__(self) -> None:
        self.listed = 0
        self.noted: set[int] = set()

    def open(self) -> None:
        descriptor = os.open(os.environ["HOMEPLATE_PINS"], os.O_RDWR)
        # Open until the exit, with no warning about that on the program's screen.
        self.file = open(descriptor, "r+b", 0, closefd=False)  # noqa: SIM115
        self.listed = self.word(LISTED)

    def note(self, place: int, text: bytes = b"1") -> None:
        if place not in self.noted:
            self.noted.add(place)
            self.file.seek(place)
            self.file.write(text[:400])

    def watch(self, owner: object, name: str, place: int) -> None:
        """Notes that a function is called."""
        real: Any = getattr(owner, name, None)

        def watched(*arguments: Any, **named: Any) -> Any:
            self.note(place)
            return real(*arguments, **named)

        if real:
            setattr(owner, name, watched)

    def word(self, place: int) -> int:
        self.file.seek(8 * place)
        return int.from_bytes(self.file.read(8), "big")

    def draw(self) -> float | None:
        """The next listed draw, as a place from 0 to 1."""
        if not self.listed:
            return None
        taken = self.word(TAKEN)
        if taken >= self.word(COUNT):
            self.listed &= 2
            return None
        self.note(DREW)
        self.file.seek(8 * TAKEN)
        self.file.write((taken + 1).to_bytes(8, "big"))
        return self.word(LIST + 2 * taken) / (1 << 53)


class Clock:
    """Its methods stand in for those of `time`. Being bound, they work in a class too."""

    def __init__(self, run: RunFile, marks: Any) -> None:
        self.marks = marks
        self.run, self.start, self.real_sleep = run, 0, time.sleep
        self.real_select = __import__("select").select
        self.uneven = _random.Random(0)
        self.passed = self.spent = self.asleep = self.reads = self.sleeps = self.slept = 0

    def begin(self) -> None:
        self.start = self.run.word(START)
        self.uneven.seed(self.start)

    def time_ns(self) -> int:
        if (_thread._count() and has_a_thread()) or not sys.modules.keys().isdisjoint(EVENT_LOOPS):
            self.run.note(REAL_CLOCK)
        passed = self.run.word(PASSED)
        if passed != self.passed:
            self.passed, self.reads, self.sleeps, self.slept = passed, 0, 0, 0
        # Each look takes longer than the last, so that a loop that waits for the clock ends soon.
        self.reads = min(self.reads + 1, 1000)
        self.spent += 1000 * self.reads + self.uneven.getrandbits(10)
        return self.start + passed + self.spent + self.asleep

    def time(self) -> float:
        return self.time_ns() / SECOND

    def monotonic_ns(self) -> int:
        return self.time_ns() - self.start + self.start % (100_000 * SECOND)

    def monotonic(self) -> float:
        return self.monotonic_ns() / SECOND

    def process_time_ns(self) -> int:
        self.time_ns()
        return self.spent + self.start % (SECOND // 100)

    def process_time(self) -> float:
        return self.process_time_ns() / SECOND

    def sleep(self, seconds: float) -> None:
        if not isinstance(seconds, (int, float)) or not 0 <= seconds < 1e9:
            return self.real_sleep(seconds)
        if has_a_child():
            self.run.note(REAL_CLOCK)
        self.time_ns()
        self.sleeps += 1
        self.slept += round(seconds * SECOND)
        self.asleep += round(seconds * SECOND)
        if self.sleeps > MOST_SLEEPS and self.slept > MOST_SLEPT:
            if self.marks:
                self.marks.mark(f"B{self.marks.taken}")
            self.real_sleep(1e6)

    def select(self, *arguments: Any) -> Any:
        if any(arguments[3:]):
            self.run.note(REAL_CLOCK)
        return self.real_select(*arguments)

    def date(self, seconds: float | None = None) -> float:
        self.run.note(REAL_DATE)
        return self.time() if seconds is None else seconds

    def localtime(self, seconds: float | None = None) -> struct_time:
        return real_localtime(self.date(seconds))

    def gmtime(self, seconds: float | None = None) -> struct_time:
        return real_gmtime(self.date(seconds))

    def ctime(self, seconds: float | None = None) -> str:
        return time.asctime(self.localtime(seconds))

    def strftime(self, form: str, moment: struct_time | None = None) -> str:
        return real_strftime(form, moment or self.localtime())


def has_a_thread() -> bool:
    """Apart from those in which the function driver makes its calls."""
    if "threading" not in sys.modules:
        return True
    threads = sys.modules["threading"].enumerate()
    return any(one.name not in ("MainThread", "homeplate") for one in threads)


def has_a_child() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (AttributeError, OSError):
        return False
    return True


real_localtime, real_gmtime, real_strftime = time.localtime, time.gmtime, time.strftime


def pin_clock(run: RunFile, clock: Clock) -> None:
    for name in ("sleep", "localtime", "gmtime", "ctime", "strftime"):
        setattr(time, name, getattr(clock, name))
    for unit in ("", "_ns"):
        for name in ("time", "monotonic", "process_time"):
            setattr(time, name + unit, getattr(clock, name + unit))
        setattr(time, "perf_counter" + unit, getattr(clock, "monotonic" + unit))

    kinds = __import__("_datetime")
    replace(kinds.date, "today", lambda kind: kind.fromtimestamp(clock.date()))
    replace(kinds.datetime, "now", lambda kind, tz=None: kind.fromtimestamp(clock.date(), tz))
    replace(kinds.datetime, "utcnow", lambda kind: kind.utcfromtimestamp(clock.date()))
    for name in ("alarm", "setitimer"):
        run.watch(sys.modules.get("signal", _signal), name, REAL_CLOCK)
    run.watch(os, "fork", REAL_CLOCK)
    vars(sys.modules["select"])["select"] = clock.select


def replace(kind: type, name: str, method: Callable[..., Any]) -> None:
    """A subclass would show in `repr` and `isinstance`, so the type's own table is changed."""
    import atexit
    import gc

    table = gc.get_referents(vars(kind))[0]
    # From Python 3.13 the table outlives the interpreter, and freeing our method then crashes.
    atexit.register(table.update, {name: table[name]})
    table[name] = classmethod(method)


def pin_dice(run: RunFile, entropy: _random.Random, random: Any) -> None:
    """`deal` must follow."""
    usual_seed, shared = random.Random.seed, random._inst

    def seed(self: Any, a: object = None, version: int = 2) -> None:
        usual_seed(self, entropy.getrandbits(128) if a is None else a, version)

    def note_the_first(name: str) -> None:
        """Then steps aside, so that later draws cost what they always did."""
        usual, is_first = getattr(_random.Random, name), True

        def first(self: Any, *arguments: Any) -> Any:
            nonlocal is_first
            if is_first:
                is_first = False
                run.note(DREW)
                if not run.listed:
                    setattr(random.Random, name, usual)
                    setattr(random, name, getattr(shared, name))
            return usual(self, *arguments)

        setattr(random.Random, name, first)

    random.Random.seed, random._urandom = seed, os.urandom
    note_the_first("random")
    note_the_first("getrandbits")
    watch_shuffles(run, random)


def watch_shuffles(run: RunFile, random: Any) -> None:
    run.watch(random.Random, "shuffle", SHUFFLED)
    run.watch(random.Random, "sample", SHUFFLED)
    for name in ("seed", "random", "getrandbits", "shuffle", "sample"):
        setattr(random, name, getattr(random._inst, name))


def deal(run: RunFile, random: Any) -> None:
    if run.listed:
        pin_draws(run, random)
        watch_shuffles(run, random)
    random.seed()


class Finder:
    """Waits for the program to import a module, which takes time, and may be a file of its own."""

    def __init__(self, name: str, holds: str, then: Callable[[Any], None]) -> None:
        self.name, self.holds, self.then = name, holds, then
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, *_: Any) -> Any:
        if name != self.name:
            return None
        finders = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        spec: Any = next(filter(None, (one.find_spec(name, path) for one in finders)), None)
        # A folder of that name has nothing to load.
        if spec is None or spec.loader is None:
            return spec
        load = spec.loader.exec_module

        def load_and_change(module: Any) -> None:
            load(module)
            if hasattr(module, self.holds):
                self.then(module)

        spec.loader.exec_module = load_and_change
        return spec


def pin_draws(run: RunFile, random: Any) -> None:
    def listed(usual: Callable[..., Any], placed: Callable[..., Any]) -> Callable[..., Any]:
        def draw(self: Any, *arguments: Any) -> Any:
            place = run.draw()
            return usual(self, *arguments) if place is None else placed(place, *arguments)

        return draw

    def sample(self: Any, population: Any, k: int, **more: Any) -> list[Any]:
        """Each draw is a place in the whole population, as when a repeat is drawn again."""
        if more or run.word(TAKEN) >= run.word(COUNT) or not 0 <= k <= len(population):
            return usual_sample(self, population, k, **more)
        places: dict[int, None] = {}
        while len(places) < k:
            places[self.randrange(len(population))] = None
        items = tuple(population) if isinstance(population, (set, frozenset)) else population
        return [items[place] for place in places]

    usual_sample: Callable[..., list[Any]] = random.Random.sample
    kind: Any
    for kind in (random.SystemRandom, random.Random):
        kind.random = listed(kind.random, lambda place: place)
        kind._randbelow = listed(kind._randbelow, lambda place, count: int(place * count))
        kind.getrandbits = listed(
            kind.getrandbits, lambda place, bits: int(place * 2**53) << bits >> 53
        )
        kind.sample = sample


def without_our_frames(error: BaseException | None, seen: set[int]) -> None:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    trace, kept = error.__traceback__, []
    while trace:
        if not trace.tb_frame.f_code.co_filename.endswith(OUR_FILES):
            kept.append(trace)
        trace = trace.tb_next
    for one in reversed(kept):
        one.tb_next, trace = trace, one
    error.__traceback__ = trace
    without_our_frames(error.__cause__ or error.__context__, seen)


def marks_if_wanted() -> Any:
    # The program's children must not mark output that it may read.
    wanted = os.environ.pop("HOMEPLATE_MARKS", None)
    marks = wanted and __import__("homeplate_marks").install(wanted)
    if marks:
        Finder("getpass", "unix_getpass", lambda it: vars(it).update(getpass=marks.getpass))
    return marks


def fit_the_system() -> None:
    """What a program does on its author's machine must work in ours."""

    def start_by_forking(context: Any) -> None:
        # The sandbox refuses the socket of a fork server, which newer Pythons prefer.
        context._default_context._default_context = context._concrete_contexts["fork"]

    def system(command: str) -> int:
        # No program on the PATH can stand in for these, which are built into Windows's shell.
        word = "".join(command.lower().split()[:1])
        if word == "cls":
            print("\x1b[2J\x1b[H", end="")
        return 0 if word in ("cls", "pause", "pause>nul", "color", "title") else usual(command)

    usual = os.system
    if sys.platform == "linux":
        Finder("multiprocessing.context", "_default_context", start_by_forking)
    if os.name == "nt":
        vars(os)["system"] = system


class Kit:
    """Making one needs no run, so an interpreter can do that once for all its forks."""

    def __init__(self, run: RunFile, has_a_clock: bool) -> None:
        self.run, self.entropy, self.usual_hook = run, _random.Random(0), sys.excepthook
        self.marks = marks_if_wanted()
        vars(os)["urandom"], sys.excepthook = self.urandom, self.note_exception
        fit_the_system()
        self.clock = Clock(run, self.marks) if has_a_clock else None
        if self.clock:
            pin_clock(run, self.clock)

    def urandom(self, size: int) -> bytes:
        self.run.note(DREW)
        return self.entropy.getrandbits(8 * size + 8).to_bytes(size + 1, "big")[1:]

    def note_exception(self, kind: type[BaseException], error: BaseException, _: Any) -> None:
        self.run.note(RAISED, "\n".join(one.__name__ for one in kind.__mro__[:-1]).encode())
        without_our_frames(error, set())
        self.usual_hook(kind, error, error.__traceback__)
        if self.marks:
            self.marks.crashed(error)

    def begin(self) -> None:
        self.entropy.seed(self.run.word(SEED))
        if self.clock:
            self.clock.begin()

    def take_over(self, random: Any) -> None:
        pin_dice(self.run, self.entropy, random)
        deal(self.run, random)


def kit_of_this_run() -> Kit:
    run = RunFile()
    run.open()
    kit = Kit(run, has_a_clock=bool(run.word(START)))
    kit.begin()
    return kit


def pin_a_fresh_start() -> None:
    kit = kit_of_this_run()
    # Some package's .pth file may have imported it. The program gets what it would without that.
    if "random" in sys.modules:
        kit.take_over(sys.modules.pop("random"))
        kit.begin()
    Finder("random", "_inst", kit.take_over)


def prepare_for_forks() -> Callable[[], bool]:
    """What it returns pins one fork, or says that the program must be started afresh."""
    run, random = RunFile(), sys.modules["random"]

    def pin_with_marks() -> bool:
        kit_of_this_run().take_over(random)
        return True

    def pin_the_rest() -> bool:
        run.open()
        kit.begin()
        deal(run, random)
        return run.word(START) != 0

    # Marks are put on one run's own streams, before all else.
    if "HOMEPLATE_MARKS" in os.environ:
        return pin_with_marks
    kit = Kit(run, has_a_clock=True)
    pin_dice(run, kit.entropy, random)
    return pin_the_rest


if "HOMEPLATE_PINS" in os.environ:
    pin_a_fresh_start()
