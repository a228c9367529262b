/* The part of <windows.h> that console homework uses: pauses, the clock, colours and the cursor. */
#ifndef HOMEPLATE_WINDOWS_H
#define HOMEPLATE_WINDOWS_H

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef int BOOL, INT;
typedef char CHAR;
typedef short SHORT;
typedef unsigned char BYTE;
typedef unsigned short WORD;
typedef unsigned DWORD, UINT;
typedef unsigned long long ULONGLONG;
typedef void *HANDLE;
typedef struct { SHORT X, Y; } COORD;
typedef struct { DWORD dwSize; BOOL bVisible; } CONSOLE_CURSOR_INFO;

#define TRUE 1
#define FALSE 0
#define TEXT(text) text
#define CP_UTF8 65001
#define STD_INPUT_HANDLE 0
#define STD_OUTPUT_HANDLE 1
enum { FOREGROUND_BLUE = 1, FOREGROUND_GREEN = 2, FOREGROUND_RED = 4, FOREGROUND_INTENSITY = 8 };
enum { BACKGROUND_BLUE = 16, BACKGROUND_GREEN = 32, BACKGROUND_RED = 64, BACKGROUND_INTENSITY = 128 };

#ifdef __cplusplus
#include <algorithm>
using std::max;
using std::min;
#else
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min(a, b) ((a) < (b) ? (a) : (b))
#endif

static inline void Sleep(DWORD milliseconds) {
  struct timespec span = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
  fflush(stdout);
  nanosleep(&span, NULL);
}

static inline ULONGLONG GetTickCount64(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (ULONGLONG)now.tv_sec * 1000 + (ULONGLONG)now.tv_nsec / 1000000;
}
#define GetTickCount() ((DWORD)GetTickCount64())

/* Text that is put elsewhere on the screen is another line. */
static inline BOOL SetConsoleCursorPosition(HANDLE console, COORD place) {
  (void)console, (void)place;
  return putchar('\n') != EOF;
}

/* These change how the console looks, and not what it says. */
#define GetStdHandle(which) ((HANDLE)0)
#define SetConsoleTextAttribute(...) TRUE
#define SetConsoleCursorInfo(...) TRUE
#define GetConsoleCursorInfo(...) TRUE
#define SetConsoleTitle(...) TRUE
#define SetConsoleTitleA(...) TRUE
#define SetConsoleOutputCP(...) TRUE
#define SetConsoleCP(...) TRUE
#define Beep(...) TRUE

#endif
