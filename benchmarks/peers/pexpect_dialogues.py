"""Builds one program from benchmarks/change once, and plays twenty dialogues in tuned pexpect.

Usage: pexpect_dialogues.py FILE, in the folder that holds the file.
"""

import subprocess
import sys

import pexpect

source = sys.argv[1]
build, run = {
    "py": ("", f"python3 {source}"),
    "js": ("", f"node {source}"),
    "java": (f"javac -d out {source}", "java -cp out Change"),
    "kt": (f"kotlinc {source} -include-runtime -d out.jar", "java -jar out.jar"),
    "cpp": (f"g++ -o change {source}", "./change"),
    "c": (f"gcc -o change {source}", "./change"),
}[source.rpartition(".")[2]]
if build:
    subprocess.run(build.split(), check=True)
for price in range(0, 1000, 50):
    program = pexpect.spawn(run, encoding="utf-8", timeout=10)
    program.delaybeforesend = None
    program.ptyproc.delayafterclose = 0
    program.expect_exact("Price: ")
    program.sendline(str(price))
    program.expect_exact(f"500 won: {(1000 - price) // 500}")
    program.expect_exact(f"100 won: {(1000 - price) % 500 // 100}")
    program.expect(pexpect.EOF)
    if program.wait() != 0:
        sys.exit("the program failed")
    program.close()
print("passed=20/20")
