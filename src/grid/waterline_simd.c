/* Hydrostatic balance at the waterline.
 *
 * At a wall, the particles fix the surface's height only roughly: the solid part of a hat function
 * may lie above or below the surface, and a lattice of particles ends in steps. Moving liquid does
 * not notice, but still water would be stirred for ever. So the level of a calm surface is
 * extrapolated from open water into the walls, wherever it agrees with the particles to within
 * those two errors. */
#include "grid/waterline_wide.h"

#include "core/memory.h"

/* The two `waterline_masks`. */
enum {
    AT_WALL,   /* Nodes whose level is uncertain, and which have not been given one yet. */
    AT_SURFACE /* The topmost liquid nodes under a calm surface. */
};
enum {
    COLUMN = 4 /* The nodes that column_of lists. */
};

/* Whether the domain's walls across `axis` can have a waterline. A level floor or ceiling
 * has none. */
static bool has_waterline(const ffx_grid *grid, ffx_vec3 up, int axis)
{
    return axis < grid->frame.dimensions && fabsf(v3_get(up, axis)) < 0.999f;
}

static void mark_row(const ffx_grid *grid, ffx_waterline settings, int top, size_t row)
{
    unsigned walls = 0, surface = 0;
    FOR_PARTS (part) {
        wide_int wall = is_cut(grid, row, part);
        wide speed = {0};
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            speed = wide_max(wide_abs(row_load(grid->velocity[axis], row, part)), speed);
            if (has_waterline(grid, settings.up, axis))
                wall |= is_at_wall(grid, row, part, axis);
        }
        /* The level is measured from a node and the one above it, so a wall at either makes it
         * uncertain. */
        wall |= is_cut_beside(grid, row, part, top / 2, top % 2);
        if (has_waterline(grid, settings.up, top / 2))
            wall |= cells_from_corner(grid, row, part, top / 2) ==
                    (top % 2 == UPPER ? grid->frame.axes[top / 2].last - 1 : 1);
        const wide above =
            row_beside(grid->liquid_fraction, grid->rows.items, row, part, top / 2, top % 2);
        walls |= wide_bits(wall & (row_load(grid->open_volume, row, part) > 0)) << part;
        surface |= wide_bits((row_load(grid->open_volume, row, part) > 0.5f) &
                             (speed < 2 * settings.calm_speed) & (above < SURFACE_FRACTION) &
                             (at_face(grid, grid->open_area, row, part, top / 2, top % 2) > 0.5f) &
                             (row_load(grid->liquid_fraction, row, part) >= SURFACE_FRACTION))
                   << part;
    }
    grid->waterline_masks[AT_WALL][row] = (uint8_t)walls;
    grid->waterline_masks[AT_SURFACE][row] = (uint8_t)surface;
}

typedef struct mark_job {
    const ffx_grid *grid;
    ffx_waterline settings;
    int top;
} mark_job;

/* Sets the masks, and returns how many entries of the queue these rows can need. */
static uint64_t mark_rows(const void *opaque, ffx_range rows)
{
    const mark_job job = *(const mark_job *)opaque;
    uint8_t *const *bits = job.grid->waterline_masks;
    size_t capacity = 0;
    for (size_t row = rows.begin; row < rows.end; row++) {
        mark_row(job.grid, job.settings, job.top, row);
        capacity += ffx_set_bit_count[bits[AT_WALL][row]] +
                    COLUMN * ffx_set_bit_count[bits[AT_SURFACE][row]];
    }
    return capacity;
}

/* Counts the walls under a node's hat function. A lattice of particles has an error at each. */
static int walls_at(const ffx_grid *grid, ffx_vec3 up, size_t node)
{
    const size_t cell = ffx_grid_cell_of(grid, node);
    int walls = ffx_grid_is_cut(grid, cell);
    for (int axis = 0; axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, cell, axis);
        if (has_waterline(grid, up, axis))
            walls += (at == 0) + (at == grid->frame.axes[axis].last);
    }
    return walls;
}

