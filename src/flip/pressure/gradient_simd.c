/* Applies the body force and the pressure gradient on the faces, and stores what the particles take
 * from them: `wet`, `change` and `advection`. */
#include "flip/pressure/pressure_wide.h"

/* Surface ripples slower than NOISE_SPEED sqrt(g cell_size) are sampling noise, which would never
 * die down. Their PIC velocity gets a further NOISE_DAMPING times the smoothing of one transfer. */
static const float NOISE_SPEED = 0.1f, NOISE_DAMPING = 7;
/* A face is at the surface if one of its nodes has a liquid fraction below this. */
static const float SUBMERGED_FRACTION = 0.8f;

/* Returns the faces on the domain's walls that liquid presses on, and sets their velocity change.
 * Such a face should hold a third of the next face's velocity: the weighted mean of a linear
 * profile that is 0 at the wall. */
FFX_INLINE wide_int stop_at_walls(const ffx_grid *grid, const float *pressure, size_t row,
                                  size_t part, int axis, wide *change)
{
    const ffx_row *rows = grid->rows.items;
    const wide_int cell = cells_from_corner(grid, row, part, axis);
    const wide_int lower_wall = cell == 0, upper_wall = cell == grid->frame.axes[axis].last + 1;
    if (!wide_bits(lower_wall | upper_wall))
        return (wide_int){0};
    const wide_int at_lower = lower_wall & ~is_cut(grid, row, part) &
                              is_liquid(row_load(grid->level_set, row, part)) &
                              (row_load(pressure, row, part) >= 0);
    const wide_int at_upper = upper_wall & ~is_cut_beside(grid, row, part, axis, LOWER) &
                              is_liquid(row_beside(grid->level_set, rows, row, part, axis, LOWER)) &
                              (row_beside(pressure, rows, row, part, axis, LOWER) >= 0);
    const float *velocity = grid->velocity[axis];
    const wide next = wide_select(lower_wall, row_beside(velocity, rows, row, part, axis, UPPER),
                                  row_beside(velocity, rows, row, part, axis, LOWER));
    *change = next * (1.0f / 3) - row_load(velocity, row, part);
    return at_lower | at_upper;
}

/* A transfer to the grid and back smooths the velocity like a viscosity. This returns the opposite
 * of that smoothing on a row's LOWER faces, from the overlap of the particles' weights on
 * neighbouring faces. */
FFX_INLINE wide unsmoothing(const ffx_grid *grid, size_t row, size_t part, int axis,
                            const wide open[6])
{
    const ffx_row *rows = grid->rows.items;
    const wide own = row_load(grid->velocity[axis], row, part);
    const wide weight = row_load(grid->weight[axis], row, part);
    wide sum = {0};
    FFX_UNROLL
    for (int n = 0; n < 6; n++) {
        const wide other = row_beside(grid->weight[axis], rows, row, part, n / 2, n % 2);
        const wide overlap =
            wide_min(wide_max(weight, other) * (1.0f / 6), 0.8f * wide_min(weight, other));
        /* A closed face may hold the velocity of a wall's other side. */
        const wide_int joined =
            wide_min(open[n], row_beside(grid->open_area[axis], rows, row, part, n / 2, n % 2)) > 0;
        sum += wide_keep(joined, overlap) *
               (own - row_beside(grid->velocity[axis], rows, row, part, n / 2, n % 2));
    }
    return sum / wide_max(weight, wide_set(1e-20f));
}

/* The PIC velocity of the default FLIP/PIC blend. PIC should damp only the motion that the grid
 * cannot resolve, so the fraction `undone` of the transfer's smoothing is taken back. */
FFX_INLINE wide blend_target(const ffx_grid *grid, size_t row, size_t part, int axis,
                             const wide open[6], float undone, float noise_speed)
{
    const wide own = row_load(grid->velocity[axis], row, part);
    const wide fraction =
        wide_min(row_load(grid->liquid_fraction, row, part),
                 row_beside(grid->liquid_fraction, grid->rows.items, row, part, axis, LOWER));
    const wide noise = wide_keep(fraction < SUBMERGED_FRACTION,
                                 wide_clamp(2 - wide_abs(own) * (1 / noise_speed), 0, 1));
    return own + (undone - NOISE_DAMPING * noise) * unsmoothing(grid, row, part, axis, open);
}

