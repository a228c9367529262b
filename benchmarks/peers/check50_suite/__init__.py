"""Twelve checks of the baseball homework, written for check50 in the usual way."""

import itertools
import re
from typing import Any

import check50

AGAIN = "You win, one more(Y/N)?"
VALID = ["".join(p) for p in itertools.permutations("0123456789", 3) if p[0] != "0"]


def score(guess: str, secret: str) -> tuple[int, int]:
    strikes = sum(a == b for a, b in zip(guess, secret))
    return strikes, len(set(guess) & set(secret)) - strikes


def capture(game: Any) -> str:
    game.stdout(r"Random Number is :\s+(\d+)\s", "Random Number is : xxx")
    return str(game.process.match.group(1))  # undocumented: reaches into pexpect


def start() -> tuple[Any, str]:
    game = check50.run("python3 baseball_game.py")
    return game, capture(game)


def guess(game: Any, text: str, secret: str) -> Any:
    line = "Strikes : {} , Balls : {}".format(*score(text, secret))
    return game.stdin(text).stdout(re.escape(line), line)


def rejects(*texts: str) -> None:
    game, _ = start()
    for text in texts:
        game.stdin(text).stdout("Wrong Input")
    game.kill()


@check50.check()
def banner() -> None:
    """prints Play Baseball"""
    check50.run("python3 baseball_game.py").stdout("Play Baseball").kill()


@check50.check()
def secret_valid() -> None:
    """shows a secret of three different digits"""
    game, secret = start()
    game.kill()
    if secret not in VALID:
        raise check50.Failure(f"{secret} is not a valid secret")


@check50.check()
def scoring() -> None:
    """scores all nine strike/ball classes"""
    game, secret = start()
    classes = {score(g, secret): g for g in VALID}
    for key in sorted(classes):
        guess(game, classes[key], secret)
    game.kill()


@check50.check()
def letters() -> None:
    """rejects letters"""
    rejects("ab3", "abc", "12a")


@check50.check()
def floats() -> None:
    """rejects decimals"""
    rejects("23.5", "1.2", "123.0")


@check50.check()
def duplicates() -> None:
    """rejects repeated digits"""
    rejects("333", "112", "121", "211")


@check50.check()
def out_of_range() -> None:
    """rejects numbers outside 100-999"""
    rejects("12", "1234", "012", "-12")


@check50.check()
def zero_exits() -> None:
    """0 ends the game"""
    game, _ = start()
    game.stdin("0").exit(0)


@check50.check()
def yes_variants() -> None:
    """Y/Yes in any case restarts"""
    game, secret = start()
    for text in ("Y", "y", "yes", "YES", "yEs"):
        guess(game, secret, secret).stdin(text)
        secret = capture(game)
    game.kill()


@check50.check()
def no_variants() -> None:
    """N/No in any case ends"""
    for text in ("N", "n", "no", "NO", "nO"):
        game, secret = start()
        guess(game, secret, secret).stdin(text).exit(0)


@check50.check()
def bad_replay() -> None:
    """rejects other replay answers and asks again"""
    game, secret = start()
    guess(game, secret, secret)
    for text in ("maybe", "yy", "123"):
        game.stdin(text).stdout("Wrong Input")
    game.stdout(AGAIN, regex=False).kill()


@check50.check()
def closing() -> None:
    """prints both closing lines"""
    game, _ = start()
    game.stdin("0").stdout("Thank you for using this program").stdout("End of the Game").exit(0)
