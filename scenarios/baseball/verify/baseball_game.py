"""A model solution that follows the homework's template."""

import random


def get_random_number() -> int:
    return random.randrange(100, 1000)


def is_digit(text: str) -> bool:
    return text.isdecimal()


def is_between_100_and_999(text: str) -> bool:
    return 100 <= int(text) < 1000


def is_duplicated_number(text: str) -> bool:
    return len(set(text)) < len(text)


def is_validated_number(text: str) -> bool:
    return is_digit(text) and is_between_100_and_999(text) and not is_duplicated_number(text)


def get_not_duplicated_three_digit_number() -> int:
    number = get_random_number()
    while is_duplicated_number(str(number)):
        number = get_random_number()
    return number


def get_strikes_or_ball(guess: str, secret: str) -> list[int]:
    strikes = sum(mine == theirs for mine, theirs in zip(guess, secret))
    balls = len(set(guess) & set(secret)) - strikes
    return [strikes, balls]


def is_yes(text: str) -> bool:
    return text.lower() in ("y", "yes")


def is_no(text: str) -> bool:
    return text.lower() in ("n", "no")


def ask(prompt: str, at_the_end: str) -> str:
    try:
        return input(prompt)
    except EOFError:
        return at_the_end


def wins_a_game(game: int) -> bool:
    secret = str(get_not_duplicated_three_digit_number())
    print("Random Number is : ", secret)
    scored = 0
    while True:
        guess = ask("Input guess number : ", "0")
        if guess == "0":
            return False
        if not is_validated_number(guess):
            print("Wrong Input, Input again")
            continue
        scored += 1
        strikes, balls = get_strikes_or_ball(guess, secret)
        print("Strikes :", strikes, ", Balls :", balls)
        if strikes == 3:
            return True


def wants_another() -> bool:
    while True:
        answer = ask("You win, one more(Y/N)?", "n")
        if is_yes(answer):
            return True
        if is_no(answer):
            return False
        print("Wrong Input, Input again")  # neither


def main() -> None:
    print("Play Baseball")
    game = 1
    while wins_a_game(game) and wants_another():
        game += 1
    print("Thank you for using this program")
    print("End of the Game")


if __name__ == "__main__":
    main()