/* A face that is nearly closed stands for a sliver of liquid, so it gets little weight. */
FFX_INLINE wide weight_for_particles(wide open)
{
    return wide_min(4 * open, wide_set(1));
}

/* The parameters of the update, which are the same for every face in a substep. */
typedef struct face_update {
    const ffx_grid *grid;
    const float *pressure;
    ffx_vec3 body_force_gain;
    float flip_ratio, undone, noise_speed;
    bool default_blend;
} face_update;

FFX_INLINE void update_lower_faces(const ffx_grid *grid, face_update with, size_t row, size_t part)
{
    wide open[6];
    FFX_UNROLL
    for (int n = 0; n < 6; n++)
        open[n] = at_face(grid, grid->open_area, row, part, n / 2, n % 2);
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide_int wet;
        wide stop = {0};
        const wide gain = minus_gradient_on_faces(grid, with.pressure, row, part, axis, &wet) +
                          v3_get(with.body_force_gain, axis);
        const wide old = row_load(grid->velocity[axis], row, part);
        const wide target =
            with.default_blend && wide_bits(wet)
                ? blend_target(grid, row, part, axis, open, with.undone, with.noise_speed)
                : old;
        const wide weight = wide_keep(wet, weight_for_particles(open[2 * axis]));
        const wide_int wall = stop_at_walls(grid, with.pressure, row, part, axis, &stop);
        row_store(grid->wet[axis], row, part, weight + wide_keep(wall, wide_set(1)));
        row_store(grid->change[axis], row, part,
                  weight * ((1 - with.flip_ratio) * target + gain) +
                      wide_keep(wall, with.flip_ratio * stop));
        row_store(grid->advection[axis], row, part, weight * (old + gain));
    }
}

static void update_irregular_faces(const ffx_grid *grid, face_update with)
{
    const size_t first = ffx_grid_first_appended(grid);
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const ffx_irregular_face *face = &grid->cut.irregular[n];
        if (!is_wet(grid, face))
            continue;
        const int axis = face->axis;
        const float gain = minus_gradient_on_irregular(grid, with.pressure, face) +
                           v3_get(with.body_force_gain, axis);
        const float old = grid->velocity[axis][first + n];
        const float weight = weight_for_particles(wide_set(face->open))[0];
        grid->wet[axis][first + n] = weight;
        grid->change[axis][first + n] = weight * ((1 - with.flip_ratio) * old + gain);
        grid->advection[axis][first + n] = weight * (old + gain);
    }
}

static void update_overhangs(const ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    for (size_t n = 0; n < grid->cut.overhang_count; n++) {
        const ffx_overhang *at = &grid->cut.overhangs[n];
        const flip_contact_gradient gain = ffx_flip_contact_gradient(flip, n);
        const float more = grid->wet[at->axis][at->face] * (gain.actual - gain.free);
        grid->change[at->axis][at->face] += more;
        grid->advection[at->axis][at->face] += more;
    }
}

static void update_rows(const void *job, ffx_range rows)
{
    const face_update with = *(const face_update *)job;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part)
            update_lower_faces(with.grid, with, row, part);
    }
}

void FFX_SIMD_FUNCTION(ffx_flip_update_faces)(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const flip_scales *scales = &flip->scales;
    const face_update with = {
        .grid = grid,
        .pressure = solution_on_grid(flip),
        .body_force_gain = flip_body_force_gain(flip),
        .flip_ratio = flip_blend_ratio(flip),
        /* With under two particles along a cell, the transfer may smooth a lattice less, and
         * undoing the full amount would oscillate. */
        .undone = clamp_f(scales->cell_size / flip->set->config.spacing - 1, 0, 1),
        .noise_speed = NOISE_SPEED * sqrtf(v3_length(scales->gravity) * scales->cell_size),
        .default_blend = flip->config.transfer == FFX_TRANSFER_FLIP && flip->config.pic_time == 0,
    };
    ffx_parallel_for(flip->handle.context, 1, grid->rows.end, 2 * grid->rows.end, update_rows,
                     &with);
    update_irregular_faces(grid, with);
    update_overhangs(flip);
}
