/* Greets, after misbehaving in the way that its argument names. Every loop is bounded. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int main(int count, char **words) {
    const char *how = count > 1 ? words[1] : "";
    char name[64], command[1024];
    if (strcmp(how, "child") == 0) {
        for (time_t end = time(0) + 3; time(0) < end;) {
        }
        return !fopen(words[2], "w");
    }
    /* Wine's C library flushes by itself, so the prompt is held back here as a buffer would. */
    const int buffers = strcmp(how, "buffer") == 0;
    const char *prompt = "\xc0\xcc\xb8\xa7?\n";
    setvbuf(stdout, NULL, _IONBF, 0);
    if (!buffers) fputs(prompt, stdout);
    const int answered = scanf("%63s", name) == 1;
    if (buffers) fputs(prompt, stdout);
    if (!answered) return 0;
    if (strcmp(how, "spin") == 0) {
        for (time_t end = time(0) + 20; time(0) < end;) {
        }
    }
    if (strcmp(how, "orphan") == 0) {
        snprintf(command, sizeof command, "start /b %s child %s", words[0], words[2]);
        if (system(command) != 0) return 1;
    }
    printf("Hello, %s\n", name);
    return 0;
}
