import sys
from pathlib import Path

given, output, answer = (Path(name).read_text() for name in sys.argv[1:])
needs = {name: before for name, *before in map(str.split, given.splitlines()[1:])}
order = output.split()
if answer.split() == ["impossible"]:
    sys.exit(0 if order == ["impossible"] else "no order is possible here")
if sorted(order) != sorted(needs):
    sys.exit("each course must come once")
for place, course in enumerate(order):
    if not set(needs[course]) <= set(order[:place]):
        sys.exit(f"{course} comes before one of its prerequisites")