/* Sets a node's liquid fraction from its depth, if it is calm and that agrees with its particles'
 * volume to within their errors. Returns whether it did. */
static bool level_node(const ffx_grid *grid, ffx_waterline settings, waterline_node at)
{
    const ffx_vec3 velocity = ffx_grid_velocity_at(grid, at.node);
    const float calm = min_f(2 - v3_length(velocity) / settings.calm_speed, 1);
    const float open = grid->open_volume[at.node], wet = grid->volume[at.node] / max_f(open, 1);
    float least = wet, most = wet + max_f(1 - open, 0);
    for (int wall = walls_at(grid, settings.up, at.node); wall > 0; wall--) {
        least /= 1 + settings.wall_error;
        most /= 1 - settings.wall_error;
    }
    /* A cut node that takes its level from elsewhere has no restoring force of its own, and would
     * oscillate ever more. The velocity term damps it. */
    const bool is_cut = ffx_grid_is_cut(grid, ffx_grid_cell_of(grid, at.node));
    const float depth =
        at.depth + (is_cut ? v3_dot(velocity, settings.up) / settings.wave_speed : 0);
    const float wanted = fraction_at_depth(depth), tolerance = settings.wall_error / 2;
    if (calm <= 0 || wanted < least - tolerance || wanted > most + tolerance)
        return false;
    float *fraction = &grid->liquid_fraction[at.node];
    *fraction = calm * wanted + (1 - calm) * *fraction;
    return true;
}

/* Lists a column from the bottom up: the node under a surface node, that node, and the
 * two above. */
static void column_of(const ffx_grid *grid, ffx_vec3 up, int top, waterline_node at,
                      waterline_node column[COLUMN])
{
    column[0] = step_from(grid, up, at, top ^ 1);
    column[1] = at;
    for (int n = 2; n < COLUMN; n++)
        column[n] = step_from(grid, up, column[n - 1], top);
}

/* Averages each column's level with those of its neighbours along one axis. */
static void smooth_along(const ffx_grid *grid, ffx_vec3 up, int top, int axis, size_t count)
{
    float *depths = grid->scratch[0], *known = grid->scratch[1];
    memset(known, 0, grid->rows.end * ROW * sizeof *known);
    for (size_t i = 0; i < count; i++) {
        waterline_node column[COLUMN];
        column_of(grid, up, top, grid->waterline_queue[i], column);
        for (int n = 0; n < COLUMN; n++) {
            depths[column[n].node] = column[n].node ? column[n].depth : 0;
            known[column[n].node] = column[n].node ? 1 : 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const waterline_node own = grid->waterline_queue[i];
        for (int side = LOWER; side <= UPPER; side++) {
            const waterline_node other = step_from(grid, up, own, 2 * axis + side);
            if (known[other.node] > 0)
                grid->waterline_queue[i].depth += (depths[other.node] - other.depth) * 0.3f;
        }
    }
}

/* Smooths the level in open water, within the particles' sampling error. A surface that slants
 * through the grid cuts faces along every axis, and no arrangement of the particles makes all their
 * heights agree. Appends the columns' nodes to the queue, and returns its new length. */
static size_t smooth_open_water(const ffx_grid *grid, ffx_waterline settings, int top, size_t count)
{
    for (int pass = 0; pass < 2; pass++)
        for (int axis = 0; axis < grid->frame.dimensions; axis++)
            if (axis != top / 2)
                smooth_along(grid, settings.up, top, axis, count);
    size_t end = count;
    for (size_t i = 0; i < count; i++) {
        waterline_node column[COLUMN];
        column_of(grid, settings.up, top, grid->waterline_queue[i], column);
        for (int n = 0; n < COLUMN; n++)
            if (column[n].node && !is_marked(grid->waterline_masks[AT_WALL], column[n].node) &&
                level_node(grid, settings, column[n]) &&
                column[n].node != grid->waterline_queue[i].node)
                grid->waterline_queue[end++] = column[n];
    }
    return end;
}

/* The AT_SURFACE nodes of a row whose level is certain. Unless `all`, only those next to a wall. */
static unsigned open_water_of_row(const ffx_grid *grid, bool all, size_t row)
{
    const ffx_rows *rows = &grid->rows;
    const uint8_t *walls = grid->waterline_masks[AT_WALL];
    const unsigned surface = grid->waterline_masks[AT_SURFACE][row];
    if (!surface)
        return 0;
    unsigned near = all ? 0xff : 0;
    for (int n = 0; !all && n < 6; n++)
        near |= ffx_bits_beside(rows, walls, row, n / 2, n % 2);
    return surface & near & ~walls[row];
}

/* Extrapolates the levels in the queue breadth first, so that each node takes the nearest. Returns
 * the queue's new length. */
static size_t extrapolate_level(const ffx_grid *grid, ffx_waterline settings, size_t next,
                                size_t count)
{
    uint8_t *const waiting = grid->waterline_masks[AT_WALL];
    for (; next < count; next++) {
        for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
            const waterline_node to =
                step_from(grid, settings.up, grid->waterline_queue[next], face);
            if (to.depth < -MAX_HEIGHT || to.depth > MAX_DEPTH || !is_marked(waiting, to.node))
                continue;
            waiting[to.node / ROW] &= (uint8_t) ~(1u << to.node % ROW);
            if (level_node(grid, settings, to))
                grid->waterline_queue[count++] = to;
        }
    }
    return count;
}

