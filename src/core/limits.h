/* The limits on size and work that docs/limits.md states. Passing one is FFX_ERROR_LIMIT. */
#ifndef FFX_CORE_LIMITS_H
#define FFX_CORE_LIMITS_H

#include <stdint.h>

/* OBJ files, in bytes. */
#define FFX_MAX_OBJ_FILE ((uint64_t)1 << 33)
#define FFX_MAX_OBJ_STATEMENT ((uint64_t)1 << 26)

/* Work that grows as the square of a tangled input. Each allowance has a fixed part, so that any
 * small input passes, and a part for each element, so that any orderly one does. */

/* Corners compared with an ear while polygons are cut. */
#define FFX_MAX_EAR_TESTS(corners) (((uint64_t)1 << 26) + 256 * (uint64_t)(corners))

#endif
