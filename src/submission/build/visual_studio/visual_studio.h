/* What Visual Studio's own headers add to C and C++. It is included before each source. */
#ifndef HOMEPLATE_VISUAL_STUDIO_H
#define HOMEPLATE_VISUAL_STUDIO_H

#ifndef _WIN32
#include <ctype.h>
#include <errno.h>
#include <strings.h>
#include <time.h>
#ifdef __cplusplus
#include <cstdio>
#include <cstdlib>
#endif

#include "scanf_s.h"

typedef int errno_t;
typedef char _TCHAR, TCHAR;
#define __int64 long long
#define _tmain main
#define _T(text) text
#define _TRUNCATE ((size_t)-1)
#define _countof(array) (sizeof(array) / sizeof *(array))
#define __max(a, b) ((a) > (b) ? (a) : (b))
#define __min(a, b) ((a) < (b) ? (a) : (b))
#define printf_s printf
#define fprintf_s fprintf
#define strtok_s strtok_r
#define strnlen_s strnlen
#define _strdup strdup
#define _stricmp strcasecmp
#define _strcmpi strcasecmp
#define _strnicmp strncasecmp

#define HOMEPLATE_GIVES static inline __attribute__((unused))

HOMEPLATE_GIVES errno_t strncpy_s(char *to, size_t size, const char *from, size_t most) {
  size_t length = strnlen(from, most == _TRUNCATE ? size - 1 : most);
  if (length >= size) abort();
  memmove(to, from, length);
  return to[length] = 0;
}
HOMEPLATE_GIVES errno_t strncat_s(char *to, size_t size, const char *from, size_t most) {
  return strncpy_s(to + strlen(to), size - strlen(to), from, most);
}
HOMEPLATE_GIVES errno_t strcpy_s(char *to, size_t size, const char *from) { return strncpy_s(to, size, from, size); }
HOMEPLATE_GIVES errno_t strcat_s(char *to, size_t size, const char *from) { return strncat_s(to, size, from, size); }
HOMEPLATE_GIVES errno_t memcpy_s(void *to, size_t size, const void *from, size_t count) {
  if (count > size) abort();
  memcpy(to, from, count);
  return 0;
}
HOMEPLATE_GIVES int sprintf_s(char *to, size_t size, const char *format, ...) {
  va_list given;
  va_start(given, format);
  int length = vsnprintf(to, size, format, given);
  va_end(given);
  return length;
}
HOMEPLATE_GIVES char *gets_s(char *to, size_t size) {
  size_t length = 0;
  int letter;
  while ((letter = getchar()) != EOF && letter != '\n') {
    if (length + 1 < size) to[length++] = (char)letter;
  }
  to[length] = 0;
  return letter == EOF && length == 0 ? NULL : to;
}
HOMEPLATE_GIVES errno_t fopen_s(FILE **file, const char *name, const char *mode) {
  return (*file = fopen(name, mode)) ? 0 : errno;
}
HOMEPLATE_GIVES errno_t localtime_s(struct tm *to, const time_t *moment) { return localtime_r(moment, to) ? 0 : errno; }

HOMEPLATE_GIVES char *_strrev(char *text) {
  for (size_t left = 0, right = strlen(text); left + 1 < right; left++, right--) {
    char letter = text[left];
    text[left] = text[right - 1];
    text[right - 1] = letter;
  }
  return text;
}
HOMEPLATE_GIVES char *homeplate_each_letter(char *text, int (*change)(int)) {
  for (char *at = text; *at; at++) *at = (char)change((unsigned char)*at);
  return text;
}
HOMEPLATE_GIVES char *_itoa(int number, char *to, int base) {
  int is_negative = number < 0 && base == 10;
  unsigned rest = is_negative ? -(unsigned)number : (unsigned)number;
  char *at = to;
  do *at++ = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base];
  while (rest /= base);
  strcpy(at, is_negative ? "-" : "");
  return _strrev(to);
}
HOMEPLATE_GIVES errno_t _itoa_s(int number, char *to, size_t size, int base) {
  char digits[40];
  return strcpy_s(to, size, _itoa(number, digits, base));
}
#define _strupr(text) homeplate_each_letter(text, toupper)
#define _strlwr(text) homeplate_each_letter(text, tolower)
#define _strupr_s(text, ...) (_strupr(text), 0)
#define _strlwr_s(text, ...) (_strlwr(text), 0)
#define itoa _itoa
#define strrev _strrev
#define strupr _strupr
#define strlwr _strlwr
#define stricmp _stricmp
#define strcmpi _stricmp
#define strnicmp _strnicmp

/* The commands that only dress or hold a Windows console. */
HOMEPLATE_GIVES int homeplate_system(const char *command) {
  const char *dressing[] = {"pause", "color", "title", "mode", "chcp", "timeout"};
  for (size_t index = 0; command && index < _countof(dressing); index++) {
    if (strncasecmp(command, dressing[index], strlen(dressing[index])) == 0) return 0;
  }
  if (command && strncasecmp(command, "cls", 3) == 0) return fputs("\033[2J\033[H", stdout) < 0;
  return system(command);
}
#define system homeplate_system

/* Courses teach `rewind(stdin)` for dropping the rest of a line. */
#ifdef __APPLE__
#define HOMEPLATE_PURGE fpurge
#else
#include <stdio_ext.h>
#define HOMEPLATE_PURGE __fpurge
#endif
HOMEPLATE_GIVES void homeplate_rewind(FILE *file) {
  if (file == stdin) HOMEPLATE_PURGE(file);
  rewind(file);
}
#define rewind homeplate_rewind

#ifdef __cplusplus
namespace std {
using ::homeplate_rewind;
using ::homeplate_system;
}
/* In C++ the size of an array may be left out. */
template <size_t size> errno_t strcpy_s(char (&to)[size], const char *from) { return strcpy_s(to, size, from); }
template <size_t size> errno_t strcat_s(char (&to)[size], const char *from) { return strcat_s(to, size, from); }
template <size_t size> errno_t strncpy_s(char (&to)[size], const char *from, size_t most) { return strncpy_s(to, size, from, most); }
template <size_t size> errno_t _itoa_s(int number, char (&to)[size], int base) { return _itoa_s(number, to, size, base); }
template <size_t size> char *gets_s(char (&to)[size]) { return gets_s(to, size); }
template <size_t size, class... Given> int sprintf_s(char (&to)[size], const char *format, Given... given) {
  return sprintf_s(to, size, format, given...);
}
#endif
#endif

/* `void main` ends with status 0 there. The macro holds its parameters. */
#ifdef HOMEPLATE_VOID_MAIN
void homeplate_main HOMEPLATE_VOID_MAIN;
__attribute__((weak)) int main(int count, char **words) {
  ((void (*)(int, char **))homeplate_main)(count, words);
  return 0;
}
#define main homeplate_main
#endif

#endif
