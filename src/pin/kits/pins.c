/* Gives a C or C++ program the grader's dice and clock, by standing before the C library.
   run_file.rs describes the file that it reads. */
#include "libc.h"
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

enum { SEED, START, PASSED, LISTED, TAKEN = 64, COUNT, LIST };
/* The places of our notes, in bytes. */
enum { DREW = 32, SHUFFLED, REAL_CLOCK, REAL_DATE, RAISED = 40 };
#define SECOND 1000000000LL
/* A turn that sleeps more often and longer than this is a loop that never ends. */
#define MOST_SLEEPS 2000
#define MOST_SLEPT (600 * SECOND)

static int is_ready, file = -1, listed;
static uint64_t entropy, uneven;
static int64_t start, passed, spent, asleep, reads, sleeps, slept;

static int64_t word(int64_t place) {
    unsigned char bytes[8] = {0};
    uint64_t value = 0;
    if (LIBC(pread)(file, bytes, 8, 8 * place) != 8) return 0;
    for (int index = 0; index < 8; index++) value = value << 8 | bytes[index];
    return (int64_t)value;
}

/* Another library's start may call us before our own has run. */
static void get_ready(void) {
    if (is_ready) return;
    is_ready = 1;
    const char *path = LIBC(getenv)("HOMEPLATE_PINS");
    /* A high number leaves the program the descriptors that it would have had. */
    int opened = path ? LIBC(open)(path, O_RDWR) : -1;
    file = LIBC(fcntl)(opened, F_DUPFD_CLOEXEC, 200);
    LIBC(close)(opened);
    entropy = (uint64_t)word(SEED);
    uneven = (uint64_t)(start = word(START));
    listed = (int)word(LISTED);
    /* The commands that it runs keep the machine's own clock. */
    LIBC(unsetenv)("LD_PRELOAD");
}

/* A variable that is given no value must not find what the kit has left on the stack. */
__attribute__((noinline)) static void wipe_the_stack(void) {
    volatile long used[2048];
    for (unsigned at = 0; at < sizeof used / sizeof *used; at++) used[at] = 0;
}

__attribute__((constructor)) static void begin(void) {
    get_ready();
    wipe_the_stack();
}

static void note(int place) {
    static char noted[RAISED];
    get_ready();
    if (!noted[place]) noted[place] = LIBC(pwrite)(file, "1", 1, place) == 1;
}

void homeplate_shuffle(void) { note(SHUFFLED); }

/* A type_info, as both C++ libraries lay it out. Its own class tells how it lists its bases. */
struct kind {
    const struct kind *const *table;
    const char *name;
    const struct kind *base;
    struct { const struct kind *kind; long flags; } bases[];
};
extern const struct kind *__cxa_current_exception_type(void) __attribute__((weak));
extern char *__cxa_demangle(const char *, char *, size_t *, int *) __attribute__((weak));

static size_t note_kind(const struct kind *kind, size_t at) {
    const char *name = __cxa_demangle(kind->name + (*kind->name == '*'), NULL, NULL, NULL), *form = kind->table[-1]->name;
    if (!name || at + LIBC(strlen)(name) > 400 || LIBC(pwrite)(file, name, LIBC(strlen)(name), (off_t)at) < 0) return at;
    at += LIBC(strlen)(name);
    at += LIBC(pwrite)(file, "\n", 1, (off_t)at) == 1;
    if (LIBC(strstr)(form, "__si_class")) return note_kind(kind->base, at);
    unsigned flags_and_count[2] = {0};
    if (LIBC(strstr)(form, "__vmi_class")) LIBC(memcpy)(flags_and_count, &kind->base, sizeof flags_and_count);
    for (unsigned index = 0; index < flags_and_count[1]; index++) at = note_kind(kind->bases[index].kind, at);
    return at;
}

/* An uncaught exception ends here. */
void abort(void) {
    const struct kind *kind = __cxa_current_exception_type && __cxa_demangle ? __cxa_current_exception_type() : NULL;
    if (kind) note_kind(kind, RAISED);
    LIBC(abort)();
    _exit(134);
}

