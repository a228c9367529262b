#!/usr/bin/env python3
"""Measures homeplate against its peers, alternating them within one run. Linux only.

Usage: benchmarks/run.py [NAME]...
Names: py js java kt cpp c peers pasted turns hang menu memory fallback kotlin page mark suite
term class large. With none, all are run. It installs check50 and pexpect under target/, and builds
homeplate unless HOMEPLATE names an executable.
"""

import functools
import http.client
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
HOMEPLATE = os.environ.get("HOMEPLATE", str(ROOT / "target/release/homeplate"))
PEERS = ROOT / "target/benchmark-peers"
LAB = ROOT / "scenarios/baseball/verify"
MENU = ROOT / "scenarios/baseball-menu/verify"
KOTLIN = MENU / "dialect/src/main/kotlin/game"
RIGHT = (LAB / "baseball_game.py").read_text(encoding="utf-8")
CHANGE = (ROOT / "benchmarks/change/change.py").read_text(encoding="utf-8")
CHROMIUM = """--headless --dump-dom --disable-gpu --disable-quic --no-first-run --disable-sync
--disable-background-networking --disable-component-update"""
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


def inputs(*arguments: object) -> int:
    command = [HOMEPLATE, "check", "-f", "json", *map(str, arguments)]
    return int(json.loads(subprocess.check_output(command))["inputs"])


def check50(suite: str) -> list[str]:
    return ["check50", "--dev", str(ROOT / "benchmarks/peers" / suite), "-o", "json"]


def all_pass(suite: str) -> Measure:
    results = json.loads(subprocess.check_output(check50(suite)))["results"]
    if not all(result["passed"] for result in results):
        sys.exit(f"check50 fails a right program with {suite}")
    return timed(check50(suite), '"passed": true')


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
    measures = check(), all_pass("check50_suite"), pexpect
    ours, slow, tuned = medians(5, *measures)
    print(f"check, {inputs()} inputs: {ours:.2f} s")
    print(f"check50, 49 inputs: {slow:.2f} s; homeplate is {slow / ours:.1f} times faster")
    print(f"tuned pexpect, 49 inputs: {tuned:.2f} s; homeplate takes {ours / tuned:.2f} of that")


