/* Single keys, as Visual Studio's <conio.h> reads them. */
#ifndef HOMEPLATE_CONIO_H
#define HOMEPLATE_CONIO_H

#include <poll.h>
#include <stdio.h>
#include <termios.h>

static inline struct termios homeplate_take_single_keys(void) {
  struct termios usual, single;
  fflush(stdout);
  tcgetattr(0, &usual);
  single = usual;
  single.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
  tcsetattr(0, TCSANOW, &single);
  return usual;
}

/* It reads past stdin's buffer, where `scanf` may have left the end of a line. */
static inline int _getch(void) {
  static FILE *keys;
  if (!keys && (keys = fdopen(0, "r"))) setbuf(keys, NULL);
  struct termios usual = homeplate_take_single_keys();
  int key = getc(keys);
  tcsetattr(0, TCSANOW, &usual);
  return key == '\n' ? '\r' : key;
}

static inline int _getche(void) { return putchar(_getch()); }

static inline int _kbhit(void) {
  struct termios usual = homeplate_take_single_keys();
  struct pollfd input = {0, POLLIN, 0};
  int is_hit = poll(&input, 1, 1) > 0;
  tcsetattr(0, TCSANOW, &usual);
  return is_hit;
}

#define getch _getch
#define getche _getche
#define kbhit _kbhit
#define _putch putchar
#define putch putchar
#define _cprintf printf

#endif
