/* Finds ids that occur twice. */
#ifndef FFX_PARTICLES_IDS_H
#define FFX_PARTICLES_IDS_H

#include "math/vec.h"
#include "storage/stream.h"

/* A caller's ids are below 2^63, and generated ones follow them. */
#define FFX_MAX_NEXT_ID (UINT64_C(3) << 62)

/* Enters `id` into an open-addressed table of ids plus one. False if it was there. */
static inline bool ffx_enter_id(uint64_t *table, size_t length, uint64_t id)
{
    size_t at = hash_u64(id) % length;
    while (table[at] != 0 && table[at] != id + 1)
        at = at + 1 < length ? at + 1 : 0;
    const bool is_new = table[at] == 0;
    table[at] = id + 1;
    return is_new;
}

/* Passes `count` ids, which must be unique and below `next_id`, and gives where they lie. */
ffx_status ffx_get_ids(ffx_context *context, ffx_source *source, size_t count, uint64_t next_id,
                       const uint8_t **ids);

#endif
