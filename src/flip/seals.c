/* Finds liquid that touches no air, by a union-find over runs of linked cells within rows. A run
 * is named by its first cell, and cell 0 stands for the air. */
#include "flip/poisson.h"

#include "core/memory.h"

#include <string.h>

typedef struct poisson_row_bits row_bits;

static unsigned run_starts(row_bits bits)
{
    return bits.liquid & ~(bits.link[0] & 0xfeu);
}

static uint32_t run_of(const row_bits *bits, size_t row, int lane)
{
    const unsigned starts = run_starts(bits[row]) & ((2u << lane) - 1);
    return (uint32_t)(row * ROW) + 31 - (uint32_t)__builtin_clz(starts);
}

static uint32_t root_of(uint32_t *parent, uint32_t run)
{
    while (parent[run] != run)
        run = parent[run] = parent[parent[run]];
    return run;
}

static void join(uint32_t *parent, uint32_t a, uint32_t b)
{
    a = root_of(parent, a);
    b = root_of(parent, b);
    parent[a > b ? a : b] = a > b ? b : a;
}

/* Drops each lane that says the same as the one before it, because `joined` links the two. */
static unsigned first_of_each(unsigned lanes, unsigned joined)
{
    return lanes & ~(lanes << 1 & joined);
}

static void join_row(uint32_t *parent, const flip_row *rows, const row_bits *bits, size_t row)
{
    const row_bits own = bits[row];
    for (unsigned lanes = run_starts(own); lanes; lanes &= lanes - 1) {
        const uint32_t run = (uint32_t)(row * ROW) + (uint32_t)__builtin_ctz(lanes);
        parent[run] = run;
    }
    for (unsigned lanes = first_of_each(own.anchored, own.link[0]); lanes; lanes &= lanes - 1)
        parent[run_of(bits, row, __builtin_ctz(lanes))] = 0;
    if (own.link[0] & 1)
        join(parent, run_of(bits, row, 0), run_of(bits, rows[row].next[0][LOWER], ROW - 1));
    for (int axis = 1; axis < 3; axis++) {
        const size_t below = rows[row].next[axis][LOWER];
        for (unsigned lanes = first_of_each(own.link[axis], own.link[0] & bits[below].link[0]);
             lanes; lanes &= lanes - 1)
            join(parent, run_of(bits, row, __builtin_ctz(lanes)),
                 run_of(bits, below, __builtin_ctz(lanes)));
    }
}

/* A region's first cell has no LOWER link, and its last no UPPER one. If all cells of either kind
 * touch air, as in any open vessel, nothing is sealed. */
static bool may_be_sealed(const row_bits *bits, size_t end)
{
    unsigned first = 0, last = 0;
    for (size_t row = 1; row < end; row++) {
        const row_bits own = bits[row];
        first |= own.liquid & ~(own.anchored | own.link[0] | own.link[1] | own.link[2]);
        last |= own.liquid & ~(own.anchored | own.any_upper_link);
    }
    return first && last;
}

static bool any_is_sealed(uint32_t *parent, const row_bits *bits, size_t end)
{
    for (size_t row = 1; row < end; row++)
        for (unsigned lanes = run_starts(bits[row]); lanes; lanes &= lanes - 1)
            if (parent[row * ROW + (size_t)__builtin_ctz(lanes)] ==
                row * ROW + (size_t)__builtin_ctz(lanes))
                return true;
    return false;
}

/* Turns parents into region numbers in place, which works because a parent precedes its child. */
static void number_regions(poisson_seals *seals, poisson_level *level)
{
    uint32_t *region = seals->region;
    for (size_t cell = ROW; cell < level->rows.end * ROW; cell++) {
        const row_bits bits = seals->bits[cell / ROW];
        if (!(bits.liquid >> cell % ROW & 1)) {
            region[cell] = 0;
        } else if (!(run_starts(bits) >> cell % ROW & 1)) {
            region[cell] = region[cell - 1];
        } else if (region[cell] != cell) {
            region[cell] = region[region[cell]];
        } else {
            region[cell] = (uint32_t)++seals->count;
            level->anchor[cell] = 1;
        }
    }
}

ffx_status ffx_poisson_find_seals(flip_poisson *poisson)
{
    poisson_level *level = &poisson->levels[0];
    poisson_seals *seals = &poisson->seals;
    seals->count = 0;
    FFX_TRY(FFX_RESERVE(poisson->context, seals->region, level->rows.end * ROW));
    FFX_TRY(FFX_RESERVE(poisson->context, seals->totals, 1));
    if (!may_be_sealed(seals->bits, level->rows.end))
        return FFX_OK;
    for (size_t row = 1; row < level->rows.end; row++) /* LOWER rows always come earlier. */
        join_row(seals->region, level->rows.items, seals->bits, row);
    if (any_is_sealed(seals->region, seals->bits, level->rows.end))
        number_regions(seals, level);
    return FFX_RESERVE(poisson->context, seals->totals, seals->count + 1);
}

void ffx_poisson_balance_seals(flip_poisson *poisson)
{
    const poisson_seals *seals = &poisson->seals;
    if (seals->count == 0)
        return;
    float *b = poisson->levels[0].b;
    const size_t end = poisson->levels[0].rows.end * ROW;
    memset(seals->totals, 0, (seals->count + 1) * sizeof *seals->totals);
    for (size_t cell = ROW; cell < end; cell++) {
        if (seals->region[cell]) {
            seals->totals[seals->region[cell]].sum += b[cell];
            seals->totals[seals->region[cell]].cells++;
        }
    }
    for (size_t cell = ROW; cell < end; cell++) {
        const struct poisson_total *total = &seals->totals[seals->region[cell]];
        if (seals->region[cell])
            b[cell] -= (float)(total->sum / total->cells);
    }
}
