#include "sph/viscosity.h"

#include "core/memory.h"
#include "geometry/precise.h"
#include "sph/nozzles.h"

#include <string.h>

/* The most viscosity * dt / spacing^2 in the pair forces. Alone they are stable up to 1/6, but
 * sound takes much of that margin. */
#define DIFFUSION_NUMBER 0.11f
#define COMPRESSIBLE_DIFFUSION_NUMBER 0.04f

/* The force that a solve may leave unbalanced: a share of the viscous force, or else of gravity. */
#define TOLERANCE 0.05
#define NEGLIGIBLE 1e-3

float ffx_sph_explicit_viscosity(const ffx_sph_model *model, float dt)
{
    const float viscosity = model->config.viscosity;
    const float most =
        ffx_sph_is_incompressible(model) ? DIFFUSION_NUMBER : COMPRESSIBLE_DIFFUSION_NUMBER;
    return viscosity * dt <= most * model->spacing * model->spacing ? viscosity : 0;
}

/* Rigid motions */

static inline ffx_precise velocity_at(const ffx_screw *motion, ffx_precise arm)
{
    return d3_add_scaled(d3_load(motion->at), d3_cross(d3_load(motion->at + 3), arm), 1);
}

static inline void add_load(ffx_screw *load, ffx_precise arm, ffx_precise force)
{
    const ffx_precise moment = d3_cross(arm, force);
    const double entries[6] = {force.x, force.y, force.z, moment.x, moment.y, moment.z};
    FFX_UNROLL
    for (int k = 0; k < 6; k++)
        load->at[k] += entries[k];
}

static inline void add_point(ffx_spread *spread, ffx_precise arm, double weight)
{
    const double x[3] = {arm.x, arm.y, arm.z};
    spread->weight += weight;
    FFX_UNROLL
    for (int a = 0; a < 3; a++) {
        spread->first[a] += weight * x[a];
        FFX_UNROLL
        for (int b = 0; b < 3; b++)
            spread->second[a][b] += weight * x[a] * x[b];
    }
}

/* The momentum of the weighted points per unit of entry `k` of a rigid motion. */
static ffx_screw momentum_of(const ffx_spread *spread, int k)
{
    const int a = k % 3, b = (k + 1) % 3, c = (k + 2) % 3;
    ffx_screw momentum = {0};
    if (k < 3) {
        momentum.at[a] = spread->weight;
        momentum.at[3 + b] = spread->first[c];
        momentum.at[3 + c] = -spread->first[b];
        return momentum;
    }
    momentum.at[b] = -spread->first[c];
    momentum.at[c] = spread->first[b];
    momentum.at[3 + a] = spread->second[b][b] + spread->second[c][c];
    momentum.at[3 + b] = -spread->second[a][b];
    momentum.at[3 + c] = -spread->second[a][c];
    return momentum;
}

/* Replaces each of `sides` by the weights of the columns that sum to it. Gauss and Jordan. */
static void solve_screws(ffx_screw columns[6], ffx_screw *sides, int count)
{
    for (int k = 0; k < 6; k++) {
        int pivot = k;
        for (int row = k + 1; row < 6; row++)
            pivot = fabs(columns[k].at[row]) > fabs(columns[k].at[pivot]) ? row : pivot;
        FFX_SWAP(columns[k].at[k], columns[k].at[pivot]);
        for (int j = k + 1; j < 6 + count; j++) {
            double *entries = j < 6 ? columns[j].at : sides[j - 6].at;
            FFX_SWAP(entries[k], entries[pivot]);
            entries[k] /= columns[k].at[k];
            for (int row = 0; row < 6; row++)
                entries[row] -= row == k ? 0 : columns[k].at[row] * entries[k];
        }
    }
}

/* Solids */

static ffx_screw response_to(const ffx_collider *collider, ffx_screw load, double mass)
{
    ffx_impulse impulse;
    for (int axis = 0; axis < 3; axis++) {
        impulse.linear[axis] = mass * load.at[axis];
        impulse.angular[axis] = mass * load.at[3 + axis];
    }
    const ffx_twist twist = ffx_collider_response(collider, &impulse);
    return (ffx_screw){{twist.linear[0], twist.linear[1], twist.linear[2], twist.angular[0],
                        twist.angular[1], twist.angular[2]}};
}

