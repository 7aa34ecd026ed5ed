/* A stable merge sort. qsort would call malloc, and so bypass the context's allocator. */
#ifndef FFX_MATH_MERGE_SORT_H
#define FFX_MATH_MERGE_SORT_H

#include "math/vec.h"

#include <string.h>

/* `spare` has room for `count` elements too. Runs that are already in order cost little. */
static inline void ffx_merge_sort(void *elements, void *spare, size_t count, size_t size,
                                  bool (*precedes)(const void *, const void *))
{
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t middle = width; middle < count; middle += 2 * width) {
            char *right = (char *)elements + middle * size, *to = right - width * size;
            if (!precedes(right, right - size))
                continue;
            const char *const end = right + min_z(width, count - middle) * size;
            for (char *left = memcpy(spare, to, width * size); to < right; to += size) {
                char **from = right < end && precedes(right, left) ? &right : &left;
                memcpy(to, *from, size);
                *from += size;
            }
        }
    }
}

#endif
