/* Liquid that touches no air: the pressure equation's pure-Neumann regions. */
#include "flip/pressure/pressure.h"

#include "core/memory.h"

#include <string.h>

/* A sum over a region's walls counts if it exceeds this fraction of its terms' magnitudes. Less is
 * sampling error: a body wholly within the liquid displaces none by moving. */
static const float SIGNIFICANT = 0.02f;

typedef struct flip_region {
    /* The first collider with mass that the region touches: its index plus 1, or 0. */
    uint32_t body;
    ffx_vec3 areas[2]; /* The area vectors of `body`, and of all other colliders with mass. */
    float area_size;   /* The sum of the magnitudes of the patches in `areas`. */
    /* The volume flow that the region's walls vacate, and the sum of its terms' magnitudes. */
    float flux, flux_size;
    float lowest; /* The lowest pressure in the region. */
    /* In cells: the region's open volume, and its particles' volume less that. */
    double open_volume, excess;
} flip_region;

static size_t unknowns_end(const ffx_flip *flip)
{
    return flip->pressure.poisson.levels[0].rows.end * ROW;
}

static uint32_t region_of(const ffx_flip *flip, const ffx_wall_patch *patch)
{
    return flip->pressure.poisson.regions.of_cell[flip_unknown_of(flip, patch->node)];
}

ffx_status ffx_flip_classify_regions(ffx_flip *flip)
{
    const poisson_regions *regions = &flip->pressure.poisson.regions;
    if (regions->count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(flip->handle.context, flip->pressure.regions, regions->count + 1));
    flip_region *all = memset(flip->pressure.regions, 0, (regions->count + 1) * sizeof *all);
    for (size_t unknown = ROW; unknown < unknowns_end(flip); unknown++) {
        flip_region *region = &all[regions->of_cell[unknown]];
        const size_t node = flip_node_of(flip, unknown);
        region->excess += flip->grid.volume[node] - flip->grid.open_volume[node];
        region->open_volume += flip->grid.open_volume[node];
    }
    for (size_t n = 0; n < flip->grid.cut.patch_count; n++) {
        const ffx_wall_patch *patch = &flip->grid.cut.patches[n];
        flip_region *region = &all[region_of(flip, patch)];
        region->flux += flip->pressure.wall_flows[n].vacated;
        region->flux_size += fabsf(flip->pressure.wall_flows[n].vacated);
        if (!ffx_collider_has_mass(&flip->colliders.items[patch->collider]))
            continue;
        region->body = region->body ? region->body : patch->collider + 1;
        ffx_vec3 *area = &region->areas[region->body != patch->collider + 1];
        *area = v3_add(*area, patch->area);
        region->area_size += v3_length(patch->area);
    }
    for (size_t n = 1; n <= regions->count; n++)
        regions->items[n].can_change_volume =
            v3_length(all[n].areas[0]) + v3_length(all[n].areas[1]) >
            SIGNIFICANT * all[n].area_size;
    return FFX_OK;
}

/* The drift correction only shifts particles within a sealed region, so it cannot change the room
 * that they have. This flow does, by moving the body that bounds the region. */
void ffx_flip_restore_region_volumes(ffx_flip *flip)
{
    const ffx_poisson *poisson = &flip->pressure.poisson;
    const float rate = flip_drift_rate(flip) * flip->scales.cell_size / flip->dt;
    for (size_t unknown = ROW; poisson->regions.count > 0 && unknown < unknowns_end(flip);
         unknown++) {
        const uint32_t number = poisson->regions.of_cell[unknown];
        const flip_region *region = &flip->pressure.regions[number];
        if (poisson->regions.items[number].can_change_volume)
            poisson->levels[0].b[unknown] += rate * (float)(region->excess / region->open_volume) *
                                             flip->grid.open_volume[flip_node_of(flip, unknown)];
    }
}

bool ffx_flip_open_growing_regions(ffx_flip *flip)
{
    flip_pressure *pressure = &flip->pressure;
    const poisson_regions *regions = &pressure->poisson.regions;
    bool any = false;
    for (size_t n = 0; regions->count > 0 && n < flip->grid.cut.patch_count; n++) {
        const ffx_wall_patch *patch = &flip->grid.cut.patches[n];
        const uint32_t number = region_of(flip, patch);
        const flip_region *region = &pressure->regions[number];
        const size_t unknown = flip_unknown_of(flip, patch->node);
        if (number == 0 || regions->items[number].can_change_volume ||
            pressure->wall_flows[n].vacated <= 0 ||
            region->flux <= SIGNIFICANT * region->flux_size || pressure->released[unknown] > 0)
            continue;
        pressure->released[unknown] = 1;
        pressure->poisson.levels[0].dirichlet[unknown] += RELEASED_DIAGONAL;
        any = true;
    }
    return any;
}

void ffx_flip_normalise_regions(ffx_flip *flip)
{
    const ffx_poisson *poisson = &flip->pressure.poisson;
    const poisson_regions *regions = &poisson->regions;
    flip->stats.excess_volume = 0;
    if (regions->count == 0)
        return;
    flip_region *all = flip->pressure.regions;
    for (size_t n = 0; n <= regions->count; n++)
        all[n].lowest = INFINITY;
    const size_t end = unknowns_end(flip);
    for (size_t unknown = ROW; unknown < end; unknown++) {
        flip_region *region = &all[regions->of_cell[unknown]];
        region->lowest = min_f(poisson->solution[unknown], region->lowest);
    }
    for (size_t unknown = ROW; unknown < end; unknown++) {
        const uint32_t number = regions->of_cell[unknown];
        if (number && !regions->items[number].can_change_volume)
            poisson->solution[unknown] -= all[number].lowest;
    }
    const double cell_volume = pow(flip->set->config.spacing, 3) / flip->scales.particle_volume;
    for (size_t n = 1; n <= regions->count; n++)
        if (!regions->items[n].can_change_volume)
            flip->stats.excess_volume += fmax(all[n].excess, 0) * cell_volume;
}
