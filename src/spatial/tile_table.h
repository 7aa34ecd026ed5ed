/* A sparse set of tiles with integer (x, y, z) coordinates, which gives each tile a number. With
 * it, time and memory follow the liquid's volume and not its bounding box. */
#ifndef FFX_SPATIAL_TILE_TABLE_H
#define FFX_SPATIAL_TILE_TABLE_H

#include "math/hash_table.h"

enum {
    FFX_TILE_BITS = 21 /* Each coordinate lies in [0, 2^21). */
};
#define FFX_NO_TILE FFX_HASH_EMPTY

/* Zeroed, it is ready for ffx_tile_table_clear. */
typedef struct ffx_tile_table {
    uint64_t *keys; /* Each tile's ffx_tile_key, by its number. */
    size_t count;
    ffx_hash_table numbers; /* From key to number. At most a third full. */
} ffx_tile_table;

/* Packs the coordinates so that keys sort by z, then y, then x. */
static inline uint64_t ffx_tile_key(uint32_t x, uint32_t y, uint32_t z)
{
    return x | (uint64_t)y << FFX_TILE_BITS | (uint64_t)z << 2 * FFX_TILE_BITS;
}

static inline uint32_t ffx_tile_coordinate(uint64_t key, int axis)
{
    return (uint32_t)(key >> axis * FFX_TILE_BITS) & ((1u << FFX_TILE_BITS) - 1);
}

/* The slot that holds the number of `key`, or the empty one where it belongs. The hash is Knuth's
 * multiplicative one, which is cheaper than hash_u64 and mixes well enough for coordinates. */
static inline uint32_t *ffx_tile_table_slot(const ffx_tile_table *table, uint64_t key)
{
    const uint64_t hash = (key ^ key >> 29) * 0x9e3779b97f4a7c15u >> 36;
    return ffx_hash_table_probe_u64(&table->numbers, hash, table->keys, key);
}

/* The tile's number, or FFX_NO_TILE. Safe on worker threads. */
static inline uint32_t ffx_tile_table_find(const ffx_tile_table *table, uint64_t key)
{
    return *ffx_tile_table_slot(table, key);
}

/* True if inserting a new tile would allocate. */
static inline bool ffx_tile_table_is_full(const ffx_tile_table *table)
{
    return 3 * (table->count + 1) > table->numbers.mask + 1;
}

/* Empties the table, and keeps room for as many tiles as it held. */
ffx_status ffx_tile_table_clear(ffx_context *context, ffx_tile_table *table);
/* Doubles the table's capacity. */
ffx_status ffx_tile_table_grow(ffx_context *context, ffx_tile_table *table);
/* Adds a tile, with the next number, unless the table has it already. */
ffx_status ffx_tile_table_insert(ffx_context *context, ffx_tile_table *table, uint64_t key);
/* Renumbers the tiles in the order of their keys. */
void ffx_tile_table_sort(ffx_tile_table *table);
void ffx_tile_table_free(ffx_tile_table *table);

#endif
