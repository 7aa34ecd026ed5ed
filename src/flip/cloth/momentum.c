/* The grid weighs a liquid cell as full, whatever it holds, so what the particles gain differs by a
 * few per cent from the pressure on all that bears them. In each pool, the cloth's load takes its
 * share of that difference, by how much of the pool it bears along each axis. Where it bears all,
 * it gets what the liquid gave. */
#include "flip/flip.h"

#include "core/memory.h"

#include <string.h>

/* The largest share by which a load changes. */
static const float MOST_CORRECTION = 0.4f;

static uint32_t root_of(uint32_t *parent, uint32_t cell)
{
    while (parent[cell] != cell)
        cell = parent[cell] = parent[parent[cell]];
    return cell;
}

/* A union-find in which a parent precedes its child, so that numbers can replace parents. */
static void number_pools(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const uint32_t end = (uint32_t)(grid->rows.end * ROW);
    uint32_t *parent = memset(flip->cloth.pool_of, 0, end * sizeof *parent);
    for (uint32_t cell = ROW; cell < end; cell++) {
        if (grid->liquid_fraction[cell] < SURFACE_FRACTION)
            continue;
        uint32_t root = parent[cell] = cell;
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t lower = (uint32_t)ffx_cell_beside(&grid->rows, cell, axis, LOWER);
            if (!parent[lower] || !(grid->open[axis][cell] > 0))
                continue;
            const uint32_t other = root_of(parent, lower), first = other < root ? other : root;
            root = parent[root] = parent[other] = first;
        }
    }
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const uint32_t *nodes = grid->cut.irregular[n].nodes;
        if (!parent[nodes[LOWER]] || !parent[nodes[UPPER]])
            continue;
        const uint32_t a = root_of(parent, nodes[LOWER]), b = root_of(parent, nodes[UPPER]);
        parent[a] = parent[b] = a < b ? a : b;
    }
    flip->cloth.pool_count = 1;
    for (uint32_t cell = ROW; cell < end; cell++)
        parent[cell] =
            parent[cell] == cell ? (uint32_t)flip->cloth.pool_count++ : parent[parent[cell]];
}

/* `push` is a velocity of one cell's mass. */
static flip_pool *book_push(const ffx_flip *flip, size_t cell, int axis, float push)
{
    flip_pool *pool = &flip->cloth.pools[flip->cloth.pool_of[cell]];
    pool->gain[axis] -= push / flip->scales.particle_volume;
    return pool;
}

static void book_support(const ffx_flip *flip, size_t cell, int axis, float push)
{
    book_push(flip, cell, axis, push)->support[axis] += fabsf(push) / flip->scales.particle_volume;
}

/* A wall holds the pressure of the cell before it, and stops the half cell in between. */
static void book_walls(const ffx_flip *flip, size_t unknown)
{
    const ffx_grid *grid = &flip->grid;
    const size_t cell = flip_node_of(flip, unknown);
    for (int axis = 0; axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, cell, axis);
        const int side = at == 0 ? LOWER : UPPER;
        if (side == UPPER && at < grid->frame.axes[axis].last)
            continue;
        const float pressure = flip->pressure.poisson.solution[unknown];
        const float stop = grid->change[axis][ffx_grid_face(grid, cell, 2 * axis + side)];
        const float open = grid->open[axis][ffx_grid_face(grid, cell, 2 * axis + !side)];
        book_support(flip, cell, axis, open * ((side == LOWER ? pressure : -pressure) + stop / 2));
    }
}

ffx_status ffx_flip_book_supports(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    cloth->pool_count = 0;
    if (cloth->bystander_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->pool_of, flip->grid.rows.end * ROW));
    number_pools(flip);
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->pools, cloth->pool_count));
    memset(cloth->pools, 0, cloth->pool_count * sizeof *cloth->pools);

    const poisson_level *level = &flip->pressure.poisson.levels[0];
    for (size_t unknown = ROW; unknown < level->rows.placed_end * ROW; unknown++)
        if (level->inverse_diagonal[unknown] > 0)
            book_walls(flip, unknown);
    for (size_t i = 0; i < flip->grid.cut.patch_count; i++) {
        const ffx_wall_patch *patch = &flip->grid.cut.patches[i];
        const float pressure = flip->pressure.poisson.solution[flip_unknown_of(flip, patch->node)];
        for (int axis = 0; axis < 3; axis++) {
            const float push = -pressure * v3_get(patch->area, axis);
            book_push(flip, patch->node, axis, push)->lift[axis] +=
                push / flip->scales.particle_volume;
        }
    }
    for (flip_pool *pool = cloth->pools; pool < cloth->pools + cloth->pool_count; pool++)
        for (int axis = 0; axis < 3; axis++)
            pool->support[axis] += fabsf(pool->lift[axis]);
    return FFX_OK;
}

