#include "sph/viscosity.h"

#include "core/memory.h"
#include "sph/descent_math.h"
#include "sph/nozzles.h"

#include <string.h>

/* The most viscosity * dt / spacing^2 in the pair forces. Alone they are stable up to 1/6, but
 * sound takes much of that margin. */
#define DIFFUSION_NUMBER 0.11f
#define COMPRESSIBLE_DIFFUSION_NUMBER 0.04f

ffx_status ffx_sph_viscosity_attach(ffx_particles *set, ffx_attribute **change)
{
    return ffx_particles_ensure_attribute(set, "ffx.sph.viscous", 4, change);
}

float ffx_sph_explicit_viscosity(const ffx_sph_model *model, float dt)
{
    const float viscosity = model->config.viscosity;
    const float most =
        ffx_sph_is_incompressible(model) ? DIFFUSION_NUMBER : COMPRESSIBLE_DIFFUSION_NUMBER;
    return viscosity * dt <= most * model->spacing * model->spacing ? viscosity : 0;
}

/* Solids */

static inline float grip_of(const ffx_viscous_task *task, const ffx_sph_solids *solids,
                            const ffx_sph_contact *contact)
{
    return ffx_sph_contact_grip(task->model, solids, contact, 0) * task->dt;
}

static inline ffx_vec3 slip_of(const ffx_viscous_task *task, const ffx_sph_solids *solids,
                               const ffx_sph_contact *contact, size_t i)
{
    const ffx_sph_liquid *liquid = task->liquid;
    return v3_sub(v3_load(liquid->next_velocity, i),
                  ffx_sph_contact_velocity(solids, contact, v3_load(liquid->set->position, i)));
}

static inline bool moves_a_body(const ffx_sph_solids *solids, const ffx_sph_contact *contact)
{
    return contact->collider != FFX_SPH_WALL &&
           ffx_collider_has_mass(&solids->colliders.items[contact->collider]);
}

/* Sets `grip`, and the residual to the friction. Returns the number of holds. */
static size_t grip_solids(const ffx_viscous_task *task, const ffx_sph_solids *solids)
{
    ffx_sph_viscosity *viscosity = task->viscosity;
    const size_t bytes = task->liquid->set->count * sizeof(float);
    memset(viscosity->grip, 0, bytes);
    for (int axis = 0; axis < 3; axis++)
        memset(viscosity->residual[axis], 0, bytes);
    size_t holds = 0;
    FFX_PARALLEL_FOR(task->context, solids->shore_count, reduction(+ : holds))
    for (size_t s = 0; s < solids->shore_count; s++) {
        const ffx_sph_shore *shore = &solids->shore[s];
        const size_t i = shore->particle;
        ffx_vec3 friction = {0};
        for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++) {
            const float grip = grip_of(task, solids, c);
            if (!(grip > 0))
                continue;
            viscosity->grip[i] += grip;
            friction = v3_add_scaled(friction, slip_of(task, solids, c, i), -grip);
            holds += moves_a_body(solids, c);
        }
        v3_store(viscosity->residual, i, friction);
    }
    return holds;
}

static void list_holds(const ffx_viscous_task *task, const ffx_sph_solids *solids)
{
    ffx_sph_viscosity *viscosity = task->viscosity;
    const ffx_colliders *colliders = &solids->colliders;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const uint32_t index = colliders->moving[k];
        viscosity->bodies[index] =
            (ffx_sph_dragged){.pivot = colliders->items[index].posed.position};
    }
    ffx_sph_hold *hold = viscosity->holds;
    for (const ffx_sph_shore *shore = solids->shore;
         hold < viscosity->holds + viscosity->hold_count; shore++)
        for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++) {
            const uint32_t i = shore->particle;
            const float grip = grip_of(task, solids, c);
            if (!(grip > 0) || !moves_a_body(solids, c))
                continue;
            const ffx_vec3 arm = v3_sub(v3_load(task->liquid->set->position, i),
                                        viscosity->bodies[c->collider].pivot);
            add_point(&viscosity->bodies[c->collider].grips, d3_of(arm), grip);
            *hold++ = (ffx_sph_hold){i, c->collider, grip, arm, slip_of(task, solids, c, i)};
        }
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const uint32_t index = colliders->moving[k];
        if (viscosity->bodies[index].grips.weight > 0)
            ffx_sph_dragged_find_yield(&viscosity->bodies[index], &colliders->items[index],
                                       task->model->mass);
    }
}

typedef enum drag_source {
    FIRST_SLIP,
    DIRECTION,
    LAST_SLIP
} drag_source;

