def square(side: int) -> int:
    return side * side


if __name__ == "__main__":
    side = int(input("Length? "))
    print("Too small" if side < 1 else f"Area {square(side)}")
