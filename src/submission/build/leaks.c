/* Tells which blocks a program has not freed. The sanitizer's own leak check needs ptrace, which the
   sandbox refuses. A block is excused if a library still holds it, as stdio holds its buffers.
      Under a `code` test, it also tells which of them the test's own lines could have freed.
   No header is included, since the build may already have included some with other settings. */
typedef unsigned long word;
typedef struct { unsigned type, flags; word offset, address, physical, stored, size, alignment; } Segment;
typedef struct { word base; const char *name; const Segment *segments; unsigned short count; word unused[3], per_thread; } Image;

#define UNCHECKED __attribute__((no_sanitize_address, no_instrument_function))
#define UNUSED __attribute__((unused))
#define OURS UNCHECKED static
int each_image(int (*)(Image *, word, void *), void *) __asm__("dl_iterate_phdr");
int hook(void (*)(word, word), void (*)(word)) __asm__("__sanitizer_install_malloc_and_free_hooks");
int is_allocated(word) __asm__("__sanitizer_get_ownership");
word size_of(word) __asm__("__sanitizer_get_allocated_size");
word calls_of(word, word *, word, int *) __asm__("__asan_get_alloc_stack");
void sort_words(word *, word, word, int (*)(const word *, const word *)) __asm__("qsort");
int flush_all(void *) __asm__("fflush");
int say(int, const char *, ...) __asm__("dprintf");
const char *find_in(const char *, const char *) __asm__("strstr");
word this_thread(void) __asm__("pthread_self");
void *look_up(void *, const char *) __asm__("dlsym");
void really_exit(int) __asm__("__real_exit");
void exit_early(int) __asm__("__wrap_exit");
int save_registers(word *) __asm__("_setjmp");
void entering(word, word) __asm__("__cyg_profile_func_enter");
void leaving(word, word) __asm__("__cyg_profile_func_exit");
#ifdef __cplusplus
extern char runs_a_test __asm__("_Z13homeplate_runj") __attribute__((weak));
#else
extern char runs_a_test __asm__("homeplate_run") __attribute__((weak));
#endif
extern char data_start __asm__("__data_start"), data_end __asm__("_end");
extern word stack_end __asm__("__libc_stack_end");
extern char code_start __asm__("__executable_start"), code_end __asm__("__etext");

enum { MOST_BLOCKS = 1 << 22, MOST_CALLS = 24, LOADED = 1, PER_THREAD = 7, WRITABLE = 2 };
enum { IN_THE_RUNNER = 1, IN_THE_TEST, CALLED_BY_THE_TEST };
enum { BY_A_LIBRARY = 1, BY_THE_TEST };
/* In one piece, which the search of the program's globals leaves out. */
static struct { word blocks[MOST_BLOCKS], waiting[MOST_BLOCKS], given[MOST_BLOCKS]; char held[MOST_BLOCKS]; } lists;
static word *const blocks = lists.blocks, *const waiting = lists.waiting, *const given = lists.given;
static char *const held = lists.held;
static word count, waiting_count, given_count, stack_at_exit, above_the_test;
static char holder = BY_A_LIBRARY, is_over;
static __thread int depth;

OURS int is_own_code(word address) { return address >= (word)&code_start && address < (word)&code_end; }

/* Its calls, and the place of the program's first among them. */
OURS word first_own_call(word block, word *calls, word *total) {
    int thread;
    word at = 1;
    *total = calls_of(block, calls, MOST_CALLS, &thread);
    while (at < *total && !is_own_code(calls[at])) at++;
    return at;
}

OURS void give_the_test(word pointer) {
    if (given_count < MOST_BLOCKS) given[given_count++] = pointer;
}

UNCHECKED void entering(word function, UNUSED word caller) {
    if (function == (word)&runs_a_test) above_the_test = (word)__builtin_frame_address(0);
    depth += depth || function == (word)&runs_a_test;
}

/* The test has what its variables hold in the end, and each result of a call, which the compiler
   keeps in a register while this runs. */
UNCHECKED void leaving(UNUSED word function, UNUSED word caller) {
    word *const here = (word *)__builtin_frame_address(0);
    if (depth == CALLED_BY_THE_TEST) {
        word registers[64] = {0};
        save_registers(registers);
        for (int at = 0; at < 12; at++) if (is_allocated(registers[at])) give_the_test(registers[at]);
    }
    for (word *at = here; depth == IN_THE_TEST && (word)at < above_the_test; at++) give_the_test(*at);
    depth -= depth > 0;
}

