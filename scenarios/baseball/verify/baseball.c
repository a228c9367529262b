/* A model solution in the style of a first C course: scanf, and a seed from the clock. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int is_valid(const char *text) {
    if (strlen(text) != 3 || strspn(text, "0123456789") != 3) return 0;
    return text[0] != '0' && text[0] != text[1] && text[0] != text[2] && text[1] != text[2];
}

static int wins_a_game(void) {
    char secret[16], guess[64];
    do {
        sprintf(secret, "%d", rand() % 900 + 100);
    } while (!is_valid(secret));
    printf("Random Number is :  %s\n", secret);
    for (;;) {
        int strikes = 0, balls = 0;
        printf("Input guess number : ");
        if (scanf("%63s", guess) != 1 || strcmp(guess, "0") == 0) return 0;
        if (!is_valid(guess)) {
            printf("Wrong Input, Input again\n");
            continue;
        }
        for (int i = 0; i < 3; i++) {
            if (guess[i] == secret[i]) strikes++;
            else if (strchr(secret, guess[i])) balls++;
        }
        printf("Strikes : %d , Balls : %d\n", strikes, balls);
        if (strikes == 3) return 1;
    }
}

static int wants_another(void) {
    char answer[64];
    for (;;) {
        printf("You win, one more(Y/N)?");
        if (scanf("%63s", answer) != 1) return 0;
        for (char *letter = answer; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
        if (strcmp(answer, "y") == 0 || strcmp(answer, "yes") == 0) return 1;
        if (strcmp(answer, "n") == 0 || strcmp(answer, "no") == 0) return 0;
        puts("Wrong Input, Input again");
    }
}

int main(void) {
    srand((unsigned)time(0));
    printf("Play Baseball\n");
    while (wins_a_game() && wants_another()) {
    }
    printf("Thank you for using this program\nEnd of the Game\n");
    return 0;
}