static uint64_t next_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* Takes the next listed draw, as a place from 0 to 1 and as a result of rand. random.h calls it too. */
int homeplate_draw(double *place, long *whole) {
    note(DREW);
    if (!listed) return 0;
    int64_t taken = word(TAKEN);
    unsigned char bytes[8];
    for (int index = 0; index < 8; index++) bytes[index] = (unsigned char)((taken + 1) >> (56 - 8 * index));
    if (taken >= word(COUNT) || LIBC(pwrite)(file, bytes, 8, 8 * TAKEN) != 8) {
        listed &= 2;
        return 0;
    }
    *place = (double)word(LIST + 2 * taken) / (double)(1LL << 53);
    *whole = (long)word(LIST + 2 * taken + 1);
    return 1;
}

#define DRAWS(type, name, result)                                    \
    type name(void) {                                                \
        double place;                                                \
        long whole;                                                  \
        return homeplate_draw(&place, &whole) ? result : LIBC(name)(); \
    }
DRAWS(int, rand, (int)whole)
DRAWS(long, random, whole)
DRAWS(long, lrand48, whole)
DRAWS(double, drand48, place)

static uint32_t fresh_bits(void) {
    note(DREW);
    return (uint32_t)next_bits(&entropy);
}

uint32_t arc4random(void) {
    double place;
    long whole;
    return homeplate_draw(&place, &whole) ? (uint32_t)whole : fresh_bits();
}

uint32_t arc4random_uniform(uint32_t count) {
    double place;
    long whole;
    return (uint32_t)(count * (homeplate_draw(&place, &whole) ? place : fresh_bits() / 4294967296.0));
}

int getentropy(void *buffer, size_t length) {
    for (size_t index = 0; index < length; index++) ((unsigned char *)buffer)[index] = (unsigned char)fresh_bits();
    return 0;
}

ssize_t getrandom(void *buffer, size_t length, unsigned flags) {
    (void)flags;
    return getentropy(buffer, length) + (ssize_t)length;
}

/* What std::random_device calls, in GCC's library and in Clang's. */
unsigned gnu_device(void) __asm__("_ZNSt13random_device9_M_getvalEv");
unsigned gnu_device(void) { return fresh_bits(); }
unsigned llvm_device(void) __asm__("_ZNSt3__113random_deviceclEv");
unsigned llvm_device(void) { return fresh_bits(); }

#define NOTES(place, is_so, type, name, parameters, ...) \
    type name parameters {                               \
        if (is_so) note(place);                          \
        return LIBC(name)(__VA_ARGS__);                  \
    }
NOTES(REAL_CLOCK, 1, int, pthread_create, (pthread_t *a, const pthread_attr_t *b, void *(*c)(void *), void *d), a, b, c, d)
NOTES(REAL_CLOCK, 1, int, thrd_create, (void *a, void *b, void *c), a, b, c)
NOTES(REAL_CLOCK, 1, pid_t, fork, (void), )
NOTES(REAL_CLOCK, 1, int, kill, (pid_t a, int b), a, b)
NOTES(REAL_CLOCK, a, unsigned, alarm, (unsigned a), a)
NOTES(REAL_CLOCK, 1, int, setitimer, (int a, const void *b, void *c), a, b, c)
NOTES(REAL_CLOCK, 1, int, timer_create, (clockid_t a, struct sigevent *b, timer_t *c), a, b, c)
/* Our own kbhit waits for a millisecond. */
NOTES(REAL_CLOCK, c > 1, int, poll, (struct pollfd *a, nfds_t b, int c), a, b, c)
NOTES(REAL_CLOCK, e && (e->tv_sec || e->tv_usec), int, select, (int a, fd_set *b, fd_set *c, fd_set *d, struct timeval *e), a, b, c, d, e)
NOTES(REAL_DATE, 1, struct tm *, localtime, (const time_t *a), a)
NOTES(REAL_DATE, 1, struct tm *, localtime_r, (const time_t *a, struct tm *b), a, b)
NOTES(REAL_DATE, 1, struct tm *, gmtime, (const time_t *a), a)
NOTES(REAL_DATE, 1, struct tm *, gmtime_r, (const time_t *a, struct tm *b), a, b)
NOTES(REAL_DATE, 1, char *, ctime, (const time_t *a), a)
NOTES(REAL_DATE, 1, time_t, mktime, (struct tm *a), a)

