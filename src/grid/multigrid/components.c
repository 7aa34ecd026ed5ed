/* The connected components of the pressure equation, and its pure-Neumann regions. The union-find
 * works on runs of coupled cells within a row. A run is named by its first cell, and cell 0 stands
 * for the air. */
#include "grid/multigrid/poisson.h"

#include "core/memory.h"
#include "math/union_find.h"

#include <string.h>

typedef struct poisson_row_bits row_bits;

static unsigned run_starts(row_bits bits)
{
    return bits.liquid & ~(bits.off_diagonal[0] & 0xfeu);
}

static uint32_t run_of(const row_bits *bits, size_t row, int lane)
{
    const unsigned starts = run_starts(bits[row]) & ((2u << lane) - 1);
    return (uint32_t)(row * ROW) + 31 - (uint32_t)__builtin_clz(starts);
}

/* Keeps the first lane of each stretch of `lanes` that `joined` couples along x: the others would
 * repeat its union. */
static unsigned first_of_each(unsigned lanes, unsigned joined)
{
    return lanes & ~(lanes << 1 & joined);
}

static void join_row(uint32_t *parent, const ffx_row *rows, const row_bits *bits, size_t row,
                     bool with_air)
{
    const row_bits own = bits[row];
    for (unsigned lanes = run_starts(own); lanes; lanes &= lanes - 1) {
        const uint32_t run = (uint32_t)(row * ROW) + (uint32_t)__builtin_ctz(lanes);
        parent[run] = run;
    }
    for (unsigned lanes = first_of_each(own.dirichlet, own.off_diagonal[0]); lanes && with_air;
         lanes &= lanes - 1)
        parent[run_of(bits, row, __builtin_ctz(lanes))] = 0;
    if (own.off_diagonal[0] & 1)
        union_find_merge(parent, run_of(bits, row, 0),
                         run_of(bits, rows[row].next[0][LOWER], ROW - 1));
    for (int axis = 1; axis < 3; axis++) {
        const size_t below = rows[row].next[axis][LOWER];
        for (unsigned lanes = first_of_each(own.off_diagonal[axis],
                                            own.off_diagonal[0] & bits[below].off_diagonal[0]);
             lanes; lanes &= lanes - 1)
            union_find_merge(parent, run_of(bits, row, __builtin_ctz(lanes)),
                             run_of(bits, below, __builtin_ctz(lanes)));
    }
}

/* A quick test for pure-Neumann regions. A region's first cell has no LOWER neighbour, and its last
 * no UPPER one. If all cells of either kind touch air, as in any open vessel, there is none. */
static bool may_have_regions(const row_bits *bits, size_t end)
{
    unsigned first = 0, last = 0;
    for (size_t row = 1; row < end; row++) {
        const row_bits own = bits[row];
        first |= own.liquid &
                 ~(own.dirichlet | own.off_diagonal[0] | own.off_diagonal[1] | own.off_diagonal[2]);
        last |= own.liquid & ~(own.dirichlet | own.any_upper);
    }
    return first && last;
}

static bool has_regions(uint32_t *parent, const row_bits *bits, size_t end)
{
    for (size_t row = 1; row < end; row++)
        for (unsigned lanes = run_starts(bits[row]); lanes; lanes &= lanes - 1)
            if (parent[row * ROW + (size_t)__builtin_ctz(lanes)] ==
                row * ROW + (size_t)__builtin_ctz(lanes))
                return true;
    return false;
}

static void join_all(const ffx_poisson *poisson, uint32_t *parent, bool with_air)
{
    const ffx_rows *rows = &poisson->levels[0].rows;
    const row_bits *bits = poisson->regions.bits;
    for (size_t row = 1; row < rows->end; row++) /* LOWER rows always come earlier. */
        join_row(parent, rows->items, bits, row, with_air);
    for (size_t n = 0; n < poisson->entry_count; n++) {
        const uint32_t *ends = poisson->entries[n].unknowns;
        union_find_merge(parent, run_of(bits, ends[0] / ROW, (int)(ends[0] % ROW)),
                         run_of(bits, ends[1] / ROW, (int)(ends[1] % ROW)));
    }
}

/* Replaces each parent by its component's number, in place: a parent always precedes its child. */
static size_t number_components(const ffx_poisson *poisson, uint32_t *parent)
{
    uint32_t next_label = 1;
    for (size_t row = 1; row < poisson->levels[0].rows.end; row++) {
        const row_bits bits = poisson->regions.bits[row];
        const unsigned starts = run_starts(bits);
        uint32_t number = 0;
        for (size_t lane = 0, cell = row * ROW; lane < ROW; lane++, cell++) {
            if (starts >> lane & 1)
                number = union_find_label(parent, (uint32_t)cell, &next_label);
            parent[cell] = bits.liquid >> lane & 1 ? number : 0;
        }
    }
    return next_label - 1;
}

size_t ffx_poisson_label_components(const ffx_poisson *poisson, uint32_t *labels)
{
    join_all(poisson, labels, false);
    return number_components(poisson, labels);
}

ffx_status ffx_poisson_find_regions(ffx_poisson *poisson)
{
    poisson_level *level = &poisson->levels[0];
    poisson_regions *regions = &poisson->regions;
    regions->count = 0;
    FFX_TRY(FFX_RESERVE(poisson->context, regions->of_cell, level->rows.end * ROW));
    FFX_TRY(FFX_RESERVE(poisson->context, regions->items, 1));
    const poisson_entry *entries = poisson->entries;
    for (size_t n = 0; n < 2 * poisson->entry_count; n++) {
        const uint32_t unknown = entries[n / 2].unknowns[n % 2];
        regions->bits[unknown / ROW].liquid |= (uint8_t)(1u << unknown % ROW);
    }
    if (!may_have_regions(regions->bits, level->rows.end))
        return FFX_OK;
    join_all(poisson, regions->of_cell, true);
    if (has_regions(regions->of_cell, regions->bits, level->rows.end))
        regions->count = number_components(poisson, regions->of_cell);
    FFX_TRY(FFX_RESERVE(poisson->context, regions->items, regions->count + 1));
    memset(regions->items, 0, (regions->count + 1) * sizeof *regions->items);
    return FFX_OK;
}

void ffx_poisson_remove_region_means(ffx_poisson *poisson, bool has_extra_term)
{
    const poisson_regions *regions = &poisson->regions;
    if (regions->count == 0)
        return;
    float *b = poisson->levels[0].b;
    const size_t end = poisson->levels[0].rows.end * ROW;
    for (size_t n = 0; n <= regions->count; n++)
        regions->items[n].sum = regions->items[n].cells = 0;
    for (size_t cell = ROW; cell < end; cell++) {
        regions->items[regions->of_cell[cell]].sum += b[cell];
        regions->items[regions->of_cell[cell]].cells++;
    }
    for (size_t cell = ROW; cell < end; cell++) {
        const poisson_region *region = &regions->items[regions->of_cell[cell]];
        if (regions->of_cell[cell] && !(has_extra_term && region->can_change_volume))
            b[cell] -= (float)(region->sum / region->cells);
    }
}
