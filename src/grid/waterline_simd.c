/* Hydrostatic balance at the waterline.
 *
 * At a wall, the particles fix the surface's height only roughly: the solid part of a hat may lie
 * over or under it, and the particles end in steps. Moving liquid does not notice, but a pool would
 * be stirred for ever. So a calm surface keeps the level that it has in open water, wherever that
 * agrees with the particles to within those two errors. */
#include "grid/grid_wide.h"

#include "core/memory.h"
#include "math/box.h"

/* In cells: how far over and under the surface nodes are given its level. The deep ones lie within
 * a shelving shore. */
static const float HIGHEST_SHORE = 1.2f, DEEPEST_SHORE = 2.4f;

typedef struct ffx_shore_node {
    uint32_t node;
    float depth; /* Under the continued level, in cells. */
} shore_node;

enum {
    AT_WALL,   /* Nodes whose level is uncertain, and which have not been given one yet. */
    AT_SURFACE /* Those that are the last under a calm surface. */
};

/* A floor or ceiling has no waterline. */
static bool has_waterline(const ffx_grid *grid, ffx_vec3 up, int axis)
{
    return axis < grid->frame.dimensions && fabsf(v3_get(up, axis)) < 0.999f;
}

/* The face of a cell that looks most nearly up. */
static int top_face(ffx_vec3 up)
{
    const ffx_vec3 size = ffx_absolute(up);
    const int axis = size.y >= max_f(size.x, size.z) ? 1 : size.x >= size.z ? 0 : 2;
    return 2 * axis + (v3_get(up, axis) > 0);
}

static void mark_row(const ffx_grid *grid, ffx_waterline rules, int top, size_t row)
{
    unsigned walls = 0, surface = 0;
    FOR_PARTS (part) {
        wide_int wall = is_cut(grid, row, part);
        wide speed = {0};
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            speed = wide_max(wide_abs(row_load(grid->velocity[axis], row, part)), speed);
            if (has_waterline(grid, rules.up, axis))
                wall |= is_at_wall(grid, row, part, axis);
        }
        /* A level comes from a node and the one above it, so it is no surer than that. */
        wall |= is_cut_beside(grid, row, part, top / 2, top % 2);
        if (has_waterline(grid, rules.up, top / 2))
            wall |= cells_from_corner(grid, row, part, top / 2) ==
                    (top % 2 == UPPER ? grid->frame.axes[top / 2].last - 1 : 1);
        const wide above =
            row_beside(grid->liquid_fraction, grid->rows.items, row, part, top / 2, top % 2);
        walls |= wide_bits(wall & (row_load(grid->open_volume, row, part) > 0)) << part;
        surface |= wide_bits((row_load(grid->open_volume, row, part) > 0.5f) &
                             (speed < 2 * rules.calm_speed) & (above < SURFACE_FRACTION) &
                             (at_face(grid, grid->open, row, part, top / 2, top % 2) > 0.5f) &
                             (row_load(grid->liquid_fraction, row, part) >= SURFACE_FRACTION))
                   << part;
    }
    grid->shore_bits[AT_WALL][row] = (uint8_t)walls;
    grid->shore_bits[AT_SURFACE][row] = (uint8_t)surface;
}

/* Of a node under the surface, as the pressure equation will have it. */
static float depth_of(const ffx_grid *grid, ffx_vec3 up, int top, size_t node)
{
    const size_t above = ffx_cell_beside(&grid->rows, node, top / 2, top % 2);
    const wide own = distance_of_fraction(wide_set(grid->liquid_fraction[node]));
    const wide other = distance_of_fraction(wide_set(grid->liquid_fraction[above]));
    return fabsf(v3_get(up, top / 2)) / surface_factor(wide_min(own, wide_set(-1e-6f)), other)[0];
}

static float fraction_at_depth(float depth)
{
    const float t = clamp_f(depth, -1, 1);
    return 0.5f + t - 0.5f * t * fabsf(t);
}

