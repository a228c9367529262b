// Stands in for <algorithm> beside random.h, to note a shuffle that draws from rand.
#include_next <algorithm>

extern "C" void homeplate_shuffle() __attribute__((weak));
#define random_shuffle(first, ...) random_shuffle((homeplate_shuffle ? homeplate_shuffle() : void(), first), __VA_ARGS__)