static int has_a_clock(void) {
    get_ready();
    return start != 0;
}

static int64_t now(void) {
    int64_t latest = word(PASSED);
    if (latest != passed) passed = latest, reads = sleeps = slept = 0;
    /* Each look takes longer than the last, so that a loop that waits for the clock ends soon. */
    reads += reads < 1000;
    spent += 1000 * reads + (int64_t)(next_bits(&uneven) % 1000);
    return start + passed + spent + asleep;
}

static int64_t time_on(clockid_t which) {
    int64_t moment = now();
    if (which == CLOCK_PROCESS_CPUTIME_ID || which == CLOCK_THREAD_CPUTIME_ID) return spent + start % (SECOND / 10);
    return which == CLOCK_REALTIME || which == CLOCK_REALTIME_COARSE ? moment : moment - start + start % (100000 * SECOND);
}

int clock_gettime(clockid_t which, struct timespec *moment) {
    if (!has_a_clock()) return LIBC(clock_gettime)(which, moment);
    int64_t nanoseconds = time_on(which);
    *moment = (struct timespec){.tv_sec = nanoseconds / SECOND, .tv_nsec = nanoseconds % SECOND};
    return 0;
}

int timespec_get(struct timespec *moment, int base) { return clock_gettime(CLOCK_REALTIME, moment) ? 0 : base; }

/* C libraries differ in how they declare it, so ours has a name of its own. */
int time_of_day(long moment[2], void *zone) __asm__("gettimeofday");
int time_of_day(long moment[2], void *zone) {
    struct timespec exact;
    (void)zone;
    clock_gettime(CLOCK_REALTIME, &exact);
    if (moment) moment[0] = exact.tv_sec, moment[1] = exact.tv_nsec / 1000;
    return 0;
}

time_t time(time_t *copy) {
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    return copy ? *copy = exact.tv_sec : exact.tv_sec;
}

clock_t clock(void) {
    return has_a_clock() ? (clock_t)(time_on(CLOCK_PROCESS_CPUTIME_ID) / (SECOND / CLOCKS_PER_SEC)) : LIBC(clock)();
}

/* Programs mix it into their seeds. */
pid_t getpid(void) { return has_a_clock() ? (pid_t)(2 + start % 32000) : LIBC(getpid)(); }

int clock_nanosleep(clockid_t which, int flags, const struct timespec *length, struct timespec *left) {
    if (!has_a_clock() || length->tv_sec < 0 || length->tv_sec > 4 * SECOND) {
        return LIBC(clock_nanosleep)(which, flags, length, left);
    }
    int64_t moment = time_on(which), wanted = length->tv_sec * SECOND + length->tv_nsec;
    if (flags & TIMER_ABSTIME) wanted = wanted > moment ? wanted - moment : 0;
    asleep += wanted;
    slept += wanted;
    if (++sleeps > MOST_SLEEPS && slept > MOST_SLEPT) mark_a_sleep_for_good(), LIBC(pause)();
    return 0;
}

int nanosleep(const struct timespec *length, struct timespec *left) {
    return has_a_clock() ? -(clock_nanosleep(CLOCK_REALTIME, 0, length, left) != 0) : LIBC(nanosleep)(length, left);
}

int thrd_sleep(const struct timespec *length, struct timespec *left) { return nanosleep(length, left); }

int usleep(useconds_t length) {
    return nanosleep(&(struct timespec){.tv_sec = length / 1000000, .tv_nsec = length % 1000000 * 1000L}, NULL);
}

unsigned sleep(unsigned length) {
    struct timespec left = {.tv_sec = length};
    return nanosleep(&left, &left) ? (unsigned)left.tv_sec : 0;
}