/* The walls under a node's hat, each of which has its own steps. */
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

/* Gives a node its depth, if it is calm and its particles allow that. */
static bool level_node(const ffx_grid *grid, ffx_waterline rules, shore_node at)
{
    const ffx_vec3 velocity = ffx_grid_velocity_at(grid, at.node);
    const float calm = min_f(2 - v3_length(velocity) / rules.calm_speed, 1);
    const float open = grid->open_volume[at.node], wet = grid->volume[at.node] / max_f(open, 1);
    float least = wet, most = wet + max_f(1 - open, 0);
    for (int wall = walls_at(grid, rules.up, at.node); wall > 0; wall--) {
        least /= 1 + rules.wall_error;
        most /= 1 - rules.wall_error;
    }
    /* Liquid whose own height does not hold it back would swing ever more, so it is damped. */
    const bool is_cut = ffx_grid_is_cut(grid, ffx_grid_cell_of(grid, at.node));
    const float depth = at.depth + (is_cut ? v3_dot(velocity, rules.up) / rules.wave_speed : 0);
    const float wanted = fraction_at_depth(depth), slack = rules.wall_error / 2;
    if (calm <= 0 || wanted < least - slack || wanted > most + slack)
        return false;
    float *fraction = &grid->liquid_fraction[at.node];
    *fraction = calm * wanted + (1 - calm) * *fraction;
    return true;
}

/* One step through a face. Its node is 0 if that is closed. */
static shore_node step_from(const ffx_grid *grid, ffx_vec3 up, shore_node from, int face)
{
    const float rise = v3_get(up, face / 2) * (face % 2 == UPPER ? 1.0f : -1.0f);
    return (shore_node){ffx_grid_through(grid, from.node, face).node, from.depth - rise};
}

static bool is_marked(const uint8_t *bits, size_t node)
{
    return bits[node / ROW] >> node % ROW & 1;
}

enum {
    COLUMN = 4 /* Nodes. */
};

/* A node at the surface, the one under it, and the two above. */
static void column_of(const ffx_grid *grid, ffx_vec3 up, int top, shore_node at,
                      shore_node column[COLUMN])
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
        shore_node column[COLUMN];
        column_of(grid, up, top, grid->shore[i], column);
        for (int n = 0; n < COLUMN; n++) {
            depths[column[n].node] = column[n].node ? column[n].depth : 0;
            known[column[n].node] = column[n].node ? 1 : 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const shore_node own = grid->shore[i];
        for (int side = LOWER; side <= UPPER; side++) {
            const shore_node other = step_from(grid, up, own, 2 * axis + side);
            if (known[other.node] > 0)
                grid->shore[i].depth += (depths[other.node] - other.depth) * 0.3f;
        }
    }
}

/* A surface that slants through the grid cuts faces along every axis, and no placing of the
 * particles makes all their heights agree. So it is smoothed, within the error of their sampling.
 * The columns join the queue, whose new length it returns. */
static size_t smooth_open_water(const ffx_grid *grid, ffx_waterline rules, int top, size_t count)
{
    for (int pass = 0; pass < 2; pass++)
        for (int axis = 0; axis < grid->frame.dimensions; axis++)
            if (axis != top / 2)
                smooth_along(grid, rules.up, top, axis, count);
    size_t end = count;
    for (size_t i = 0; i < count; i++) {
        shore_node column[COLUMN];
        column_of(grid, rules.up, top, grid->shore[i], column);
        for (int n = 0; n < COLUMN; n++)
            if (column[n].node && !is_marked(grid->shore_bits[AT_WALL], column[n].node) &&
                level_node(grid, rules, column[n]) && column[n].node != grid->shore[i].node)
                grid->shore[end++] = column[n];
    }
    return end;
}

