/* Aligned blocks that know their size, and the accounts that keep a context within its limit. */
#include "core/memory.h"

#include "platform/heap.h"

#include <inttypes.h>
#include <string.h>

enum {
    ALIGNMENT = 64,
    SPARE_BYTES = 64,     /* After each block, for a vector load or store that runs past its end. */
    LARGE_BLOCK = 4 << 20 /* Smaller ones skip check_machine: heap.h keeps a reserve for them. */
};

/* Lies just before each block. A block holds its context, because one handle may keep scratch that
 * was allocated for another. */
typedef struct block_header {
    ffx_context *context;
    void *allocation;
    size_t size;
} block_header;

static size_t allocation_size(size_t size)
{
    return sizeof(block_header) + ALIGNMENT + size + SPARE_BYTES;
}

static block_header *header_of(void *block)
{
    return (block_header *)block - 1;
}

static ffx_status check_limit(const ffx_context *context, uint64_t used, uint64_t more)
{
    const uint64_t limit = context->config.memory_limit;
    if (limit > 0 && used + more > limit)
        return ffx_fail(FFX_ERROR_MEMORY,
                        "%" PRIu64 " more bytes on top of %" PRIu64 " would exceed the "
                        "memory_limit of %" PRIu64 "; raise it or use a coarser scene",
                        more, used, limit);
    return FFX_OK;
}

/* Refuses a large block that the machine cannot hold. Blocks are zeroed at once, so the machine's
 * free memory already allows for those of every context. A host with its own allocator or limit may
 * know better, for example of a cache that will shrink, so free memory is then not checked. */
static ffx_status check_machine(const ffx_context *context, uint64_t more)
{
    if (more < LARGE_BLOCK || context->config.allocate != ffx_heap_allocate)
        return FFX_OK;
    const ffx_heap_room room = ffx_heap_room_for(more);
    const uint64_t used = context->memory_used;
    if (context->config.memory_limit == 0 && more > room.free)
        return ffx_fail(FFX_ERROR_MEMORY,
                        "%.3g GB more are needed, but the machine has %.3g GB free; use a coarser "
                        "scene, free memory, or set a memory_limit to try regardless",
                        1e-9 * (double)more, 1e-9 * (double)room.free);
    if (!context->gpu && used + more > room.total)
        return ffx_fail(FFX_ERROR_MEMORY,
                        "%.3g GB are needed, but the machine has %.3g GB; use a coarser scene",
                        1e-9 * (double)(used + more), 1e-9 * (double)room.total);
    return FFX_OK;
}

ffx_status ffx_check_budget(const ffx_context *context, uint64_t more)
{
    FFX_TRY(check_limit(context, context->memory_used, more));
    return check_machine(context, more);
}

size_t ffx_shortfall(const void *block, size_t size)
{
    const size_t has = block ? ((const block_header *)block - 1)->size : 0;
    return size > has ? size - has : 0;
}

ffx_status ffx_claim(ffx_context *context, size_t size)
{
    uint64_t used = context->memory_used;
    do {
        FFX_TRY(check_limit(context, used, size));
    } while (!atomic_compare_exchange_weak(&context->memory_used, &used, used + size));
    return FFX_OK;
}

void ffx_unclaim(ffx_context *context, size_t size)
{
    atomic_fetch_sub(&context->memory_used, size);
}

void ffx_record_allocation(ffx_context *context)
{
    atomic_fetch_add(&context->holders, 1);
    atomic_fetch_add(&context->allocations, 1);
    const uint64_t used = context->memory_used;
    uint64_t peak = context->memory_peak;
    while (peak < used && !atomic_compare_exchange_weak(&context->memory_peak, &peak, used))
        continue;
}

void *ffx_allocate(ffx_context *context, size_t count, size_t element_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, element_size, &size) || size > SIZE_MAX / 4) {
        ffx_set_error("%zu elements of %zu bytes cannot be allocated", count, element_size);
        return NULL;
    }
    const size_t total = allocation_size(size);
    if (ffx_check_budget(context, total) != FFX_OK || ffx_claim(context, total) != FFX_OK)
        return NULL;
    char *allocation = ffx_host_allocate(&context->config, total);
    if (!allocation) {
        ffx_unclaim(context, total);
        ffx_set_error("the allocator refused %zu bytes; free memory or use a coarser scene", total);
        return NULL;
    }
    ffx_record_allocation(context);

    char *block = allocation + sizeof(block_header);
    block += -(uintptr_t)block % ALIGNMENT;
    *header_of(block) = (block_header){context, allocation, size};
    return memset(block, 0, size + SPARE_BYTES);
}

void ffx_free(void *block)
{
    if (!block)
        return;
    const block_header header = *header_of(block);
    const size_t total = allocation_size(header.size);
    ffx_unclaim(header.context, total);
    ffx_host_deallocate(&header.context->config, header.allocation, total);
    ffx_context_destroy(header.context);
}

ffx_status ffx_reserve(ffx_context *context, void *array_address, size_t count, size_t element_size,
                       ffx_growth growth)
{
    const bool keep = growth != FFX_DROP_CONTENTS;
    void *old;
    memcpy(&old, array_address, sizeof old);
    if (old && count <= header_of(old)->size / element_size)
        return FFX_OK;
    if (old && growth != FFX_KEEP_WITHOUT_HEADROOM && count < SIZE_MAX / 2)
        count += count / 8 + 16; /* Headroom, as the array is likely to grow again. */
    if (!keep) {
        ffx_free(old);
        old = NULL;
    }
    void *block = ffx_allocate(context, count, element_size);
    if (!block && keep)
        return FFX_ERROR_MEMORY;
    if (old) {
        memcpy(block, old, header_of(old)->size);
        ffx_free(old);
    }
    memcpy(array_address, &block, sizeof block);
    return block ? FFX_OK : FFX_ERROR_MEMORY;
}
