/* A sparse set of integer (x, y, z) tiles, numbered in z, y, x order. It is what lets time and
 * memory follow the liquid and not its bounding box. */
#ifndef FFX_SPATIAL_TILE_TABLE_H
#define FFX_SPATIAL_TILE_TABLE_H

#include "core/context.h"

enum {
    FFX_TILE_BITS = 21 /* Each coordinate lies in [0, 2^21). */
};
#define FFX_NO_TILE UINT32_MAX
#define FFX_NO_KEY UINT64_MAX

typedef struct ffx_tile_slot {
    uint64_t key;
    uint32_t number;
} ffx_tile_slot;

/* Zeroed, it is ready for ffx_tile_table_clear. */
typedef struct ffx_tile_table {
    uint64_t *keys; /* By number. */
    size_t count;
    ffx_tile_slot *slots; /* Open addressing, at most a third full. */
    size_t slot_mask;
} ffx_tile_table;

static inline uint64_t ffx_tile_key(uint32_t x, uint32_t y, uint32_t z)
{
    return x | (uint64_t)y << FFX_TILE_BITS | (uint64_t)z << 2 * FFX_TILE_BITS;
}

static inline uint32_t ffx_tile_coordinate(uint64_t key, int axis)
{
    return (uint32_t)(key >> axis * FFX_TILE_BITS) & ((1u << FFX_TILE_BITS) - 1);
}

/* The slot that holds `key`, or the free one where it belongs. */
static inline ffx_tile_slot *ffx_tile_table_slot(const ffx_tile_table *table, uint64_t key)
{
    size_t at = (size_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15u >> 36);
    for (;; at++) {
        ffx_tile_slot *slot = &table->slots[at & table->slot_mask];
        if (slot->key == key || slot->key == FFX_NO_KEY)
            return slot;
    }
}

/* The tile's number, or FFX_NO_TILE. Safe on worker threads. */
static inline uint32_t ffx_tile_table_find(const ffx_tile_table *table, uint64_t key)
{
    return ffx_tile_table_slot(table, key)->number;
}

ffx_status ffx_tile_table_clear(ffx_context *context, ffx_tile_table *table);
/* True if the next new tile would make the table allocate. */
static inline bool ffx_tile_table_is_full(const ffx_tile_table *table)
{
    return 3 * (table->count + 1) > table->slot_mask + 1;
}

/* Doubles the room. */
ffx_status ffx_tile_table_grow(ffx_context *context, ffx_tile_table *table);
/* Adds a tile, with the next number, unless it is there. */
ffx_status ffx_tile_table_insert(ffx_context *context, ffx_tile_table *table, uint64_t key);
/* Renumbers the tiles in the order of their keys. */
void ffx_tile_table_sort(ffx_tile_table *table);
void ffx_tile_table_free(ffx_tile_table *table);

#endif