def write_the_short_homework(dialogues: int = 10) -> None:
    Path("change.py").write_text(CHANGE)
    tests = (
        f'[[test]]\nrule = "coins"\ndialogue = """\nPrice: <<{price}>>\n'
        f'500 won: {(1000 - price) // 500}\n100 won: {(1000 - price) % 500 // 100}\n"""\n'
        for price in range(0, 1000, 1000 // dialogues)
    )
    Path("change.toml").write_text("rule.coins = {}\n" + "".join(tests))


def pasted() -> None:
    write_the_short_homework()
    ours, slow = medians(5, check("change.py", "-a", "change.toml"), all_pass("check50_dialogues"))
    print(f"10 dialogues: {ours:.3f} s; check50: {slow:.2f} s, {slow / ours:.1f} times")


def just_saved(source: Path, measure: Measure) -> Measure:
    """No build of this text is in any cache."""

    def after_an_edit() -> float:
        comment = "#" if source.suffix == ".py" else "//"
        Path(source.name).write_text(f"{source.read_text('utf-8')}{comment} {time.time()}\n")
        return measure()

    return after_an_edit


def dialogues(source: Path) -> None:
    write_the_short_homework(20)
    script = str(ROOT / "benchmarks/peers/pexpect_dialogues.py")
    both = check(source.name, "-a", "change.toml"), timed(["python3", script, source.name])
    ours, theirs = medians(5, *(just_saved(source, one) for one in both))
    print(f"{source.name}: {ours:.3f} s; pexpect: {theirs:.3f} s, {theirs / ours:.1f} times")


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
    Path("baseball_game.py").write_text("import signal\nsignal.pause()\n")
    ours = timed([HOMEPLATE, "check"], "hung")()
    theirs = timed(check50("check50_suite"), "results")()
    print(f"a hang at the start, with a 10 s limit: {ours:.1f} s; check50: {theirs:.1f} s")


def menu() -> None:
    game = (MENU / "Main.java", "-a", "baseball-menu")
    print(f"menu in Java, built, {inputs(*game)} inputs: {medians(5, check(*game))[0]:.2f} s")


def memory() -> None:
    peak = peak_megabytes([HOMEPLATE, "check", str(Path(HOMEPLATE).with_name("baseball"))])
    print(f"the grader's memory while checking the reference game: {peak:.1f} MB")


def fallback() -> None:
    signalled, exact = medians(3, check("--fallback-wait"), check())
    print(f"--fallback-wait: {signalled:.2f} s, {signalled / exact:.2f} of exact waiting")


def write_a_class(students: int, name: str, program: str, comment: str) -> str:
    """No two submissions are the same, so that none is served from a cache."""
    for number in range(students):
        Path(f"class-{students}/{number}").mkdir(parents=True)
        last_line = f"{comment} {number} {time.time()}\n"
        Path(f"class-{students}/{number}/{name}").write_text(program + last_line, encoding="utf-8")
    return f"class-{students}"


def grade(folder: str, *options: str) -> tuple[float, float, float]:
    """Seconds for a first run and for an unchanged one, and the first run's megabytes."""
    out = tempfile.mkdtemp(dir=".")
    command = [HOMEPLATE, "grade", folder, "--out", out, *options]
    began = time.perf_counter()
    peak = peak_megabytes(command)
    first = time.perf_counter() - began
    return first, timed(command, f"{len(os.listdir(folder))} pass")(), peak


def kotlin() -> None:
    """The assignment only starts each program, so that nearly all the time is building."""
    students, cores = 30, os.cpu_count() or 1
    folder = write_a_class(students, "Main.kt", (KOTLIN / "Main.kt").read_text("utf-8"), "//")
    for student in Path(folder).iterdir():
        shutil.copy(KOTLIN / "Game.kt", student)
    test = 'rule = "starts"\ndialogue = "...\\n...게임...\\n..."\nwaits = true\n'
    Path("starts.toml").write_text("rule.starts = {}\n[[test]]\n" + test, encoding="utf-8")
    check(KOTLIN, "-a", "starts.toml")()
    unbuilt, built = (grade(folder, "-a", "starts.toml")[0] for _ in range(2))
    # Plain builds share nothing, so a few of them on every core give the time of all.
    sample = [timed(["kotlinc", f"{folder}/{n}", "-d", f"out-{n}"]) for n in range(2 * cores)]
    began = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda build: build(), sample))
    ours, plain = unbuilt - built, (time.perf_counter() - began) * students / len(sample)
    print(f"30 Kotlin builds: {ours:.0f} s; plain kotlinc: {plain:.0f} s, {plain / ours:.1f} times")


def whole_class() -> None:
    folder = write_a_class(300, "baseball_game.py", RIGHT, "#")
    first, again, peak = grade(folder)
    print(f"300 submissions: {first:.0f} s, {peak:.0f} MB")
    print(f"the same, unchanged: {again:.2f} s, {first / again:.0f} times faster", flush=True)


def large() -> None:
    """With a short homework, so that the grader's own growth shows."""
    write_the_short_homework()
    (few, _, little), (many, _, much) = (
        grade(write_a_class(students, "change.py", CHANGE, "#"), "-a", "change.toml")
        for students in (300, 3000)
    )
    print(f"300 submissions: {few:.1f} s, {little:.0f} MB")
    print(f"3,000: {many:.0f} s, {much:.0f} MB; {many / few:.1f} and {much / little:.1f} times")


def three_results() -> dict[str, Any]:
    Path("class").mkdir()
    programs = [RIGHT, "print(1", RIGHT.replace("set(secret))", "set(secret) - {'7'})")]
    for number, program in enumerate(programs):
        Path(f"class/{number}.py").write_text(program, encoding="utf-8")
    timed([HOMEPLATE, "grade", "class", "--shard", "1/1", "--out", "shard"], "1 pass")()
    return dict(json.loads(Path("shard/results.json").read_bytes()))


