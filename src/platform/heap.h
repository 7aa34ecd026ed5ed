/* The default allocator, and how much it can give. Linux lets malloc promise more than there is,
 * and kills the process that then uses it. */
#ifndef FFX_PLATFORM_HEAP_H
#define FFX_PLATFORM_HEAP_H

#include <stddef.h>
#include <stdint.h>

void *ffx_heap_allocate(void *user, size_t size);
void ffx_heap_deallocate(void *user, void *block, size_t size);

/* Bytes of memory and swap, within the container's limit. UINT64_MAX where that is not known. */
typedef struct ffx_heap_room {
    uint64_t total;
    uint64_t free; /* Less a reserve for small blocks and for the host. */
} ffx_heap_room;

ffx_heap_room ffx_heap_measure(void);

#endif
