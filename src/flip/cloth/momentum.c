/* Conserves momentum between the liquid and cloth.
 *
 * The grid treats a liquid cell as full, whatever it holds. So the momentum that the particles gain
 * differs by a few per cent from the pressure's impulse on all that supports them. In each
 * connected component, the cloth's loads take their part of that difference, by how much of the
 * liquid they support along each axis. Cloth that supports all of it gets exactly what the liquid
 * gave. */
#include "flip/flip.h"

#include "core/memory.h"
#include "math/union_find.h"

#include <string.h>

/* The largest fraction by which a load changes. */
static const float MAX_CORRECTION = 0.4f;

/* Sets `component_of`. Unlike the matrix's components, these go by the liquid fraction. */
static void label_components(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const uint32_t end = (uint32_t)(grid->rows.end * ROW);
    uint32_t *parent = memset(flip->cloth.component_of, 0, end * sizeof *parent);
    for (uint32_t cell = ROW; cell < end; cell++) {
        if (grid->liquid_fraction[cell] < SURFACE_FRACTION)
            continue;
        parent[cell] = cell;
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t lower = (uint32_t)ffx_cell_beside(&grid->rows, cell, axis, LOWER);
            if (parent[lower] && grid->open_area[axis][cell] > 0)
                union_find_merge(parent, cell, lower);
        }
    }
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const uint32_t *nodes = grid->cut.irregular[n].nodes;
        if (parent[nodes[LOWER]] && parent[nodes[UPPER]])
            union_find_merge(parent, nodes[LOWER], nodes[UPPER]);
    }
    uint32_t next_label = 1;
    for (uint32_t cell = ROW; cell < end; cell++)
        parent[cell] = union_find_label(parent, cell, &next_label);
    flip->cloth.component_count = next_label;
}

/* Subtracts a known impulse on a cell from its component's `gain`, and returns that balance.
 * `impulse` is divided by the mass of a full cell, so it is in m/s. */
static flip_momentum_balance *enter_impulse(const ffx_flip *flip, size_t cell, int axis,
                                            float impulse)
{
    flip_momentum_balance *balance = &flip->cloth.balances[flip->cloth.component_of[cell]];
    balance->gain[axis] -= impulse / flip->scales.particle_volume;
    return balance;
}

static void enter_support(const ffx_flip *flip, size_t cell, int axis, float impulse)
{
    enter_impulse(flip, cell, axis, impulse)->support[axis] +=
        fabsf(impulse) / flip->scales.particle_volume;
}

/* Adds the impulses of the domain's walls on one cell to its balance. A wall bears the cell's
 * pressure, and stops the half cell between itself and the node. */
static void enter_walls(const ffx_flip *flip, size_t unknown)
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
        const float open = grid->open_area[axis][ffx_grid_face(grid, cell, 2 * axis + !side)];
        enter_support(flip, cell, axis, open * ((side == LOWER ? pressure : -pressure) + stop / 2));
    }
}

ffx_status ffx_flip_sum_supports(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    cloth->component_count = 0;
    if (cloth->near_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->component_of, flip->grid.rows.end * ROW));
    label_components(flip);
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->balances, cloth->component_count));
    memset(cloth->balances, 0, cloth->component_count * sizeof *cloth->balances);

    const poisson_level *level = &flip->pressure.poisson.levels[0];
    for (size_t unknown = ROW; unknown < level->rows.regular_end * ROW; unknown++)
        if (level->inverse_diagonal[unknown] > 0)
            enter_walls(flip, unknown);
    for (size_t i = 0; i < flip->grid.cut.patch_count; i++) {
        const ffx_wall_patch *patch = &flip->grid.cut.patches[i];
        const float pressure = flip->pressure.poisson.solution[flip_unknown_of(flip, patch->node)];
        for (int axis = 0; axis < 3; axis++) {
            const float impulse = -pressure * v3_get(patch->area, axis);
            enter_impulse(flip, patch->node, axis, impulse)->from_colliders[axis] +=
                impulse / flip->scales.particle_volume;
        }
    }
    for (flip_momentum_balance *balance = cloth->balances;
         balance < cloth->balances + cloth->component_count; balance++)
        for (int axis = 0; axis < 3; axis++)
            balance->support[axis] += fabsf(balance->from_colliders[axis]);
    return FFX_OK;
}

/* The component of the first liquid node among the given corners of an element, or 0. */
static uint32_t component_in_element(const ffx_flip *flip, size_t lowest, unsigned corners)
{
    for (; corners; corners &= corners - 1) {
        size_t cell = lowest;
        for (unsigned axes = (unsigned)__builtin_ctz(corners); axes; axes &= axes - 1)
            cell = ffx_cell_beside(&flip->grid.rows, cell, __builtin_ctz(axes), UPPER);
        if (flip->cloth.component_of[cell])
            return flip->cloth.component_of[cell];
    }
    return 0;
}

