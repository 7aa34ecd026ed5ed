/* Growing and sorting the sparse set of tiles. */
#include "spatial/tile_table.h"

#include "core/memory.h"

#include <string.h>

static void hash_keys(ffx_tile_table *table)
{
    for (size_t number = 0; number < table->count; number++)
        *ffx_tile_table_slot(table, table->keys[number]) = (uint32_t)number;
}

static ffx_status resize(ffx_context *context, ffx_tile_table *table, size_t slot_count)
{
    FFX_TRY(FFX_GROW_EXACTLY(context, table->keys, slot_count / 2));
    FFX_TRY(ffx_hash_table_reset(context, &table->numbers, slot_count));
    hash_keys(table);
    return FFX_OK;
}

ffx_status ffx_tile_table_clear(ffx_context *context, ffx_tile_table *table)
{
    size_t slot_count = 64;
    while (slot_count < 3 * table->count)
        slot_count *= 2;
    table->count = 0;
    return resize(context, table, slot_count);
}

ffx_status ffx_tile_table_grow(ffx_context *context, ffx_tile_table *table)
{
    return resize(context, table, 2 * (table->numbers.mask + 1));
}

ffx_status ffx_tile_table_insert(ffx_context *context, ffx_tile_table *table, uint64_t key)
{
    uint32_t *slot = ffx_tile_table_slot(table, key);
    if (*slot != FFX_NO_TILE)
        return FFX_OK;
    if (ffx_tile_table_is_full(table)) {
        FFX_TRY(ffx_tile_table_grow(context, table));
        slot = ffx_tile_table_slot(table, key);
    }
    *slot = (uint32_t)table->count;
    table->keys[table->count++] = key;
    return FFX_OK;
}

/* One stable pass of a radix sort, on the byte at `shift`. */
static void sort_by_byte(uint64_t *to, const uint64_t *from, size_t count, int shift)
{
    size_t start[257] = {0};
    for (size_t i = 0; i < count; i++)
        start[(from[i] >> shift & 0xff) + 1]++;
    for (int digit = 0; digit < 256; digit++)
        start[digit + 1] += start[digit];
    for (size_t i = 0; i < count; i++)
        to[start[from[i] >> shift & 0xff]++] = from[i];
}

void ffx_tile_table_sort(ffx_tile_table *table)
{
    uint64_t varying = 0; /* Bits in which all keys agree need no pass. */
    for (size_t i = 1; i < table->count; i++)
        varying |= table->keys[i] ^ table->keys[0];
    /* The hash table's slots serve as the sort's scratch: they have 12 bytes or more for each key,
     * and are filled anew below. */
    uint64_t *sorted = table->keys, *spare = (uint64_t *)table->numbers.slots;
    while (varying) {
        const int shift = __builtin_ctzll(varying);
        sort_by_byte(spare, sorted, table->count, shift);
        FFX_SWAP(sorted, spare);
        varying &= ~((uint64_t)0xff << shift);
    }
    memmove(table->keys, sorted, table->count * sizeof *sorted);
    ffx_hash_table_clear(&table->numbers);
    hash_keys(table);
}

void ffx_tile_table_free(ffx_tile_table *table)
{
    ffx_free(table->keys);
    ffx_hash_table_free(&table->numbers);
}