/* Liquid with no open water takes its level from a node whose open volume is nearly 1, or failing
 * that from any surface node. */
static void level_narrow_water(const ffx_grid *grid, ffx_waterline settings, int top)
{
    uint8_t *const waiting = grid->waterline_masks[AT_WALL];
    for (int strict = 1; strict >= 0; strict--) {
        for (size_t row = 1; row < grid->rows.regular_end; row++) {
            for (unsigned left = grid->waterline_masks[AT_SURFACE][row] & waiting[row]; left;
                 left &= left - 1) {
                const size_t node = row * ROW + (size_t)__builtin_ctz(left);
                if (!is_marked(waiting, node) ||
                    (strict &&
                     (fabsf(grid->open_volume[node] - 1) > 0.1f || !ffx_grid_is_cut(grid, node) ||
                      walls_at(grid, settings.up, node) > 1)))
                    continue;
                waiting[row] &= (uint8_t) ~(1u << node % ROW);
                grid->waterline_queue[0] =
                    (waterline_node){(uint32_t)node, depth_of(grid, settings.up, top, node)};
                if (level_node(grid, settings, grid->waterline_queue[0]))
                    extrapolate_level(grid, settings, 0, 1);
            }
        }
    }
}

ffx_status FFX_SIMD_FUNCTION(ffx_grid_level_waterline)(ffx_grid *grid, ffx_waterline settings)
{
    const int top = top_face(settings.up);
    const bool slants = has_waterline(grid, settings.up, top / 2);
    uint8_t **bits = grid->waterline_masks;
    for (int n = 0; n < 2; n++)
        FFX_TRY(FFX_RESERVE(grid->context, bits[n], grid->rows.end));
    const size_t end = grid->rows.end;
    const size_t capacity = ffx_parallel_count(grid->context, 1, end, 2 * end, mark_rows,
                                               &(mark_job){grid, settings, top});
    size_t count = 0;
    FFX_TRY(FFX_RESERVE(grid->context, grid->waterline_queue, capacity));
    for (size_t row = 1; row < grid->rows.regular_end; row++) {
        for (unsigned left = open_water_of_row(grid, slants, row); left; left &= left - 1) {
            const size_t node = row * ROW + (size_t)__builtin_ctz(left);
            grid->waterline_queue[count++] =
                (waterline_node){(uint32_t)node, depth_of(grid, settings.up, top, node)};
        }
    }
    if (slants)
        count = smooth_open_water(grid, settings, top, count);
    extrapolate_level(grid, settings, 0, count);
    level_narrow_water(grid, settings, top);
    return FFX_OK;
}