def larger_class(results: dict[str, Any], students: int) -> Path:
    """The folder of a class in which these results recur."""
    copies = zip(range(students), itertools.cycle(results["submissions"]))
    larger = results | {"submissions": [one | {"id": str(number)} for number, one in copies]}
    Path("shard/results.json").write_text(json.dumps(larger))
    Path("book.csv").write_text("id,baseball\n" + "".join(f"{n},\n" for n in range(students)))
    timed([HOMEPLATE, "merge", "shard", "--out", f"out-{students}", "--gradebook", "book.csv"])()
    return Path(f"out-{students}")


def page_milliseconds(folder: Path) -> list[float]:
    """To open the class page, and to filter it."""
    index = folder / "index.html"
    index.write_bytes(index.read_bytes() + (ROOT / "benchmarks/page_timer.html").read_bytes())
    command = ["chromium", *CHROMIUM.split(), "--user-data-dir=profile", str(index.resolve())]
    command += ["--no-sandbox"] * (os.geteuid() == 0)

    def once() -> tuple[float, float]:
        shown = subprocess.run(command, capture_output=True, text=True).stdout
        opened, filtered, rows = shown.rpartition("timed ")[2].split()[:3]
        if rows == "0":
            sys.exit("the class page's filter found nobody")
        return float(opened), float(filtered)

    return [statistics.median(column) for column in zip(*[once() for _ in range(6)][1:])]


def page() -> None:
    results = three_results()
    for students in (300, 3000):
        opened, filtered = page_milliseconds(larger_class(results, students))
        print(f"the page of {students}: {opened:.0f} ms to open, {filtered:.0f} ms to filter")


def time_marks(folder: Path, address: str) -> None:
    """The marks come five a second, while the server writes the earlier ones out."""
    url = urlsplit(address)
    connection = http.client.HTTPConnection(url.netloc)

    def store(student: int, comment: str) -> float:
        marks = [{"id": str(student), "rule": "scoring", "points": "1", "comment": comment}]
        body, began = json.dumps({"seen": 0, "marks": marks}), time.perf_counter()
        connection.request("POST", f"/mark?{url.query}", body, {"Content-Type": "application/json"})
        if b'"has_changed":true' not in connection.getresponse().read():
            sys.exit("a mark was not stored")
        return time.perf_counter() - began

    taken = []
    for student in range(100):
        taken.append(1000 * store(student, ""))
        time.sleep(0.2)
    began = time.perf_counter()
    store(100, "the last")
    while "the last" not in (folder / "grades.csv").read_text(encoding="utf-8"):
        time.sleep(0.01)
    print(
        f"a mark in {folder}: {statistics.median(taken):.1f} ms, {max(taken):.0f} ms at most;"
        f" in grades.csv after {time.perf_counter() - began:.2f} s"
    )


