/* The density with which liquid presses on colliders. The grid's liquid reaches up to the walls,
 * while the particles may stop short of them, or crowd. So each connected component uses the mean
 * density of its particles, and a container bears exactly their weight. */
#include "flip/pressure/pressure_wide.h"

#include "core/memory.h"

typedef struct flip_component component;

/* In cells: a volume of liquid at rest density that is added to each component's sums, because a
 * few nodes give a poor mean. */
static const double PRIOR_VOLUME = 1;

/* The nodes whose hat functions lie wholly under the surface, as far as their neighbours show. */
FFX_INLINE unsigned submerged_lanes(const ffx_flip *flip, size_t unknowns, size_t part)
{
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    return wide_bits((row_load(level->dirichlet, unknowns, part) == 0) &
                     (row_load(level->inverse_diagonal, unknowns, part) > 0));
}

static void add_row(const ffx_flip *flip, size_t unknowns, size_t part)
{
    const flip_pressure *pressure = &flip->pressure;
    const size_t row = pressure->grid_row_of[unknowns];
    const uint32_t *labels = pressure->component_of + unknowns * ROW + part;
    for (unsigned lanes = submerged_lanes(flip, unknowns, part); lanes;) {
        const uint32_t label = labels[__builtin_ctz(lanes)];
        const wide_int same = (wide_load_int(labels) == (int32_t)label) & lanes_of(lanes, 0);
        component *sums = &pressure->components[label];
        sums->volume += wide_sum(wide_keep(same, row_load(flip->grid.volume, row, part)));
        sums->open_volume += wide_sum(wide_keep(same, row_load(flip->grid.open_volume, row, part)));
        lanes &= ~wide_bits(same);
    }
}

ffx_status FFX_SIMD_FUNCTION(ffx_flip_measure_densities)(ffx_flip *flip)
{
    flip_pressure *pressure = &flip->pressure;
    const size_t end = pressure->poisson.levels[0].rows.end;
    if (flip->grid.cut.patch_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(flip->handle.context, pressure->component_of, end * ROW));
    const size_t count = ffx_poisson_label_components(&pressure->poisson, pressure->component_of);
    FFX_TRY(FFX_RESERVE(flip->handle.context, pressure->components, count + 1));
    component *all = pressure->components;
    for (size_t n = 0; n <= count; n++)
        all[n] = (component){PRIOR_VOLUME, PRIOR_VOLUME, 0, false};
    for (size_t unknowns = 1; unknowns < end; unknowns++) {
        FOR_PARTS (part)
            add_row(flip, unknowns, part);
    }
    for (size_t n = 0; n <= count; n++)
        all[n].cell_mass = (float)(flip->scales.cell_mass * all[n].volume / all[n].open_volume);
    return FFX_OK;
}
