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

/* Asks the system, which takes some tens of microseconds. */
ffx_heap_room ffx_heap_measure(void);

/* The same for a caller that is about to allocate `wanted` bytes, but it seldom asks the system:
 * one measurement serves for further requests up to half the reserve, which covers them even if
 * others have taken the free memory meanwhile. `free` is below `wanted` only by a fresh
 * measurement. */
ffx_heap_room ffx_heap_room_for(uint64_t wanted);

#endif
