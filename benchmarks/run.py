#!/usr/bin/env python3
"""Measures homeplate against its peers, alternating them within one run. Linux only.

Usage: benchmarks/run.py [peers] [turns] [hang] [menu] [memory] [fallback] [kotlin] [class] [large]
With no names, all but `large` are run. It installs check50 and pexpect under target/.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOMEPLATE = str(ROOT / "target/release/homeplate")
PEERS = ROOT / "target/benchmark-peers"
LAB = ROOT / "scenarios/baseball/verify"
MENU = ROOT / "scenarios/baseball-menu/verify"
RIGHT = (LAB / "baseball_game.py").read_text(encoding="utf-8")
CHECK50 = ["check50", "--dev", str(ROOT / "benchmarks/peers/check50_suite"), "-o", "json"]
Measure = Callable[[], float]


def timed(command: list[str], shows: str = "") -> Measure:
    """`shows` must be in the output, so that a run that went wrong cannot look fast."""

    def measure() -> float:
        began = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        took = time.perf_counter() - began
        if shows not in done.stdout or (not shows and done.returncode != 0):
            sys.exit(f"{command} went wrong:\n{done.stdout}{done.stderr}")
        return took

    return measure


def medians(rounds: int, *measures: Measure) -> list[float]:
    """The first round only warms caches."""
    taken = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*taken[1:])]


def check(*arguments: object) -> Measure:
    return timed([HOMEPLATE, "check", *map(str, arguments)], "every required rule passes")


def peak_megabytes(command: list[str]) -> float:
    """Of the grader's own process; its children's memory is theirs."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as grader:
        while grader.poll() is None:
            status = Path(f"/proc/{grader.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].partition("kB")[0] or peak)
            time.sleep(0.01)
    return peak / 1024


def peers() -> None:
    pexpect = timed(["python3", str(ROOT / "benchmarks/peers/pexpect_suite.py")], "passed=12/12")
    ours, slow, tuned = medians(5, check(), timed(CHECK50, '"passed": true'), pexpect)
    inputs = json.loads(subprocess.check_output([HOMEPLATE, "check", "-f", "json"]))["inputs"]
    print(f"check, {inputs} inputs: {ours:.2f} s")
    print(f"check50, 49 inputs: {slow:.2f} s; homeplate is {slow / ours:.1f} times faster")
    print(f"tuned pexpect, 49 inputs: {tuned:.2f} s; homeplate takes {ours / tuned:.2f} of that")


def turns() -> None:
    """The difference between a long and a short dialogue leaves start-up out."""
    short, long = 2_000, 22_000
    subprocess.run(["gcc", "-O2", ROOT / "benchmarks/blocking_driver.c", "-o", "floor"], check=True)
    subprocess.run(["gcc", "-O1", LAB / "baseball.c", "-o", "game"], check=True)
    subprocess.run(
        ["javac", "-XDstringConcat=inline", "-d", ".", LAB / "Baseball.java"], check=True
    )
    for count in (short, long):
        Path(f"{count}-turns").mkdir()
        steps = ", ".join(['"letters"'] * count)
        Path(f"{count}-turns/assignment.toml").write_text(
            "rule.refuses = {}\nexploration = { inputs = 0, seconds = 0 }\n"
            "message.refusal.shows = 'Wrong Input'\n"
            "move.letters = { rule = 'refuses', send = 'abc', expect = 'refusal' }\n"
            f"[[scenario]]\nsteps = [{steps}]\n"
        )
    java = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "Baseball"]
    for source, command in [
        ("baseball.c", ["./game"]),
        ("baseball_game.py", ["python3", "baseball_game.py"]),
        ("Baseball.java", java),
    ]:
        ours = [check(LAB / source, "-a", f"{count}-turns", "-j", 1) for count in (short, long)]
        floor = [timed(["./floor", str(count), *command]) for count in (short, long)]
        few, many, floor_few, floor_many = medians(5, *ours, *floor)
        turn, least = (1e6 * t / (long - short) for t in (many - few, floor_many - floor_few))
        print(f"a turn of {source}: {turn:.1f} µs against {least:.1f} µs, {turn / least:.2f} times")


