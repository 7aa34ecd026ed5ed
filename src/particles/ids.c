#include "particles/ids.h"

#include "core/memory.h"

#include <inttypes.h>
#include <string.h>

static bool enter_bit(uint64_t *bits, uint64_t id)
{
    const uint64_t bit = UINT64_C(1) << id % 64, before = bits[id / 64];
    bits[id / 64] = before | bit;
    return !(before & bit);
}

ffx_status ffx_get_ids(ffx_context *context, ffx_source *source, size_t count, uint64_t next_id,
                       const uint8_t **ids)
{
    const uint8_t *bytes = *ids = ffx_get(source, "the ids", count, sizeof(uint64_t));
    FFX_TRY(source->status);
    /* Generated ids are mostly dense, and a bit for each stays in the cache. */
    const bool dense = next_id / 64 <= 2 * count;
    const size_t length = (dense ? next_id / 64 : 2 * count) + 1;
    uint64_t *table = ffx_allocate(context, length, sizeof *table);
    if (!table)
        return FFX_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        uint64_t id;
        memcpy(&id, bytes + i * sizeof id, sizeof id);
        if (id >= next_id || !(dense ? enter_bit(table, id) : ffx_enter_id(table, length, id))) {
            ffx_source_fail(source, FFX_ERROR_FORMAT, "id %" PRIu64 " %s", id,
                            id >= next_id ? "is not below the next id" : "occurs twice");
            break;
        }
    }
    ffx_free(table);
    return source->status;
}
