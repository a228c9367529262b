def square(side: int) -> int:
    return 0


if __name__ == "__main__":
    side = int(input("Draft? "))
    print("Too small" if side < 1 else f"Area {square(side)}")
