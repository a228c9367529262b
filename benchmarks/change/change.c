#include <stdio.h>

int main(void) {
  int price = 0;
  printf("Price: ");
  if (scanf("%d", &price) != 1) return 1;
  printf("500 won: %d\n", (1000 - price) / 500);
  printf("100 won: %d\n", (1000 - price) % 500 / 100);
  return 0;
}
