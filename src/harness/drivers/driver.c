/* Runs one test's lines in C. results.rs describes what it writes. */
#include <stdio.h>
#include <stdlib.h>

void homeplate_run(unsigned number);

enum { LONGEST_TEXT = 1 << 20 };
static FILE *results;

static FILE *open_ours(const char *name, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("TMPDIR"), name);
    return fopen(path, mode);
}

static void put_text(const char *text, unsigned long most) {
    fputc('"', results);
    for (unsigned long at = 0; at < most && text[at]; at++) {
        unsigned char letter = (unsigned char)text[at];
        fprintf(results, letter < ' ' || letter == '"' || letter == '\\' ? "\\u%04x" : "%c", letter);
    }
    fputc('"', results);
}

static void put_real(long double number, int digits) {
    if (number != number) fputs("NaN", results);
    else if (number - number != 0) fputs(number < 0 ? "-Infinity" : "Infinity", results);
    else fprintf(results, "%.*g", digits, (double)number);
}

/* Returns the value's size. */
static unsigned long put_one(char kind, const void *value) {
#define WHOLE(letter, type, form, widest) \
    case letter: return fprintf(results, form, (widest)*(const type *)value), sizeof(type);
    switch (kind) {
        WHOLE('y', signed char, "%lld", long long)
        WHOLE('s', short, "%lld", long long)
        WHOLE('i', int, "%lld", long long)
        WHOLE('l', long, "%lld", long long)
        WHOLE('q', long long, "%lld", long long)
        WHOLE('z', unsigned char, "%llu", unsigned long long)
        WHOLE('t', unsigned short, "%llu", unsigned long long)
        WHOLE('j', unsigned, "%llu", unsigned long long)
        WHOLE('m', unsigned long, "%llu", unsigned long long)
        WHOLE('r', unsigned long long, "%llu", unsigned long long)
    case 'b': return fputs(*(const _Bool *)value ? "true" : "false", results), sizeof(_Bool);
    case 'c': return put_text(value, 1), 1;
    case 'f': return put_real(*(const float *)value, 6), sizeof(float);
    case 'd': return put_real(*(const double *)value, 15), sizeof(double);
    case 'e': return put_real(*(const long double *)value, 15), sizeof(long double);
    default:
        if (*(char *const *)value) put_text(*(char *const *)value, LONGEST_TEXT);
        else fputs("null", results);
        return sizeof(char *);
    }
}

void homeplate_at(int line) {
    fprintf(results, "at\t%d\n", line);
    fflush(results);
}

/* `name` is a variable's, or null for the line's value. `bytes` is an array's size, or 0. */
void homeplate_tell(const char *name, char kind, const void *value, unsigned long bytes) {
    int is_a_pointer = kind == '*' || (kind >= 'A' && kind <= 'Z');
    const char *first = is_a_pointer ? *(char *const *)value : NULL;
    /* A variable may point to what is freed, or not yet filled. */
    if (name && (kind == '?' || kind == '*' || kind == 'W' || (is_a_pointer && !bytes))) return;
    fprintf(results, name ? "var\t%s\t" : "got\t", name);
    if (kind == '?') fputs("<\"struct\">", results);
    else if (!is_a_pointer) put_one(kind, value);
    else if (!first) fputs("null", results);
    else if (kind == 'C') put_text(first, bytes ? bytes : LONGEST_TEXT);
    else if (kind == '*' || !bytes) fputs("<\"pointer\">", results);
    else {
        for (unsigned long at = 0; at < bytes; at += put_one((char)(kind - 'A' + 'a'), first + at)) fputs(at ? ", " : "[", results);
        fputc(']', results);
    }
    fputc('\n', results);
    fflush(results);
}

int main(void) {
    unsigned number = 0;
    FILE *given = open_ours("homeplate-case", "r");
    results = open_ours("homeplate-results", "ab");
    if (!given || !results || fscanf(given, "%u", &number) != 1) return 2;
    fclose(given);
    homeplate_run(number);
    fputs("done\n", results);
    return fclose(results);
}
