/* What a test's lines in C report through. It includes nothing, so that no name of the student's is
   taken. */
void homeplate_at(int line);
void homeplate_tell(const char *name, char kind, const void *value, unsigned long bytes);
void homeplate_run(unsigned number);

/* A small letter is a value, and its capital a pointer to such values. */
#define HOMEPLATE_ONE(type, small, capital) type: small, type *: capital, const type *: capital
#define HOMEPLATE_KIND(value)                                                                         \
    _Generic(value, HOMEPLATE_ONE(_Bool, 'b', 'B'), HOMEPLATE_ONE(char, 'c', 'C'),                    \
        HOMEPLATE_ONE(signed char, 'y', 'Y'), HOMEPLATE_ONE(unsigned char, 'z', 'Z'),                 \
        HOMEPLATE_ONE(short, 's', 'S'), HOMEPLATE_ONE(unsigned short, 't', 'T'),                      \
        HOMEPLATE_ONE(int, 'i', 'I'), HOMEPLATE_ONE(unsigned, 'j', 'J'), HOMEPLATE_ONE(long, 'l', 'L'), \
        HOMEPLATE_ONE(unsigned long, 'm', 'M'), HOMEPLATE_ONE(long long, 'q', 'Q'),                   \
        HOMEPLATE_ONE(unsigned long long, 'r', 'R'), HOMEPLATE_ONE(float, 'f', 'F'),                  \
        HOMEPLATE_ONE(double, 'd', 'D'), HOMEPLATE_ONE(long double, 'e', 'E'), char **: 'W',          \
        const char **: 'W', default: __builtin_classify_type(value) == 5 ? '*' : '?')

/* An array is told from a pointer by its type, which the copy does not keep. */
#define homeplate_variable(name, value)                                                               \
    {                                                                                                 \
        __auto_type homeplate_copy = ((void)0, value);                                                \
        homeplate_tell(name, HOMEPLATE_KIND(homeplate_copy), &homeplate_copy,                         \
            __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(value), __typeof__(homeplate_copy)), \
                0, sizeof(__typeof__(value))));                                                       \
    }
#define homeplate_got(value) homeplate_variable(0, value)