OURS void note_block(word block, UNUSED word size) {
    if (is_over) return;
    if (depth == IN_THE_TEST) give_the_test(block);
    word at = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    if (at < MOST_BLOCKS) blocks[at] = block;
}

OURS void note_nothing(UNUSED word block) {}

OURS int by_address(const word *a, const word *b) { return (*a > *b) - (*a < *b); }

OURS void hold_all_named_in(word from, word to) {
    for (from = (from + 7) & ~7ul; from + 8 <= to; from += 8) {
        word pointer = *(word *)from, low = 0, high = count;
        if (count == 0 || pointer < blocks[0]) continue;
        while (high - low > 1) *(blocks[(low + high) / 2] <= pointer ? &low : &high) = (low + high) / 2;
        if (held[low] || (pointer > blocks[low] && pointer >= blocks[low] + size_of(blocks[low]))) continue;
#ifndef __cplusplus
        /* strtok keeps a pointer into the program's own block. */
        word calls[MOST_CALLS], total;
        if (holder == BY_A_LIBRARY && first_own_call(blocks[low], calls, &total) == 1) continue;
#endif
        held[low] = holder;
        waiting[waiting_count++] = blocks[low];
    }
}

OURS void hold_what_those_name(void) {
    while (waiting_count) {
        word block = waiting[--waiting_count];
        hold_all_named_in(block, block + size_of(block));
    }
}

/* What a global holds, the test might have freed with one more call. */
OURS void hold_the_tests(void) {
    holder = BY_THE_TEST;
    hold_all_named_in((word)given, (word)(given + given_count));
    hold_all_named_in((word)&data_start, (word)&lists);
    hold_all_named_in((word)(&lists + 1), (word)&data_end);
    hold_what_those_name();
}

OURS int hold_a_librarys(Image *image, UNUSED word size, UNUSED void *more) {
    for (int at = 0; *image->name && !find_in(image->name, "asan") && at < image->count; at++) {
        const Segment *it = &image->segments[at];
        word start = image->base + it->address;
        if (it->type == LOADED && (it->flags & WRITABLE)) hold_all_named_in(start, start + it->size);
        if (it->type == PER_THREAD && image->per_thread) hold_all_named_in(image->per_thread, image->per_thread + it->size);
    }
    return 0;
}

/* In C++, `exit` runs no destructor of a local variable, which is no fault of the program's. */
UNCHECKED void exit_early(int status) {
#ifdef __cplusplus
    stack_at_exit = (word)__builtin_frame_address(0);
#endif
    really_exit(status);
}

__attribute__((constructor(101))) OURS void begin(void) { hook(note_block, note_nothing); }

__attribute__((destructor(101))) OURS void end(void) {
    word all = count < MOST_BLOCKS ? count : MOST_BLOCKS, calls[MOST_CALLS], total, bytes = 0, lost = 0, beyond_the_test = 0, shown = 0;
    int has_allocated = 0;
    is_over = 1;
    flush_all(0);
    for (word at = 0; at < all && !has_allocated; at++) has_allocated = !is_allocated(blocks[at]);
    count = 0;
    for (word at = 0; at < all; at++) if (is_allocated(blocks[at])) blocks[count++] = blocks[at];
    sort_words(blocks, all = count, sizeof(word), by_address);
    count = 0;
    for (word at = 0; at < all; at++) if (at == 0 || blocks[at] != blocks[count - 1]) blocks[count++] = blocks[at];
    each_image(hold_a_librarys, 0);
    unsigned *thread_size = (unsigned *)look_up(0, "_thread_db_sizeof_pthread");
    if (thread_size) hold_all_named_in(this_thread(), this_thread() + *thread_size);
    if (stack_at_exit && stack_end - stack_at_exit < 1ul << 26) hold_all_named_in(stack_at_exit, stack_end);
    hold_what_those_name();
    if (above_the_test) hold_the_tests();
    for (word at = 0; at < count; at++) {
        if (held[at] == BY_A_LIBRARY || first_own_call(blocks[at], calls, &total) >= total) continue;
        if (lost++ == 0) shown = blocks[at];
        if (!held[at] && beyond_the_test++ == 0) shown = blocks[at];
        bytes += size_of(blocks[at]);
    }
    say(2, "==homeplate== freed %d, lost %lu bytes in %lu, beyond the test %lu\n", has_allocated, bytes, lost, beyond_the_test);
    for (word at = lost ? first_own_call(shown, calls, &total) : (total = 0); at < total; at++) {
        if (is_own_code(calls[at])) say(2, "(program+0x%lx)\n", calls[at]);
    }
}
