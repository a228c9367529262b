/* Marks a C or C++ program's output with its waits and lines. process/kit_marks.rs has the form.
   Only glibc lets a library put streams of its own in the place of the standard ones. */
#include "libc.h"
#ifndef __GLIBC__
void mark_a_sleep_for_good(void) {}
#else
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 48, LONGEST_MARK = 1024, NEAR_THE_STACKS_END = 1 << 16 };

static int terminal = -1, tells_lines;
static volatile sig_atomic_t is_unwinding;
static unsigned long taken;
static pid_t process;
static uintptr_t program_base, program_end, stack_top;

static void mark(char kind, const char *text) {
    char whole[LONGEST_MARK + 8];
    int saved = errno, length = LIBC(snprintf)(whole, sizeof whole, "\033_hp%c%s\033\\", kind, text);
    if (LIBC(getpid)() == process) LIBC(write)(terminal, whole, (size_t)length);
    errno = saved;
}

static void mark_with_the_count(char kind) {
    char count[24];
    LIBC(snprintf)(count, sizeof count, "%lu", taken);
    mark(kind, count);
}

struct frames {
    char text[LONGEST_MARK];
    int length, count;
    /* The stack pointer at which a signal struck. */
    uintptr_t struck;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *found) {
    struct frames *frames = found;
    int was_struck = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_struck);
    if (was_struck) frames->struck = _Unwind_GetCFA(context);
    if (address < program_base || address >= program_end) return _URC_NO_REASON;
    /* A return address may belong to the line after the call. */
    unsigned long offset = address - program_base - !was_struck;
    frames->length += LIBC(snprintf)(frames->text + frames->length, 20, "%lu\036", offset);
    return ++frames->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void site(char kind) {
    if (!tells_lines || is_unwinding) return;
    struct frames frames = {.length = 0};
    struct rlimit stack;
    is_unwinding = 1;
    _Unwind_Backtrace(add_frame, &frames);
    is_unwinding = 0;
    if (kind == 'X' && frames.struck && frames.struck < stack_top && !LIBC(getrlimit)(RLIMIT_STACK, &stack)) {
        if (stack_top - frames.struck + NEAR_THE_STACKS_END > stack.rlim_cur) kind = 'O';
    }
    mark(kind, frames.text);
}

void mark_a_sleep_for_good(void) {
    if (terminal < 0) return;
    site('S');
    mark_with_the_count('B');
}

static ssize_t marked_read(void *file, char *buffer, size_t length) {
    int is_typed = terminal >= 0 && !file && length && LIBC(isatty)(0);
    if (is_typed) site('R');
    if (is_typed && !(LIBC(fcntl)(0, F_GETFL) & O_NONBLOCK)) mark_with_the_count('W');
    ssize_t count = LIBC(read)((int)(intptr_t)file, buffer, length);
    if (is_typed && count >= 0) taken += count ? (unsigned long)count : 1;
    return count;
}

static ssize_t marked_write(void *file, const char *buffer, size_t length) {
    int is_shown = tells_lines && ((intptr_t)file == 1 || (intptr_t)file == 2);
    if (is_shown) site('P');
    ssize_t count = LIBC(write)((int)(intptr_t)file, buffer, length);
    if (is_shown) mark('P', "");
    return count;
}

ssize_t read(int file, void *buffer, size_t length) { return marked_read((void *)(intptr_t)file, buffer, length); }

ssize_t write(int file, const void *buffer, size_t length) { return marked_write((void *)(intptr_t)file, buffer, length); }

static int seek(void *file, off64_t *offset, int from) {
    return (*offset = LIBC(lseek64)((int)(intptr_t)file, *offset, from)) < 0 ? -1 : 0;
}

static void replace_stream(FILE **stream, int file) {
    cookie_io_functions_t functions = {marked_read, marked_write, seek, NULL};
    FILE *ours = LIBC(fopencookie)((void *)(intptr_t)file, file ? "w" : "r", functions);
    if (!ours) return;
    /* With these, `fileno`, `freopen` and wide characters work as on the real stream. */
    ours->_fileno = file, ours->_wide_data = (*stream)->_wide_data, ours->_mode = 0;
    LIBC(setvbuf)(ours, NULL, file ? _IONBF : _IOLBF, 0);
    *stream = ours;
}

/* With a buffer of its own, `cout` would hold its text back for a later line. */
_Bool sync_with_stdio(_Bool) __asm__("_ZNSt8ios_base15sync_with_stdioEb");
_Bool sync_with_stdio(_Bool is_in_step) {
    __typeof__(&sync_with_stdio) real = (__typeof__(real))dlsym(RTLD_NEXT, "_ZNSt8ios_base15sync_with_stdioEb");
    return tells_lines || !real || real(is_in_step);
}

static int find_the_program(struct dl_phdr_info *first, size_t size, void *unused) {
    (void)size, (void)unused;
    program_base = first->dlpi_addr;
    for (int index = 0; index < first->dlpi_phnum; index++) {
        uintptr_t end = program_base + first->dlpi_phdr[index].p_vaddr + first->dlpi_phdr[index].p_memsz;
        if (end > program_end) program_end = end;
    }
    return 1;
}

static void on_a_signal(int number) {
    site(number == SIGPROF ? 'S' : 'X');
    if (number != SIGPROF) LIBC(raise)(number);
}

static void catch_signal(int number, int flags) {
    struct sigaction action = {.sa_handler = on_a_signal, .sa_flags = SA_ONSTACK | flags};
    LIBC(sigaction)(number, &action, NULL);
}

static void tell_lines(int samples) {
    static char spare_stack[1 << 16];
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    tells_lines = 1;
    replace_stream(&stdout, 1);
    replace_stream(&stderr, 2);
    LIBC(dl_iterate_phdr)(find_the_program, NULL);
    LIBC(sigaltstack)(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    for (size_t index = 0; index < sizeof crashes / sizeof *crashes; index++) catch_signal(crashes[index], SA_RESETHAND);
    if (!samples) return;
    catch_signal(SIGPROF, SA_RESTART);
    LIBC(setitimer)(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
}

/* The library is linked to start first, as the C++ library keeps whichever streams it finds. */
__attribute__((constructor(101))) static void install(int count, char **words, char **environment) {
    const char *wanted = NULL;
    (void)count;
    if (!__environ) __environ = environment;
    if (!(wanted = LIBC(getenv)("HOMEPLATE_MARKS"))) return;
    terminal = LIBC(fcntl)(1, F_DUPFD_CLOEXEC, 200);
    process = LIBC(getpid)();
    stack_top = (uintptr_t)words;
    if (LIBC(isatty)(0)) replace_stream(&stdin, 0);
    if (LIBC(strcmp)(wanted, "waits")) tell_lines(!LIBC(strcmp)(wanted, "samples"));
    LIBC(unsetenv)("HOMEPLATE_MARKS");
    mark('H', "");
}
#endif