def mark() -> None:
    results = three_results()
    for students in (300, 3000):
        folder = larger_class(results, students)
        command = [HOMEPLATE, "review", str(folder), "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                time_marks(folder, next(server.stdout or sys.exit("no address")).strip())
            finally:
                server.terminate()


def suite() -> None:
    """Twenty tests. Each round has a new submission, so that no build comes from the cache."""
    tests = "".join(f"def test_{n}():\n    assert twice({n}) == {2 * n}\n" for n in range(20))
    methods = "".join(
        f"@Test void t{n}() {{ assertEquals({2 * n}, Sums.twice({n})); }}\n" for n in range(20)
    )
    head = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\n"
    Path("test_sums.py").write_text("from sums import twice\n" + tests)
    Path("SumsTest.java").write_text(f"{head}class SumsTest {{\n{methods}}}\n")
    Path("sums.py").write_text("def twice(n):\n    return 2 * n\n")
    lines = "".join(f'[[test]]\nrule = "a"\ncode = "twice({n}) ==> {2 * n}"\n' for n in range(20))
    Path("code.toml").write_text("rule.a = {}\n" + lines)
    for name, file in [("python", "test_sums.py"), ("java", "SumsTest.java")]:
        Path(f"{name}.toml").write_text(
            f'rule.a = {{}}\ntest = [{{ rule = "a", suite = "{file}" }}]\n'
        )
        timed([HOMEPLATE, "fetch", "-a", f"{name}.toml"])()
    timed(["python3", "-m", "pip", "install", "--quiet", "--target", "own", "pytest==8.3.5"])()
    plain = timed(["env", "PYTHONPATH=own", "python3", "-m", "pytest", "test_sums.py"], "20 passed")
    ours = [check("sums.py", "-a", name) for name in ("python.toml", "code.toml")]
    compare("pytest", *medians(5, *ours, plain))
    names = ["junit-jupiter-*", "junit-platform-*", "open*test*", "apiguardian*", "picocli"]
    found = (jar for name in names for jar in Path("/usr/share/java").glob(f"{name}.jar"))
    jars = ":".join(["out", *map(str, found)])
    launcher = ["java", "-cp", jars, "org.junit.platform.console.ConsoleLauncher", "-c", "SumsTest"]

    def anew(assignment: str) -> float:
        source = f"class Sums {{ static int twice(int n) {{ return 2 * n; }} }} // {time.time()}"
        Path("Sums.java").write_text(source)
        return check("Sums.java", "-a", assignment)()

    build = timed(["javac", "-cp", jars, "-d", "out", "Sums.java", "SumsTest.java"])
    run = timed(launcher, "20 tests successful")
    ours = [lambda: anew("java.toml"), lambda: anew("code.toml")]
    times = medians(5, *ours, lambda: build() + run())
    compare("javac and JUnit's launcher", *times)


def compare(peer: str, as_a_suite: float, as_code: float, theirs: float) -> None:
    for key, ours in [("suite", as_a_suite), ("code", as_code)]:
        print(f"20 `{key}` tests: {ours:.2f} s; {peer}: {theirs:.2f} s, {ours / theirs:.2f} of it")


def term() -> None:
    """One edit among 100 exercises."""
    Path("term").mkdir()
    Path("term/course.toml").write_text('homework.week = { assignment = "../tasks" }\n')
    tests = (f'[[test]]\nrule = "a"\ndialogue = "«{n}»\\n{2 * n}"\n' for n in range(1, 11))
    task, right = "rule.a = {}\n" + "".join(tests), "print(2 * int(input()))\n"
    for number in range(100):
        for file, text in [(f"tasks/{number}.toml", task), (f"term/week/{number}/a.py", right)]:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(text, encoding="utf-8")

    def edited(folder: str) -> float:
        Path("term/week/7/a.py").write_text(f"{right}# {time.time()}\n")
        return check(folder)()

    whole, one = medians(5, lambda: edited("term"), lambda: edited("term/week/7"))
    print(f"100 with one edit: {whole:.3f} s; that one: {one:.3f} s, {whole / one:.2f} times")


def main() -> None:
    usual = [peers, pasted, turns, hang, menu, memory, fallback, kotlin, page, mark, suite, term]
    known: dict[str, Callable[[], object]] = {one.__name__: one for one in usual}
    for source in sorted((ROOT / "benchmarks/change").iterdir()):
        known[source.suffix[1:]] = functools.partial(dialogues, source)
    known |= {"class": whole_class, "large": large}
    names = sys.argv[1:] or list(known)
    if not set(names) <= set(known):
        sys.exit(__doc__)
    if not (PEERS / "bin/check50").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", "check50==3.5.0"], check=True)
    if "HOMEPLATE" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    compiler = Path(shutil.which("kotlinc") or "kotlinc").resolve()
    os.environ.setdefault("CONDA_PREFIX", str(compiler.parent.parent))
    # Every contender then runs the submission with the same interpreter.
    os.environ |= {"PATH": f"{PEERS / 'bin'}:{os.environ['PATH']}", "HOMEPLATE_LANG": "en"}
    # These would slow the peers' programs alone, since homeplate passes on no variable.
    for name in ("PYTHONUNBUFFERED", "NODE_EXTRA_CA_CERTS"):
        os.environ.pop(name, None)
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            Path("baseball_game.py").write_text(RIGHT, encoding="utf-8")
            known[name]()
            os.chdir(ROOT)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
