def square(side: int) -> int:
    return side * side


if __name__ == "__main__":
    side = int(input("Side? "))
    print("Too small" if side < 0 else f"Area {square(side)}")
