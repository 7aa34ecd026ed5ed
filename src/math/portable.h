/* Lets one source query geometry on the CPU and on the device. The device compiles this too.
 *
 * There, all that a list of colliders refers to lies in one buffer, in the host's own structs. So
 * those hold no bool, size_t or double, and their pointers are links. */
#ifndef FFX_MATH_PORTABLE_H
#define FFX_MATH_PORTABLE_H

#include "math/vec.h"

#ifdef FFX_ON_DEVICE

/* A buffer may move between launches, so a link counts the bytes from itself. It is 0 for none,
 * and means nothing in a copy of its struct. */
#define FFX_LINK(type) int64_t
#define FFX_FOLLOW(type, link) ((GLOBAL const type *)((GLOBAL const char *)&(link) + (link)))
/* A program drops the queries that it does not call, and holds the others once. */
#define FFX_QUERY static OUT_OF_LINE

#else

#include "core/context.h"

#define FFX_LINK(type) type *
#define FFX_FOLLOW(type, link) ((const type *)(link))
#define FFX_QUERY

#endif

#endif
