/* For a second try: what other compilers give a program without being asked. */
#ifdef __cplusplus
#include <algorithm>
#include <cctype>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <limits>
#include <stdexcept>
#include <string>
#else
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
/* C23, for a compiler that has only its draft. */
#if __STDC_VERSION__ < 202311L
#define nullptr ((void *)0)
#define constexpr const
#endif
#endif

/* Names that are free on Windows, and taken here. */
#define random homeplate_random
#define index homeplate_index
#define y0 homeplate_y0
#define y1 homeplate_y1
