#!/usr/bin/env python3
"""Checks one right program and five wrong ones many times while every core is busy.

Each must get the same statuses every time. Usage: scripts/stability.py [RUNS]
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROOF = ROOT / "scenarios/baseball/verify"
# Mistakes that hang on history or on the secret, where luck has the most room.
MISTAKES = [
    "0 is ignored straight after a valid guess",
    "a 0 is never a ball",
    "a refused duplicate silently redraws the secret",
    "a crash only when the first draw repeats a digit",
    "no secret holds a 0",
]


def programs() -> dict[str, str]:
    right = (PROOF / "baseball_game.py").read_text(encoding="utf-8")
    known = tomllib.loads((PROOF / "dialogue-mistakes.toml").read_text(encoding="utf-8"))
    edits = {mistake["name"]: mistake["edits"] for mistake in known["mistake"]}
    sources = {"right": right}
    for name in MISTAKES:
        sources[name] = right
        for edit in edits[name]:
            sources[name] = sources[name].replace(edit["old"], edit["new"])
    return sources


def not_passed(homeplate: str, program: Path) -> str:
    check = subprocess.run([homeplate, "check", program, "--format", "json"], capture_output=True)
    rules = json.loads(check.stdout)["rules"]
    others = [rule for rule in rules if rule["status"] != "pass"]
    return ", ".join(f"{rule['id']} {rule['status']} {rule['points']}" for rule in others)


def main() -> int:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    homeplate = os.environ.get("HOMEPLATE") or str(ROOT / "target/release/homeplate")
    if "HOMEPLATE" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    cores = os.cpu_count() or 2
    load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores)]
    stable = True
    try:
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2 * cores) as pool:
            program = Path(folder, "baseball_game.py")
            for name, source in programs().items():
                program.write_text(source, encoding="utf-8")
                outcomes = Counter(pool.map(not_passed, [homeplate] * runs, [program] * runs))
                stable &= len(outcomes) == 1 and ("" in outcomes) == (name == "right")
                for outcome, count in outcomes.most_common():
                    print(f"{count}/{runs}  {name}: {outcome or 'all pass'}", flush=True)
    finally:
        for process in load:
            process.kill()
    return 0 if stable else 1


if __name__ == "__main__":
    sys.exit(main())
