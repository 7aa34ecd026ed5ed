/* Corrects the fill at solids: a calm surface continues level into them, and films drop off. */
#include "flip/shore.h"

enum {
    MAX_WALK = 64 /* Cells. It reaches open water on slopes down to 2 degrees. */
};

/* Under a ceiling, the capacity grows by more than this from one cell to the next one down. */
static const float CEILING_STEP = 0.05f;

/* True if a thin wall or cloth parts `cell` from `other`, its neighbour on that side. */
static bool is_walled(const ffx_flip *flip, size_t cell, size_t other, int axis, int side)
{
    if (flip->cloth.boundary && flip->cloth.marks[cell].parted >> (2 * axis + side) & 1)
        return true;
    return flip->colliders.count > 0 &&
           flip->solids.walled[side == LOWER ? cell : other] >> axis & 1;
}

/* The neighbour at the same height that is clearest of solids, or `cell` if none is clearer. */
static size_t step_offshore(const ffx_flip *flip, size_t cell, unsigned level_axes)
{
    const flip_grid *grid = &flip->grid;
    size_t best = cell;
    for (int n = 0; n < 6; n++) {
        if (!(level_axes >> n / 2 & 1))
            continue;
        const size_t other = ffx_cell_beside(&grid->rows, cell, n / 2, n % 2);
        if (grid->capacity[other] > grid->capacity[best] + 1e-6f &&
            !is_walled(flip, cell, other, n / 2, n % 2))
            best = other;
    }
    return best;
}

/* The fill of the open water at a cell's height. Each cell on the way there bounds it, by what its
 * own fill would be with its solid part all dry or all wet. */
static float offshore_fill(const ffx_flip *flip, size_t cell, unsigned level_axes, bool *afloat)
{
    const float *volume = flip->grid.volume, *capacity = flip->grid.capacity;
    float least = 0, most = 1;
    size_t at = cell;
    for (int walked = 0; walked < MAX_WALK && capacity[at] < CLEAR_CAPACITY && least < most;
         walked++) {
        const size_t next = step_offshore(flip, at, level_axes);
        if (next == at)
            break;
        const float dry = clamp_f(volume[at] - SHORE_SLACK, least, most);
        most = clamp_f(volume[at] + 1 - capacity[at] + SHORE_SLACK, least, most);
        least = dry;
        at = next;
    }
    const float offshore = volume[at] / capacity[at];
    *afloat = at != cell && min_f(offshore, most) > SURFACE_FILL / 2.2f;
    return at == cell ? flip->grid.fill[cell] : clamp_f(offshore, least, most);
}

void FFX_KERNEL(ffx_flip_level_shores)(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    const ffx_vec3 gravity = flip->scales.gravity;
    unsigned level_axes = 0;
    for (int axis = 0; axis < flip->scales.dimensions; axis++)
        level_axes |= (unsigned)(fabsf(v3_get(gravity, axis)) < 0.1f * v3_length(gravity)) << axis;

    FFX_PARALLEL_FOR(flip->handle.context, 2 * grid->rows.end)
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            const wide capacity = row_load(grid->capacity, row, part);
            const wide_int shore = (capacity > 0) & (capacity < CLEAR_CAPACITY);
            if (!wide_bits(shore))
                continue;
            /* The domain's walls are upright or level, so their own fill is nearly right. */
            const wide speed =
                wide_select(meets_collider(flip, row, part), wide_set(CALM), wide_set(STILL));
            const wide calm = wide_keep(shore, slowness(flip, row, part, speed));
            for (unsigned lanes = wide_bits(calm > 0); lanes; lanes &= lanes - 1) {
                const size_t lane = (size_t)__builtin_ctz(lanes), cell = row * ROW + part + lane;
                bool afloat;
                const float level = offshore_fill(flip, cell, level_axes, &afloat);
                grid->fill[cell] += calm[lane] * (level - grid->fill[cell]);
                if (afloat && flip->colliders.count > 0)
                    flip->solids.afloat[row] |= 1u << cell % ROW;
            }
        }
    }
}

/* True for a film under a solid, with air below it. */
static bool hangs(const ffx_flip *flip, size_t cell, int axis, int down)
{
    const float *capacity = flip->grid.capacity, *volume = flip->grid.volume;
    size_t column[4] = {cell};
    for (int n = 1; n < 4; n++) {
        column[n] = ffx_cell_beside(&flip->grid.rows, column[n - 1], axis, down);
        if (is_walled(flip, column[n - 1], column[n], axis, down))
            return false;
    }
    const size_t *below = column + 1 + (capacity[column[2]] > capacity[column[1]] + CEILING_STEP);
    const bool ends_in_air = below[1] < ROW || (capacity[below[1]] > 0.5f &&
                                                volume[below[1]] < 0.25f * capacity[below[1]]);
    return ends_in_air && capacity[below[0]] > 0.5f && volume[below[0]] < 0.8f * capacity[below[0]];
}

/* Pressure holds liquid to a solid by suction. Thick layers drip off a ceiling by themselves, but
 * the grid cannot resolve that for the last cell's worth, so this lets it fall as spray. */
void FFX_KERNEL(ffx_flip_release_films)(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    const ffx_vec3 g = flip->scales.gravity;
    const int axis = fabsf(g.x) > max_f(fabsf(g.y), fabsf(g.z)) ? 0
                     : fabsf(g.y) >= fabsf(g.z)                 ? 1
                                                                : 2;
    if (v3_get(g, axis) == 0)
        return;
    const int down = v3_get(g, axis) > 0 ? UPPER : LOWER;
    const float rising = CALM * flip->scales.cell_size / flip->scales.ripple_time;
    FFX_PARALLEL_FOR(flip->handle.context, grid->rows.end)
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            const wide below = row_beside(grid->capacity, grid->rows.items, row, part, axis, down);
            const wide sinking =
                row_load(grid->velocity[axis], row, part) * (down == UPPER ? 1.0f : -1.0f);
            const wide_int suspect = (below > row_load(grid->capacity, row, part) + CEILING_STEP) &
                                     (row_load(grid->fill, row, part) >= SURFACE_FILL) &
                                     (sinking > -rising);
            for (unsigned lanes = wide_bits(suspect); lanes; lanes &= lanes - 1) {
                const size_t cell = row * ROW + part + (size_t)__builtin_ctz(lanes);
                if (hangs(flip, cell, axis, down))
                    grid->fill[cell] = 0;
            }
        }
    }
}
