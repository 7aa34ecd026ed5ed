/* The part of the pressure equation that the stencil cannot hold: the faces of virtual nodes.
 *
 * The V-cycle leaves these out. A virtual node is coupled to a regular node with nearly its
 * pressure, its parent. So it shares the parent's correction, and adds a Jacobi step of its own. */
#include "grid/multigrid/poisson.h"

#include "core/memory.h"

#include <string.h>

typedef struct poisson_parent parent;

static size_t first_appended(const ffx_poisson *poisson)
{
    return poisson->levels[0].rows.regular_end * ROW;
}

static size_t appended_count(const ffx_poisson *poisson)
{
    return poisson->entry_count ? poisson->levels[0].rows.end * ROW - first_appended(poisson) : 0;
}

/* An appended unknown's parent is its most strongly coupled regular neighbour, or else the parent
 * of an appended neighbour. */
ffx_status ffx_poisson_choose_parents(ffx_poisson *poisson)
{
    const size_t first = first_appended(poisson), count = appended_count(poisson);
    if (count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(poisson->context, poisson->parents, count));
    parent *parents = memset(poisson->parents, 0, count * sizeof *parents);
    for (int generation = 0; generation < 3; generation++) {
        for (size_t n = 0; n < 2 * poisson->entry_count; n++) {
            const poisson_entry *entry = &poisson->entries[n / 2];
            const uint32_t own = entry->unknowns[n % 2], other = entry->unknowns[!(n % 2)];
            if (own < first)
                continue;
            parent candidate = {other, entry->value, 0};
            if (other >= first) {
                candidate = parents[other - first];
                candidate.strength *= entry->value / 16;
            }
            if (candidate.strength > parents[own - first].strength)
                parents[own - first] = candidate;
        }
    }
    return FFX_OK;
}

void ffx_poisson_add_entries_to_diagonal(ffx_poisson *poisson)
{
    const poisson_level *level = &poisson->levels[0];
    float *sums = level->x;
    for (size_t n = 0; n < 2 * poisson->entry_count; n++)
        sums[poisson->entries[n / 2].unknowns[n % 2]] = 0;
    for (size_t n = 0; n < 2 * poisson->entry_count; n++)
        sums[poisson->entries[n / 2].unknowns[n % 2]] += poisson->entries[n / 2].value;
    for (size_t n = 0; n < 2 * poisson->entry_count; n++) {
        const uint32_t unknown = poisson->entries[n / 2].unknowns[n % 2];
        const float inverse = level->inverse_diagonal[unknown];
        /* A regular unknown keeps its diagonal unless the entries outweigh it: to the V-cycle, a
         * larger diagonal would make the wall look like a free surface. */
        const bool stays = poisson->multigrid && unknown < first_appended(poisson) && inverse > 0 &&
                           inverse * sums[unknown] < 1;
        if (sums[unknown] > 0 && !stays)
            level->inverse_diagonal[unknown] =
                1 / (sums[unknown] + (inverse > 0 ? 1 / inverse : 0));
        sums[unknown] = 0;
    }
}

double ffx_poisson_apply_entries(const ffx_poisson *poisson, const float *x, float *product)
{
    double energy = 0;
    for (size_t n = 0; n < poisson->entry_count; n++) {
        const poisson_entry entry = poisson->entries[n];
        const float difference = x[entry.unknowns[0]] - x[entry.unknowns[1]];
        product[entry.unknowns[0]] += entry.value * difference;
        product[entry.unknowns[1]] -= entry.value * difference;
        energy += entry.value * difference * difference;
    }
    return energy;
}

/* The fraction of an unknown's diagonal that couples it to neighbours, and not to the
 * free surface. */
static float parent_weight(const poisson_level *level, size_t unknown)
{
    return 1 - level->dirichlet[unknown] * level->inverse_diagonal[unknown];
}

void ffx_poisson_restrict_to_parents(ffx_poisson *poisson)
{
    float *b = poisson->levels[0].b;
    const size_t first = first_appended(poisson), count = appended_count(poisson);
    for (size_t n = 0; n < count; n++) {
        parent *own = &poisson->parents[n];
        own->saved = b[own->unknown];
        b[own->unknown] +=
            own->unknown ? parent_weight(poisson->levels, first + n) * b[first + n] : 0;
    }
}

void ffx_poisson_prolong_from_parents(ffx_poisson *poisson)
{
    const poisson_level *level = &poisson->levels[0];
    const size_t first = first_appended(poisson);
    for (size_t n = appended_count(poisson); n-- > 0;) {
        const parent *own = &poisson->parents[n];
        level->b[own->unknown] = own->saved;
        level->x[first + n] += parent_weight(level, first + n) * level->x[own->unknown];
    }
}
