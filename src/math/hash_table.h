/* An open-addressing hash table with linear probing. It holds indices into the caller's own array
 * of keys, so a key may have any type, and is stored once.
 *
 *     FFX_TRY(ffx_hash_table_reset(context, &table, 2 * count));
 *     for (uint32_t i = 0; i < count; i++) {
 *         uint32_t *slot = ffx_hash_table_probe_u64(&table, hash_u64(ids[i]), ids, ids[i]);
 *         if (*slot == FFX_HASH_EMPTY)
 *             *slot = i;
 *     }
 */
#ifndef FFX_MATH_HASH_TABLE_H
#define FFX_MATH_HASH_TABLE_H

#include "core/memory.h"

#include <string.h>

#define FFX_HASH_EMPTY UINT32_MAX

/* A zeroed table is ready for ffx_hash_table_reset. */
typedef struct ffx_hash_table {
    uint32_t *slots; /* Each is the index of a key, or FFX_HASH_EMPTY. */
    size_t mask;     /* The number of slots, a power of two, less one. */
} ffx_hash_table;

static inline void ffx_hash_table_clear(ffx_hash_table *table)
{
    memset(table->slots, 0xff, (table->mask + 1) * sizeof *table->slots);
}

/* Empties the table and gives it at least `least_slots` slots, or fails and leaves it as it was.
 * It does not grow by itself, and one slot must stay empty: ask for twice the number of keys. */
static inline ffx_status ffx_hash_table_reset(ffx_context *context, ffx_hash_table *table,
                                              size_t least_slots)
{
    size_t slot_count = 2;
    while (slot_count < least_slots)
        slot_count *= 2;
    FFX_TRY(FFX_GROW_EXACTLY(context, table->slots, slot_count));
    table->mask = slot_count - 1;
    ffx_hash_table_clear(table);
    return FFX_OK;
}

static inline void ffx_hash_table_free(ffx_hash_table *table)
{
    ffx_free(table->slots);
}

/* Returns the slot that holds the index of `key`, or else the empty slot in which to insert it.
 * The low bits of `hash` choose the first slot. `equals` says whether element `index` of `keys` is
 * `key`; it is inlined. */
static inline __attribute__((always_inline)) uint32_t *
ffx_hash_table_probe(const ffx_hash_table *table, uint64_t hash, const void *keys, const void *key,
                     bool (*equals)(const void *keys, uint32_t index, const void *key))
{
    for (;; hash++) {
        uint32_t *slot = &table->slots[hash & table->mask];
        if (*slot == FFX_HASH_EMPTY || equals(keys, *slot, key))
            return slot;
    }
}

static inline bool ffx_hash_equals_u64(const void *keys, uint32_t index, const void *key)
{
    return memcmp((const char *)keys + index * sizeof(uint64_t), key, sizeof(uint64_t)) == 0;
}

/* ffx_hash_table_probe for an array of uint64_t, which need not be aligned. */
static inline uint32_t *ffx_hash_table_probe_u64(const ffx_hash_table *table, uint64_t hash,
                                                 const void *keys, uint64_t key)
{
    return ffx_hash_table_probe(table, hash, keys, &key, ffx_hash_equals_u64);
}

/* Inserts the index of a key that is known to be new. Threads may do this at the same time, while
 * none probes: they race for slots, but what a probe finds later does not depend on who wins. */
static inline void ffx_hash_table_insert_atomic(const ffx_hash_table *table, uint64_t hash,
                                                uint32_t index)
{
    for (;; hash++) {
        uint32_t *slot = &table->slots[hash & table->mask];
        if (__atomic_load_n(slot, __ATOMIC_RELAXED) == FFX_HASH_EMPTY &&
            __sync_bool_compare_and_swap(slot, FFX_HASH_EMPTY, index))
            return;
    }
}

#endif
