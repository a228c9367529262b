/* What the parts of the C kit share. A student may name a function `close` or `select`, and a call
   by that name would reach it. So the kit looks each function up in the C library itself. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>

#define LIBC(name)                                                \
    __extension__({                                               \
        static __typeof__(&name) found;                           \
        if (!found) found = (__typeof__(&name))dlsym(RTLD_NEXT, #name); \
        found;                                                    \
    })

/* Tells the grader, if it listens for marks, that the program will neither read nor print again. */
__attribute__((visibility("hidden"))) void mark_a_sleep_for_good(void);