static inline ffx_precise drag_of(const ffx_viscous_task *task, const ffx_sph_hold *hold,
                                  drag_source source)
{
    const float *record = task->liquid->motions + 4 * (size_t)hold->particle;
    if (source == DIRECTION)
        return (ffx_precise){record[0], record[1], record[2]};
    return d3_add_scaled(d3_of(hold->slip),
                         d3_of(v3_load(task->viscosity->change->columns, hold->particle)),
                         source == LAST_SLIP);
}

/* Finds the motion that the particles give each body. Returns the work done on them. */
static double drag_bodies(const ffx_viscous_task *task, const ffx_colliders *colliders,
                          drag_source source)
{
    const ffx_sph_viscosity *viscosity = task->viscosity;
    for (size_t k = 0; k < colliders->moving_count; k++)
        viscosity->bodies[colliders->moving[k]].load = (ffx_screw){0};
    for (size_t k = 0; k < viscosity->hold_count; k++) {
        const ffx_sph_hold *hold = &viscosity->holds[k];
        add_load(&viscosity->bodies[hold->collider].load, d3_of(hold->arm),
                 d3_scale(drag_of(task, hold, source), hold->grip));
    }
    double work = 0;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        ffx_sph_dragged *body = &viscosity->bodies[colliders->moving[k]];
        work += body->grips.weight > 0 ? ffx_sph_dragged_move(body) : 0;
    }
    return work;
}

/* Adds `sign` times the friction from those motions. */
static void follow_bodies(const ffx_sph_viscosity *viscosity, float *const columns[3], double sign)
{
    for (size_t k = 0; k < viscosity->hold_count; k++) {
        const ffx_sph_hold *hold = &viscosity->holds[k];
        const ffx_precise velocity =
            velocity_at(&viscosity->bodies[hold->collider].motion, d3_of(hold->arm));
        v3_store(columns, hold->particle,
                 d3_rounded(d3_add_scaled(d3_of(v3_load(columns, hold->particle)), velocity,
                                          sign * hold->grip)));
    }
}

/* Gives the colliders the reaction to the friction that the solve found. */
static void push_colliders(const ffx_viscous_task *task, ffx_sph_solids *solids)
{
    const ffx_sph_viscosity *viscosity = task->viscosity;
    if (solids->colliders.count == 0)
        return;
    drag_bodies(task, &solids->colliders, LAST_SLIP);
    const ffx_blocks blocks = ffx_sph_gift_blocks(solids->shore_count);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t s = range.begin; s < range.end; s++) {
            const ffx_sph_shore *shore = &solids->shore[s];
            const size_t i = shore->particle;
            const ffx_vec3 point = v3_load(task->liquid->set->position, i);
            for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count;
                 c++) {
                const float grip = grip_of(task, solids, c);
                if (c->collider == FFX_SPH_WALL || !(grip > 0))
                    continue;
                const ffx_sph_dragged *body = &viscosity->bodies[c->collider];
                ffx_precise lag = {0};
                if (moves_a_body(solids, c))
                    lag = velocity_at(&body->motion, d3_of(v3_sub(point, body->pivot)));
                lag = d3_add_scaled(lag, d3_of(slip_of(task, solids, c, i)), -1);
                lag = d3_add_scaled(lag, d3_of(v3_load(viscosity->change->columns, i)), -1);
                ffx_sph_give(task->model, solids, block, c->collider, point,
                             d3_rounded(d3_scale(lag, grip)));
            }
        }
    }
    ffx_sph_gifts_settle(solids, blocks);
}

/* The solve */

static ffx_viscous_sums descend(const ffx_viscous_task *task, const ffx_colliders *colliders)
{
    ffx_viscous_sums sums = FFX_DISPATCH(task->context, ffx_viscous_multiply)(task);
    sums.curvature -= drag_bodies(task, colliders, DIRECTION);
    follow_bodies(task->viscosity, task->viscosity->product, -1);
    return FFX_DISPATCH(task->context, ffx_viscous_advance)(
        task, best_stride((float)sums.descent, (float)sums.curvature));
}

static bool is_solved(const ffx_viscous_task *task, ffx_viscous_sums left)
{
    return is_balanced(task->model, task->dt, task->liquid->set->count, (float)left.residual2,
                       (float)left.change2);
}

static void iterate(const ffx_viscous_task *task, const ffx_colliders *colliders,
                    ffx_sph_stats *stats)
{
    ffx_viscous_sums left = descend(task, colliders); /* Along the last substep's change. */
    double before = INFINITY;
    int done = 0;
    for (; !is_solved(task, left) && done < task->model->config.max_iterations; done++) {
        FFX_DISPATCH(task->context, ffx_viscous_turn)(task, (float)(left.residual2 / before));
        before = left.residual2;
        left = descend(task, colliders);
    }
    stats->viscosity_iterations += (uint32_t)done + 1;
    stats->converged &= is_solved(task, left);
}