/* A body that gives way eases the friction that moves it, so however light it cannot overshoot. */
static void find_yield(const ffx_collider *collider, ffx_sph_dragged *body, double mass)
{
    ffx_screw columns[6];
    for (int k = 0; k < 6; k++) {
        ffx_screw unit = {0};
        unit.at[k] = 1;
        body->yield[k] = response_to(collider, unit, mass);
        columns[k] = response_to(collider, momentum_of(&body->grips, k), mass);
        columns[k].at[k] += 1;
    }
    solve_screws(columns, body->yield, 6);
}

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
    memset(viscosity->bodies, 0, colliders->count * sizeof *viscosity->bodies);
    ffx_sph_hold *hold = viscosity->holds;
    for (const ffx_sph_shore *shore = solids->shore;
         hold < viscosity->holds + viscosity->hold_count; shore++)
        for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++) {
            const uint32_t i = shore->particle;
            const float grip = grip_of(task, solids, c);
            if (!(grip > 0) || !moves_a_body(solids, c))
                continue;
            const ffx_vec3 arm = v3_sub(v3_load(task->liquid->set->position, i),
                                        colliders->items[c->collider].solid.position);
            add_point(&viscosity->bodies[c->collider].grips, d3_of(arm), grip);
            *hold++ = (ffx_sph_hold){i, c->collider, grip, arm, slip_of(task, solids, c, i)};
        }
    for (size_t index = 0; index < colliders->count; index++)
        if (viscosity->bodies[index].grips.weight > 0)
            find_yield(&colliders->items[index], &viscosity->bodies[index], task->model->mass);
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
static double drag_bodies(const ffx_viscous_task *task, size_t count, drag_source source)
{
    const ffx_sph_viscosity *viscosity = task->viscosity;
    for (size_t index = 0; index < count; index++)
        viscosity->bodies[index].load = viscosity->bodies[index].motion = (ffx_screw){0};
    for (size_t k = 0; k < viscosity->hold_count; k++) {
        const ffx_sph_hold *hold = &viscosity->holds[k];
        add_load(&viscosity->bodies[hold->collider].load, d3_of(hold->arm),
                 d3_scale(drag_of(task, hold, source), hold->grip));
    }
    double work = 0;
    for (ffx_sph_dragged *body = viscosity->bodies; body < viscosity->bodies + count; body++)
        for (int k = 0; k < 36 && body->grips.weight > 0; k++) {
            const double part = body->yield[k / 6].at[k % 6] * body->load.at[k / 6];
            body->motion.at[k % 6] += part;
            work += part * body->load.at[k % 6];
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
    drag_bodies(task, solids->colliders.count, LAST_SLIP);
    const ffx_blocks blocks = ffx_sph_gifts_open(solids, solids->shore_count);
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
                const ffx_vec3 arm =
                    v3_sub(point, solids->colliders.items[c->collider].solid.position);
                ffx_precise lag = velocity_at(&viscosity->bodies[c->collider].motion, d3_of(arm));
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

/* Goes as far along the direction as does most good. */
static ffx_viscous_sums descend(const ffx_viscous_task *task, size_t colliders)
{
    ffx_viscous_sums sums = FFX_DISPATCH(task->context, ffx_viscous_multiply)(task);
    sums.curvature -= drag_bodies(task, colliders, DIRECTION);
    follow_bodies(task->viscosity, task->viscosity->product, -1);
    const double stride = sums.curvature > 0 ? sums.descent / sums.curvature : 0;
    return FFX_DISPATCH(task->context, ffx_viscous_advance)(task, (float)stride);
}

static bool is_balanced(const ffx_viscous_task *task, ffx_viscous_sums sums)
{
    const ffx_sph_model *model = task->model;
    const double fall = model->ripple_speed * model->ripple_speed / model->spacing * task->dt;
    const double least = NEGLIGIBLE * NEGLIGIBLE * fall * fall * (double)task->liquid->set->count;
    return sums.residual2 <= fmax(TOLERANCE * TOLERANCE * sums.change2, least);
}

static void iterate(const ffx_viscous_task *task, size_t colliders, ffx_sph_stats *stats)
{
    ffx_viscous_sums left = descend(task, colliders); /* Along the last substep's change. */
    double before = INFINITY;
    int done = 0;
    for (; !is_balanced(task, left) && done < task->model->config.max_iterations; done++) {
        FFX_DISPATCH(task->context, ffx_viscous_turn)(task, (float)(left.residual2 / before));
        before = left.residual2;
        left = descend(task, colliders);
    }
    stats->viscosity_iterations += (uint32_t)done + 1;
    stats->converged &= is_balanced(task, left);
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
    ffx_screw parts[BLOCKS][7], total[7] = {0}; /* Six columns, and the residual. */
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
        for (int k = 0; k < 7; k++)
            parts[block][k] = k < 6 ? momentum_of(&spread, k) : load;
    }
    for (size_t block = 0; block < blocks.count; block++)
        for (int k = 0; k < 42; k++)
            total[k / 6].at[k % 6] += parts[block][k / 6].at[k % 6];
    for (int k = 3; k < 6; k++) /* Points in a line have no inertia about it. */
        total[k].at[k] +=
            1e-9 * total[k].at[k] + (double)task->model->spacing * task->model->spacing;
    solve_screws(total, &total[6], 1);

    FFX_PARALLEL_FOR(task->context, blocks.total / 4)
    for (size_t i = 0; i < set->count; i++) {
        const ffx_precise arm = d3_difference(v3_load(set->position, i), origin);
        v3_store(viscosity->change->columns, i,
                 v3_add(v3_load(viscosity->change->columns, i),
                        d3_rounded(velocity_at(&total[6], arm))));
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
    return ffx_particles_ensure_attribute(set, "ffx.sph.viscous", 4, &viscosity->change);
}

ffx_status ffx_sph_viscosity_solve(ffx_context *context, const ffx_sph_model *model,
                                   ffx_sph_viscosity *viscosity, ffx_sph_liquid *liquid,
                                   ffx_sph_solids *solids, float dt, ffx_sph_stats *stats)
{
    if (liquid->set->count == 0)
        return FFX_OK;
    const ffx_viscous_task task = {context, model, viscosity, liquid, dt};
    const size_t colliders = solids->colliders.count;
    FFX_TRY(reserve(context, viscosity, liquid->set, colliders));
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