/* That of the first liquid centre among the given corners of a cube. */
static uint32_t pool_in_cube(const ffx_flip *flip, size_t lowest, unsigned corners)
{
    for (; corners; corners &= corners - 1) {
        size_t cell = lowest;
        for (unsigned axes = (unsigned)__builtin_ctz(corners); axes; axes &= axes - 1)
            cell = ffx_cell_beside(&flip->grid.rows, cell, __builtin_ctz(axes), UPPER);
        if (flip->cloth.pool_of[cell])
            return flip->cloth.pool_of[cell];
    }
    return 0;
}

/* Books what the grid gave each particle besides gravity, and turns its `home` into its pool. */
static void book_particles(const ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    const ffx_particles *set = flip->set;
    const ffx_box clear = box_expand(flip->scales.room, -0.01f * flip->scales.clearance);
    for (size_t i = 0, n = 0; i < set->count; i++) {
        const bool near = n < cloth->bystander_count && cloth->bystanders[n].particle == i;
        cloth->home[i] =
            pool_in_cube(flip, cloth->home[i], near ? cloth->bystanders[n++].visible : 0xff);
        flip_pool *pool = &cloth->pools[cloth->home[i]];
        pool->particles++;
        for (int axis = 0; axis < 3; axis++) {
            const float at = set->position[axis][i];
            if (at < v3_get(clear.lower, axis) || at > v3_get(clear.upper, axis))
                continue; /* A wall has stopped it along this axis. */
            pool->gain[axis] += set->velocity[axis][i] - cloth->start_velocity[axis][i] -
                                v3_get(flip->scales.gravity, axis) * flip->dt;
        }
    }
}

static void book_load(flip_pool *pool, ffx_vec3 normal, float impulse)
{
    for (int axis = 0; axis < 3; axis++)
        pool->gain[axis] -= impulse * v3_get(normal, axis);
}

/* Solves for the `tilt` that closes the account. Each bearer errs in proportion to its force, so
 * least squares shares the difference by their squares. Flat cloth cannot push sideways, hence the
 * 1%. */
static void find_tilt(flip_pool *pool)
{
    ffx_vec3 rows[3], tilt = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float others = min_f(pool->support[axis] / pool->load, 1e3f);
        rows[axis] = v3_add(v3_scale(pool->spread[axis], 1 / pool->load),
                            v3_along(axis, others * others + 0.01f));
    }
    for (int axis = 0; axis < 3; axis++)
        tilt = v3_add_scaled(tilt, v3_cross(rows[(axis + 1) % 3], rows[(axis + 2) % 3]),
                             (float)pool->gain[axis] / pool->load);
    pool->tilt = v3_scale(tilt, 1 / v3_dot(rows[0], v3_cross(rows[1], rows[2])));
}

/* Where nothing else bears a pool, its own particles give back what the loads could not take. */
static void return_remainders(const ffx_flip *flip)
{
    for (size_t i = 0; i < flip->set->count; i++) {
        const flip_pool *pool = &flip->cloth.pools[flip->cloth.home[i]];
        const bool alone = pool->support[0] + pool->support[1] + pool->support[2] == 0;
        if (flip->cloth.home[i] && alone && pool->load > 0 && pool->particles > 0)
            for (int axis = 0; axis < 3; axis++)
                flip->set->velocity[axis][i] -= (float)pool->gain[axis] / (float)pool->particles;
    }
}

void ffx_flip_balance_loads(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    ffx_penalty *penalty = &cloth->penalty;
    if (cloth->pool_count == 0)
        return;
    book_particles(flip);
    for (size_t k = 0; k < penalty->count; k++) {
        flip_pool *pool = &cloth->pools[cloth->home[penalty->particle[k]]];
        const ffx_vec3 normal = v3_load(penalty->normal, k);
        const float impulse = penalty->load[k] * flip->dt;
        book_load(pool, normal, impulse);
        pool->load += impulse;
        for (int axis = 0; axis < 3; axis++)
            pool->spread[axis] =
                v3_add_scaled(pool->spread[axis], normal, impulse * v3_get(normal, axis));
    }
    for (size_t n = 1; n < cloth->pool_count; n++)
        if (cloth->pools[n].load > 1e-12f)
            find_tilt(&cloth->pools[n]);
    for (size_t k = 0; k < penalty->count; k++) {
        flip_pool *pool = &cloth->pools[cloth->home[penalty->particle[k]]];
        const ffx_vec3 normal = v3_load(penalty->normal, k);
        const float more = penalty->load[k] *
                           clamp_f(v3_dot(normal, pool->tilt), -MOST_CORRECTION, MOST_CORRECTION);
        book_load(pool, normal, more * flip->dt);
        penalty->preload[k] = penalty->force[k] = penalty->load[k] += more;
    }
    return_remainders(flip);
}
