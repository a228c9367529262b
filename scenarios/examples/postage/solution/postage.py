def postage(grams: int, abroad: bool) -> int:
    if grams <= 0:
        raise ValueError("a letter weighs something")
    price = 400 if grams <= 25 else 700
    return price * 2 if abroad else price