def hang() -> None:
    Path("baseball_game.py").write_text("import time\ntime.sleep(600)\n")
    ours, theirs = timed([HOMEPLATE, "check"], "hung")(), timed(CHECK50, "results")()
    print(f"a hang at the start, with a 10 s limit: {ours:.1f} s; check50: {theirs:.1f} s")


def menu() -> None:
    games = [check(MENU / name, "-a", "baseball-menu") for name in ("Main.java", "dialect")]
    python, java, kotlin = medians(5, check(), *games)
    print(f"menu in Java, built: {java:.2f} s, {java / python:.1f} times the Python check")
    print(f"menu in Kotlin, built: {kotlin:.2f} s, {kotlin / python:.1f} times the Python check")


def memory() -> None:
    peak = peak_megabytes([HOMEPLATE, "check", str(ROOT / "target/release/baseball")])
    print(f"the grader's memory while checking the reference game: {peak:.1f} MB")


def fallback() -> None:
    print(
        f"check with the fallback way of waiting: {medians(3, check('--fallback-wait'))[0]:.2f} s"
    )


def kotlin() -> None:
    shutil.copytree(MENU / "dialect", "kotlin")
    compiler = Path(shutil.which("kotlinc") or "kotlinc").resolve()
    os.environ.setdefault("CONDA_PREFIX", str(compiler.parent.parent))
    built = check("kotlin", "-a", "baseball-menu")

    def unbuilt() -> float:
        with open("kotlin/src/main/kotlin/game/Main.kt", "a") as source:
            source.write(f"// {time.time()}\n")
        return built()

    first, again, plain = medians(3, unbuilt, built, timed(["kotlinc", "kotlin/src", "-d", "out"]))
    ours = first - again
    print(f"a Kotlin build: {ours:.1f} s; plain kotlinc: {plain:.1f} s, {plain / ours:.1f} times")


def grade(students: int, name: str, program: bytes) -> tuple[float, float, float]:
    """Seconds for a first run and for an unchanged one, and the first run's megabytes."""
    for number in range(students):
        Path(f"class-{students}/{number}").mkdir(parents=True)
        copy = Path(f"class-{students}/{number}/{name}")
        copy.write_bytes(program + f"# {number}\n".encode())
        copy.chmod(0o755)
    command = [HOMEPLATE, "grade", f"class-{students}", "--out", f"results-{students}"]
    began = time.perf_counter()
    peak = peak_megabytes(command)
    first = time.perf_counter() - began
    return first, timed(command, f"{students} pass")(), peak


def whole_class() -> None:
    single = medians(5, check())[0]
    first, again, peak = grade(300, "baseball_game.py", RIGHT.encode())
    print(f"300 submissions: {first:.0f} s, {first / 300 / single:.2f} checks each, {peak:.0f} MB")
    print(f"the same, unchanged: {again:.2f} s, {first / again:.0f} times faster")


def large() -> None:
    """With the reference game, which starts quickly, so that the grader's own growth shows."""
    game = (ROOT / "target/release/baseball").read_bytes()
    small, _, _ = grade(300, "baseball", game)
    print(f"300 submissions: {small:.0f} s", flush=True)
    first, _, peak = grade(3000, "baseball", game)
    print(f"3,000 submissions: {first:.0f} s, {first / small:.1f} times 300, {peak:.0f} MB")


def main() -> None:
    usual = [peers, turns, hang, menu, memory, fallback, kotlin]
    known: dict[str, Callable[[], object]] = {one.__name__: one for one in usual}
    known |= {"class": whole_class, "large": large}
    names = sys.argv[1:] or list(known)[:-1]
    if not set(names) <= set(known):
        sys.exit(__doc__)
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    if not (PEERS / "bin/check50").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", "check50==3.5.0"], check=True)
    # Every contender then runs the submission with the same interpreter.
    os.environ |= {"PATH": f"{PEERS / 'bin'}:{os.environ['PATH']}", "HOMEPLATE_LANG": "en"}
    os.environ.pop("PYTHONUNBUFFERED", None)
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            Path("baseball_game.py").write_text(RIGHT, encoding="utf-8")
            known[name]()
            os.chdir(ROOT)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
