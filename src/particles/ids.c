/* Finds particle ids that occur twice. */
#include "particles/ids.h"

#include "math/hash_table.h"
#include "particles/particles.h"

#include <inttypes.h>
#include <string.h>

/* A set's ids and the new ones after them, as one array of keys. */
typedef struct joined_ids {
    const uint64_t *old, *added;
    size_t old_count;
} joined_ids;

static uint64_t joined_id(const joined_ids *ids, size_t index)
{
    return index < ids->old_count ? ids->old[index] : ids->added[index - ids->old_count];
}

static bool joined_id_equals(const void *ids, uint32_t index, const void *id)
{
    return joined_id(ids, index) == *(const uint64_t *)id;
}

/* Inserts id number `index`. False if an equal id is in the table already. */
static bool insert_joined_id(const ffx_hash_table *table, const joined_ids *ids, size_t index)
{
    const uint64_t id = joined_id(ids, index);
    uint32_t *slot = ffx_hash_table_probe(table, hash_u64(id), ids, &id, joined_id_equals);
    const bool is_new = *slot == FFX_HASH_EMPTY;
    *slot = (uint32_t)index;
    return is_new;
}

ffx_status ffx_check_new_ids(const ffx_particles *set, const uint64_t *ids, size_t count)
{
    ffx_particle_view view;
    FFX_TRY(ffx_particles_read_access(set, FFX_IDS, &view));
    const joined_ids joined = {view.ids, ids, view.count};
    ffx_hash_table table = {0};
    FFX_TRY(ffx_hash_table_reset(set->handle.context, &table, 2 * (view.count + count)));
    for (size_t i = 0; i < view.count; i++)
        insert_joined_id(&table, &joined, i);
    size_t i = 0;
    while (i < count && ids[i] <= INT64_MAX && insert_joined_id(&table, &joined, view.count + i))
        i++;
    ffx_hash_table_free(&table);
    if (i < count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "ids[%zu] is %" PRIu64 ", but ids must be %s", i,
                        ids[i], ids[i] > INT64_MAX ? "below 2^63" : "unique in a set");
    return FFX_OK;
}

/* Sets the bit of `id`. False if it was set already. */
static bool insert_bit(uint64_t *bits, uint64_t id)
{
    const uint64_t bit = UINT64_C(1) << id % 64, before = bits[id / 64];
    bits[id / 64] = before | bit;
    return !(before & bit);
}

/* Inserts `id`, which is number `index` of `ids`. False if an equal one is in the table already. */
static bool insert_id(const ffx_hash_table *table, const void *ids, size_t index, uint64_t id)
{
    uint32_t *slot = ffx_hash_table_probe_u64(table, hash_u64(id), ids, id);
    const bool is_new = *slot == FFX_HASH_EMPTY;
    *slot = (uint32_t)index;
    return is_new;
}

ffx_status ffx_get_ids(ffx_context *context, ffx_source *source, size_t count, uint64_t next_id,
                       const uint8_t **ids)
{
    const uint8_t *bytes = *ids = ffx_get(source, "the ids", count, sizeof(uint64_t));
    FFX_TRY(source->status);
    /* Generated ids are mostly dense, and then a bit set is smaller than a hash table. */
    const bool dense = next_id / 64 <= 2 * count;
    uint64_t *bits = NULL;
    ffx_hash_table table = {0};
    FFX_TRY(dense ? FFX_GROW_EXACTLY(context, bits, next_id / 64 + 1)
                  : ffx_hash_table_reset(context, &table, 2 * count));
    for (size_t i = 0; i < count; i++) {
        uint64_t id;
        memcpy(&id, bytes + i * sizeof id, sizeof id);
        if (id >= next_id || !(dense ? insert_bit(bits, id) : insert_id(&table, bytes, i, id))) {
            ffx_source_fail(source, FFX_ERROR_FORMAT, "id %" PRIu64 " %s", id,
                            id >= next_id ? "is not below the next id" : "occurs twice");
            break;
        }
    }
    ffx_free(bits);
    ffx_hash_table_free(&table);
    return source->status;
}
