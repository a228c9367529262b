/* The floor for a turn: types a line, and blocks on read until a known prompt ends the reply.
 * Usage: blocking_driver TURNS COMMAND... */
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char PROMPT[] = "number : ";

static void await_prompt(int terminal) {
    char reply[4096];
    size_t length = 0, wanted = strlen(PROMPT);
    while (length < wanted || memcmp(reply + length - wanted, PROMPT, wanted) != 0) {
        ssize_t count = read(terminal, reply + length, sizeof reply - length);
        if (count <= 0) exit(1);
        length += (size_t)count;
    }
}

int main(int count, char **words) {
    int terminal;
    struct termios modes;
    if (count < 3) return 2;
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0) {
        tcgetattr(0, &modes);
        modes.c_lflag &= ~(tcflag_t)ECHO;
        modes.c_oflag &= ~(tcflag_t)OPOST;
        tcsetattr(0, TCSANOW, &modes);
        execvp(words[2], words + 2);
        return 127;
    }
    await_prompt(terminal);
    for (long turns = atol(words[1]); turns > 0; turns--) {
        if (write(terminal, "abc\n", 4) != 4) return 1;
        await_prompt(terminal);
    }
    kill(child, SIGKILL);
    return waitpid(child, NULL, 0) != child;
}
