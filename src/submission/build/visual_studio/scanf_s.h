/* scanf_s and its kin, which take a size after each text. */
#ifndef HOMEPLATE_SCANF_S_H
#define HOMEPLATE_SCANF_S_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HOMEPLATE_MOST_FIELDS = 16, HOMEPLATE_LONGEST_FIELD = 1 << 20 };

typedef struct {
  void *place;
  /* A text is read into this first. Null for other fields. */
  char *spare;
  size_t size;
} homeplate_field;

/* Moves past the next conversion that stores something, and returns its letter, or 0. */
static inline char homeplate_next_conversion(const char **format) {
  for (const char *at = *format; (at = strchr(at, '%')) != NULL;) {
    int stores = at[1] != '*' && at[1] != '%';
    at += 1 + strspn(at + 1, "*0123456789hlLjzt");
    char letter = *at;
    if (letter == '[') at = strchr(at + (at[1] == '^' ? 3 : 2), ']');
    if (letter == 0 || at == NULL) break;
    *format = ++at;
    if (stores) return letter;
  }
  return 0;
}

/* The arguments end with two nulls. A size that was left out is told by what stands in its place. */
static inline int homeplate_scan(FILE *file, const char *text, const char *format, ...) {
  homeplate_field fields[HOMEPLATE_MOST_FIELDS];
  void *to[HOMEPLATE_MOST_FIELDS] = {0};
  int count = 0;
  va_list given;
  va_start(given, format);
  void *next = va_arg(given, void *);
  const char *rest = format;
  for (char letter; next && count < HOMEPLATE_MOST_FIELDS && (letter = homeplate_next_conversion(&rest)); count++) {
    homeplate_field field = {next, NULL, HOMEPLATE_LONGEST_FIELD};
    next = va_arg(given, void *);
    if (strchr("cs[", letter) && next && (size_t)next <= HOMEPLATE_LONGEST_FIELD) {
      field.size = (size_t)next;
      next = va_arg(given, void *);
    }
    if (strchr("s[", letter)) field.spare = (char *)calloc(HOMEPLATE_LONGEST_FIELD, 1);
    to[count] = field.spare ? field.spare : field.place;
    fields[count] = field;
  }
  va_end(given);
#define HOMEPLATE_ALL to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7], to[8], to[9], to[10], to[11], to[12], to[13], to[14], to[15]
  int stored = file ? fscanf(file, format, HOMEPLATE_ALL) : sscanf(text, format, HOMEPLATE_ALL);
  for (int index = 0; index < count; index++) {
    homeplate_field field = fields[index];
    if (field.spare && index < stored) {
      /* A text that does not fit is left empty, and counts as not read. */
      int fits = strlen(field.spare) < field.size;
      strcpy((char *)field.place, fits ? field.spare : "");
      if (!fits) stored = index;
    }
    free(field.spare);
  }
  return stored;
}

#define scanf_s(...) homeplate_scan(stdin, NULL, __VA_ARGS__, (void *)0, (void *)0)
#define fscanf_s(file, ...) homeplate_scan(file, NULL, __VA_ARGS__, (void *)0, (void *)0)
#define sscanf_s(text, ...) homeplate_scan(NULL, text, __VA_ARGS__, (void *)0, (void *)0)

#endif