/* The last substep's change may have brought momentum with it, which iterations are slowest to
 * find. One rigid motion, which the pairs do not feel, takes up what the residual holds of it. */
static void restore_momentum(const ffx_viscous_task *task)
{
    enum {
        BLOCKS = 16
    };
    const ffx_sph_viscosity *viscosity = task->viscosity;
    const ffx_particles *set = task->liquid->set;
    const ffx_vec3 origin = v3_load(set->position, 0);
    const ffx_blocks blocks = ffx_blocks_of(set->count, set->count / BLOCKS + FFX_SPH_BLOCK);
    ffx_spread spreads[BLOCKS], whole = {0};
    ffx_screw loads[BLOCKS], total = {0};
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        ffx_spread spread = {0};
        ffx_screw load = {0};
        for (size_t i = range.begin; i < range.end; i++) {
            const ffx_precise arm = d3_difference(v3_load(set->position, i), origin);
            add_point(&spread, arm, 1 + viscosity->grip[i]);
            add_load(&load, arm, d3_of(v3_load(viscosity->residual, i)));
        }
        spreads[block] = spread;
        loads[block] = load;
    }
    for (size_t block = 0; block < blocks.count; block++) {
        whole.weight += spreads[block].weight;
        for (int k = 0; k < 3; k++)
            whole.first[k] += spreads[block].first[k];
        for (int k = 0; k < 9; k++)
            whole.second[k / 3][k % 3] += spreads[block].second[k / 3][k % 3];
        for (int k = 0; k < 6; k++)
            total.at[k] += loads[block].at[k];
    }
    const ffx_screw motion = ffx_spread_motion(&whole, total, task->model->spacing);

    FFX_PARALLEL_FOR(task->context, blocks.total / 4)
    for (size_t i = 0; i < set->count; i++) {
        const ffx_precise arm = d3_difference(v3_load(set->position, i), origin);
        v3_store(
            viscosity->change->columns, i,
            v3_add(v3_load(viscosity->change->columns, i), d3_rounded(velocity_at(&motion, arm))));
    }
}

static void apply_change(const ffx_viscous_task *task)
{
    const size_t count = task->liquid->set->count;
    for (int axis = 0; axis < 3; axis++) {
        float *velocity = task->liquid->next_velocity[axis];
        const float *change = task->viscosity->change->columns[axis];
        FFX_PARALLEL_FOR(task->context, count / 16)
        for (size_t i = 0; i < count; i++)
            velocity[i] += change[i];
    }
}

static ffx_status reserve(ffx_context *context, ffx_sph_viscosity *viscosity, ffx_particles *set,
                          size_t colliders)
{
    FFX_TRY(FFX_RESERVE(context, viscosity->grip, set->count));
    FFX_TRY(FFX_RESERVE(context, viscosity->bodies, colliders + 1));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, viscosity->residual[axis], set->count));
        FFX_TRY(FFX_RESERVE(context, viscosity->product[axis], set->count));
    }
    return ffx_sph_viscosity_attach(set, &viscosity->change);
}

ffx_status ffx_sph_viscosity_solve(ffx_context *context, const ffx_sph_model *model,
                                   ffx_sph_viscosity *viscosity, ffx_sph_liquid *liquid,
                                   ffx_sph_solids *solids, float dt, ffx_sph_stats *stats)
{
    if (liquid->set->count == 0)
        return FFX_OK;
    const ffx_viscous_task task = {context, model, viscosity, liquid, dt};
    const ffx_colliders *colliders = &solids->colliders;
    FFX_TRY(reserve(context, viscosity, liquid->set, colliders->count));
    viscosity->hold_count = grip_solids(&task, solids);
    FFX_TRY(FFX_RESERVE(context, viscosity->holds, viscosity->hold_count + 1));
    list_holds(&task, solids);
    ffx_sph_nozzles_grip(context, model, liquid, dt, viscosity->grip, viscosity->residual);

    FFX_DISPATCH(context, ffx_viscous_begin)(&task);
    drag_bodies(&task, colliders, FIRST_SLIP);
    follow_bodies(viscosity, viscosity->residual, 1);
    iterate(&task, colliders, stats);
    restore_momentum(&task);
    push_colliders(&task, solids);
    apply_change(&task);
    FFX_DISPATCH(context, ffx_viscous_adjust_suction)(&task);
    return FFX_OK;
}

void ffx_sph_viscosity_free(ffx_sph_viscosity *viscosity)
{
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(viscosity->residual[axis]);
        ffx_free(viscosity->product[axis]);
    }
    ffx_free(viscosity->grip);
    ffx_free(viscosity->holds);
    ffx_free(viscosity->bodies);
}