/* Adds each particle's change of velocity, less that from body forces, to its component's `gain`.
 * In `owner`, it replaces the particle's element by that component. */
static void enter_particles(const ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    const ffx_particles *set = flip->set;
    const ffx_box clear = box_expand(flip->scales.particle_bounds, -0.01f * flip->scales.clearance);
    for (size_t i = 0, n = 0; i < set->count; i++) {
        const bool near = n < cloth->near_count && cloth->near_particles[n].particle == i;
        cloth->owner[i] = component_in_element(flip, cloth->owner[i],
                                               near ? cloth->near_particles[n++].visible : 0xff);
        flip_momentum_balance *balance = &cloth->balances[cloth->owner[i]];
        balance->particles++;
        for (int axis = 0; axis < 3; axis++) {
            const float at = set->position[axis][i];
            if (at < v3_get(clear.lower, axis) || at > v3_get(clear.upper, axis))
                continue; /* A wall has stopped it along this axis. */
            balance->gain[axis] += set->velocity[axis][i] - cloth->start_velocity[axis][i] -
                                   v3_get(flip_body_force_gain(flip), axis);
        }
    }
}

static void enter_load(flip_momentum_balance *balance, ffx_vec3 normal, float impulse)
{
    for (int axis = 0; axis < 3; axis++)
        balance->gain[axis] -= impulse * v3_get(normal, axis);
}

/* Solves for the `correction` that closes the balance. Each support errs in proportion to its
 * force, so least squares divides the difference by their squares. The 1% regularises the
 * directions in which flat cloth cannot push. */
static void solve_correction(flip_momentum_balance *balance)
{
    ffx_vec3 rows[3], correction = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float others = min_f(balance->support[axis] / balance->load, 1e3f);
        rows[axis] = v3_add(v3_scale(balance->normal_moments[axis], 1 / balance->load),
                            v3_along(axis, others * others + 0.01f));
    }
    for (int axis = 0; axis < 3; axis++)
        correction = v3_add_scaled(correction, v3_cross(rows[(axis + 1) % 3], rows[(axis + 2) % 3]),
                                   (float)balance->gain[axis] / balance->load);
    balance->correction = v3_scale(correction, 1 / v3_dot(rows[0], v3_cross(rows[1], rows[2])));
}

/* Where only cloth supports a component, the imbalance that the loads could not take is subtracted
 * evenly from its particles' velocities. */
static void return_remainders(const ffx_flip *flip)
{
    for (size_t i = 0; i < flip->set->count; i++) {
        const flip_momentum_balance *balance = &flip->cloth.balances[flip->cloth.owner[i]];
        const bool alone = balance->support[0] + balance->support[1] + balance->support[2] == 0;
        if (flip->cloth.owner[i] && alone && balance->load > 0 && balance->particles > 0)
            for (int axis = 0; axis < 3; axis++)
                flip->set->velocity[axis][i] -=
                    (float)balance->gain[axis] / (float)balance->particles;
    }
}

void ffx_flip_correct_momentum(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    ffx_penalty *penalty = &cloth->penalty;
    if (cloth->component_count == 0)
        return;
    enter_particles(flip);
    for (size_t k = 0; k < penalty->count; k++) {
        flip_momentum_balance *balance = &cloth->balances[cloth->owner[penalty->particle[k]]];
        const ffx_vec3 normal = v3_load(penalty->normal, k);
        const float impulse = penalty->load[k] * flip->dt;
        enter_load(balance, normal, impulse);
        balance->load += impulse;
        for (int axis = 0; axis < 3; axis++)
            balance->normal_moments[axis] = v3_add_scaled(balance->normal_moments[axis], normal,
                                                          impulse * v3_get(normal, axis));
    }
    for (size_t n = 1; n < cloth->component_count; n++)
        if (cloth->balances[n].load > 1e-12f)
            solve_correction(&cloth->balances[n]);
    for (size_t k = 0; k < penalty->count; k++) {
        flip_momentum_balance *balance = &cloth->balances[cloth->owner[penalty->particle[k]]];
        const ffx_vec3 normal = v3_load(penalty->normal, k);
        const float more = penalty->load[k] * clamp_f(v3_dot(normal, balance->correction),
                                                      -MAX_CORRECTION, MAX_CORRECTION);
        enter_load(balance, normal, more * flip->dt);
        penalty->preload[k] = penalty->force[k] = penalty->load[k] += more;
    }
    return_remainders(flip);
}
