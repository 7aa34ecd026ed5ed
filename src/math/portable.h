/* Macros that let one source file query geometry on the CPU and on the device. The device compiles
 * this too.
 *
 * On the device, all that a list of colliders refers to lies in one buffer, in the host's own
 * structs. So those structs hold no bool, size_t or double, declare each pointer as FFX_POINTER,
 * and read it through FFX_DEREF. */
#ifndef FFX_MATH_PORTABLE_H
#define FFX_MATH_PORTABLE_H

#include "math/vec.h"

#ifdef FFX_ON_DEVICE

/* A buffer may move between launches, so a pointer is stored as the distance in bytes from itself
 * to its target. It is 0 for NULL, and means nothing in a copy of its struct. */
#define FFX_POINTER(type) int64_t
#define FFX_DEREF(type, pointer)                                                                   \
    ((GLOBAL const type *)((GLOBAL const char *)&(pointer) + (pointer)))
/* Marks a function that kernels call too. A program drops those that it does not call, and compiles
 * the others once, not at each call. */
#define FFX_QUERY static OUT_OF_LINE

#else

#include "core/context.h"

#define FFX_POINTER(type) type *
#define FFX_DEREF(type, pointer) ((const type *)(pointer))
#define FFX_QUERY

#endif

#endif