/* The nodes under the surface whose level is certain. Unless `all`, only those near a wall. */
static unsigned open_water_of_row(const ffx_grid *grid, bool all, size_t row)
{
    const ffx_rows *rows = &grid->rows;
    const uint8_t *walls = grid->shore_bits[AT_WALL];
    const unsigned surface = grid->shore_bits[AT_SURFACE][row];
    if (!surface)
        return 0;
    unsigned near = all ? 0xff : 0;
    for (int n = 0; !all && n < 6; n++)
        near |= ffx_bits_beside(rows, walls, row, n / 2, n % 2);
    return surface & near & ~walls[row];
}

/* Breadth first, so that each node takes the nearest level. Returns the queue's new length. */
static size_t spread_level(const ffx_grid *grid, ffx_waterline rules, size_t next, size_t count)
{
    uint8_t *const waiting = grid->shore_bits[AT_WALL];
    for (; next < count; next++) {
        for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
            const shore_node to = step_from(grid, rules.up, grid->shore[next], face);
            if (to.depth < -HIGHEST_SHORE || to.depth > DEEPEST_SHORE ||
                !is_marked(waiting, to.node))
                continue;
            waiting[to.node / ROW] &= (uint8_t) ~(1u << to.node % ROW);
            if (level_node(grid, rules, to))
                grid->shore[count++] = to;
        }
    }
    return count;
}

/* Liquid that is everywhere near a wall takes the level of a node that has nearly a whole cell, or
 * failing that of any. */
static void level_narrow_water(const ffx_grid *grid, ffx_waterline rules, int top)
{
    uint8_t *const waiting = grid->shore_bits[AT_WALL];
    for (int choosy = 1; choosy >= 0; choosy--) {
        for (size_t row = 1; row < grid->rows.placed_end; row++) {
            for (unsigned left = grid->shore_bits[AT_SURFACE][row] & waiting[row]; left;
                 left &= left - 1) {
                const size_t node = row * ROW + (size_t)__builtin_ctz(left);
                if (!is_marked(waiting, node) ||
                    (choosy &&
                     (fabsf(grid->open_volume[node] - 1) > 0.1f || !ffx_grid_is_cut(grid, node) ||
                      walls_at(grid, rules.up, node) > 1)))
                    continue;
                waiting[row] &= (uint8_t) ~(1u << node % ROW);
                grid->shore[0] = (shore_node){(uint32_t)node, depth_of(grid, rules.up, top, node)};
                if (level_node(grid, rules, grid->shore[0]))
                    spread_level(grid, rules, 0, 1);
            }
        }
    }
}

ffx_status FFX_KERNEL(ffx_grid_level_waterline)(ffx_grid *grid, ffx_waterline rules)
{
    const int top = top_face(rules.up);
    const bool slants = has_waterline(grid, rules.up, top / 2);
    uint8_t **bits = grid->shore_bits;
    for (int n = 0; n < 2; n++)
        FFX_TRY(FFX_RESERVE(grid->context, bits[n], grid->rows.end));
    size_t room = 0, count = 0;
    FFX_PARALLEL_FOR(grid->context, 2 * grid->rows.end, reduction(+ : room))
    for (size_t row = 1; row < grid->rows.end; row++) {
        mark_row(grid, rules, top, row);
        room += ffx_set_bit_count[bits[AT_WALL][row]] +
                COLUMN * ffx_set_bit_count[bits[AT_SURFACE][row]];
    }
    FFX_TRY(FFX_RESERVE(grid->context, grid->shore, room));
    for (size_t row = 1; row < grid->rows.placed_end; row++) {
        for (unsigned left = open_water_of_row(grid, slants, row); left; left &= left - 1) {
            const size_t node = row * ROW + (size_t)__builtin_ctz(left);
            grid->shore[count++] =
                (shore_node){(uint32_t)node, depth_of(grid, rules.up, top, node)};
        }
    }
    if (slants)
        count = smooth_open_water(grid, rules, top, count);
    spread_level(grid, rules, 0, count);
    level_narrow_water(grid, rules, top);
    return FFX_OK;
}
