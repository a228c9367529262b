needs: dict[str, list[str]] = {}
for _ in range(int(input("How many courses? "))):
    name, *before = input("Course: ").split()
    needs[name] = before
order: list[str] = []
for _ in range(len(needs)):
    order += [name for name in needs if name not in order and set(needs[name]) <= set(order)]
print(" ".join(order) if len(order) == len(needs) else "impossible")
