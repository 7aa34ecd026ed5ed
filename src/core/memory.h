/* Checked allocation through the context. Not for use on worker threads.
 *
 * A block is zeroed, aligned to 64 bytes, and followed by 64 spare bytes, so a vector load or store
 * that starts inside it is safe. It knows its own capacity and context: an array is one pointer. */
#ifndef FFX_CORE_MEMORY_H
#define FFX_CORE_MEMORY_H

#include "core/context.h"

/* On failure, sets the message and returns NULL. The caller then returns FFX_ERROR_MEMORY. */
void *ffx_allocate(ffx_context *context, size_t count, size_t element_size);
void ffx_free(void *block);

/* Returns FFX_ERROR_MEMORY if `more` further bytes would exceed the memory_limit or the machine's
 * memory. It claims nothing. Call it before growing many arrays, so that none grows in vain. */
ffx_status ffx_check_budget(const ffx_context *context, uint64_t more);
/* The bytes by which a block, which may be NULL, is smaller than `size`. */
size_t ffx_shortfall(const void *block, size_t size);

/* The context's accounts, for memory that is allocated elsewhere, such as on the device. Claim the
 * bytes first. Once they are allocated, record that, which also retains the context. */
ffx_status ffx_claim(ffx_context *context, size_t size);
void ffx_unclaim(ffx_context *context, size_t size);
void ffx_record_allocation(ffx_context *context);

typedef enum ffx_growth {
    FFX_DROP_CONTENTS,
    FFX_KEEP_CONTENTS,
    FFX_KEEP_WITHOUT_HEADROOM
} ffx_growth;

ffx_status ffx_reserve(ffx_context *context, void *array_address, size_t count, size_t element_size,
                       ffx_growth growth);

/* Makes `array`, which may be NULL, hold at least `count` elements. It never shrinks, so a
 * warmed-up step allocates nothing. If it has to move, FFX_RESERVE drops the contents (and leaves
 * NULL on failure), while FFX_GROW keeps them (and leaves the array as it was on failure). */
#define FFX_RESERVE(context, array, count)                                                         \
    ffx_reserve(context, &(array), count, sizeof(__typeof__(*(array))), FFX_DROP_CONTENTS)
#define FFX_GROW(context, array, count)                                                            \
    ffx_reserve(context, &(array), count, sizeof(__typeof__(*(array))), FFX_KEEP_CONTENTS)
/* FFX_GROW without headroom, for a caller that plans its own. */
#define FFX_GROW_EXACTLY(context, array, count)                                                    \
    ffx_reserve(context, &(array), count, sizeof(__typeof__(*(array))), FFX_KEEP_WITHOUT_HEADROOM)

#define FFX_COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))

#define FFX_SWAP(a, b)                                                                             \
    do {                                                                                           \
        __typeof__(a) ffx_swapped = (a);                                                           \
        (a) = (b);                                                                                 \
        (b) = ffx_swapped;                                                                         \
    } while (0)

#endif
