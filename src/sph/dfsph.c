#include "sph/dfsph.h"

#include "core/memory.h"
#include "sph/lever_math.h"

/* The divergence solve leaves no more than this share of the density tolerance. What it leaves
 * piles up, and costs the density solve more, which has no head start. */
#define DIVERGENCE_SHARE 0.3f

/* In spacings. A deeper pool would ring within that tolerance, so there it shrinks. */
#define RINGING_DEPTH 45.0f

/* The most impulse of the density solve, in square spacings. Neighbours shift by about this share
 * of a spacing, and beyond it the kernels' slopes no longer tell what a shift does. */
#define MAX_SHIFT_IMPULSE 0.1f

/* Liquid that is shut in and squeezed would reach any pressure. The bound is that of this many
 * spacings of depth, and this many squares of the speeds in the scene. */
#define MAX_DEPTH 2500.0f
#define MAX_RAM 25.0f

/* Without a warm start the solve aims at this share of its tolerance, or a new pool would sag. */
#define COLD_SHARE 0.1

ffx_status ffx_dfsph_predict(ffx_context *context, const ffx_sph_model *model, ffx_dfsph *dfsph,
                             ffx_sph_liquid *liquid, float dt, float *unloaded)
{
    const size_t count = liquid->set->count;
    if (dfsph->slope_rows < liquid->neighbours.row_capacity) { /* It has its headroom already. */
        ffx_free(dfsph->slopes);
        dfsph->slopes = NULL;
    }
    FFX_TRY(FFX_RESERVE(context, dfsph->slopes, liquid->neighbours.row_capacity * FFX_GROUP));
    dfsph->slope_rows = liquid->neighbours.row_capacity;
    FFX_TRY(FFX_RESERVE(context, dfsph->bias, count));
    FFX_TRY(FFX_RESERVE(context, dfsph->compliance, count));
    FFX_TRY(FFX_RESERVE(context, dfsph->previous, count));
    dfsph->warm = liquid->next_position[0];
    dfsph->gauge = liquid->next_position[1];
    const ffx_dfsph_task task = {context, model, dfsph, liquid, dt, FFX_DFSPH_DIVERGENCE, INFINITY};
    *unloaded = FFX_DISPATCH(context, ffx_dfsph_measure)(&task);
    return FFX_OK;
}

/* Adds the colliders' motion to the bias, and lists the contacts through which pressure moves them.
 */
static ffx_status add_colliders(ffx_context *context, const ffx_dfsph_task *task,
                                const ffx_sph_solids *solids)
{
    ffx_dfsph *dfsph = task->dfsph;
    const ffx_particles *set = task->liquid->set;
    dfsph->lever_count = 0;
    if (solids->colliders.count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, dfsph->loads, solids->colliders.count));
    FFX_TRY(FFX_RESERVE(context, dfsph->twists, solids->colliders.count));
    for (size_t k = 0; k < solids->colliders.moving_count; k++)
        dfsph->loads[solids->colliders.moving[k]] = (ffx_impulse){0};

    size_t levers = 0;
    FFX_PARALLEL_FOR(context, solids->shore_count, reduction(+ : levers))
    for (size_t s = 0; s < solids->shore_count; s++) {
        const ffx_sph_shore *shore = &solids->shore[s];
        const ffx_vec3 point = v3_load(set->position, shore->particle);
        for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++) {
            dfsph->bias[shore->particle] +=
                c->slope * v3_dot(c->normal, ffx_sph_contact_velocity(solids, c, point));
            levers += c->collider != FFX_SPH_WALL && solids->mass_ratio[c->collider] > 0;
        }
    }
    FFX_TRY(FFX_RESERVE(context, dfsph->levers, levers));

    for (size_t s = 0; dfsph->lever_count < levers; s++) {
        const ffx_sph_shore *shore = &solids->shore[s];
        for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++) {
            if (c->collider == FFX_SPH_WALL || !(solids->mass_ratio[c->collider] > 0))
                continue;
            const uint32_t i = shore->particle;
            const ffx_collider *body = &solids->colliders.items[c->collider];
            dfsph->levers[dfsph->lever_count++] =
                (ffx_dfsph_lever){i, c->collider, lever_of(body, *c, v3_load(set->position, i)), 0};
            dfsph->compliance[i] = compliance_on_lever(task->model, dfsph->compliance[i], c->slope,
                                                       solids->mass_ratio[c->collider]);
        }
    }
    return FFX_OK;
}

static void load_body(const ffx_dfsph_task *task, const ffx_dfsph_lever *lever, float impulse)
{
    ffx_impulse *load = &task->dfsph->loads[lever->collider];
    for (int axis = 0; axis < 3; axis++) {
        load->linear[axis] -= task->model->mass * impulse * lever->rise.linear[axis];
        load->angular[axis] -= task->model->mass * impulse * lever->rise.angular[axis];
    }
}

/* Turns the loads into twists, and clears them. */
static void answer_loads(ffx_dfsph *dfsph, const ffx_colliders *colliders)
{
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const uint32_t index = colliders->moving[k];
        dfsph->twists[index] =
            ffx_collider_response(&colliders->items[index], &dfsph->loads[index]);
        dfsph->loads[index] = (ffx_impulse){0};
    }
}

static double rate_from_twist(const ffx_dfsph *dfsph, const ffx_dfsph_lever *lever)
{
    return work_of(&lever->rise, &dfsph->twists[lever->collider]);
}

/* Bodies give way to the warm pressure too. */
static void add_warm_stiffness(const ffx_dfsph_task *task, const ffx_colliders *colliders)
{
    ffx_dfsph *dfsph = task->dfsph;
    for (size_t k = 0; k < dfsph->lever_count; k++)
        load_body(task, &dfsph->levers[k], dfsph->warm[dfsph->levers[k].particle]);
    answer_loads(dfsph, colliders);
    for (size_t k = 0; k < dfsph->lever_count; k++)
        dfsph->warm_stiffness -=
            dfsph->warm[dfsph->levers[k].particle] * rate_from_twist(dfsph, &dfsph->levers[k]);
}

/* Updates the bias for the velocities that the present impulses give to colliders with mass. */
static void move_bodies(const ffx_dfsph_task *task, const ffx_colliders *colliders)
{
    ffx_dfsph *dfsph = task->dfsph;
    for (size_t k = 0; k < dfsph->lever_count; k++) {
        ffx_dfsph_lever *lever = &dfsph->levers[k];
        const float impulse = task->liquid->places[4 * (size_t)lever->particle + 3];
        load_body(task, lever, impulse - lever->impulse);
        lever->impulse = impulse;
    }
    answer_loads(dfsph, colliders);
    for (size_t k = 0; k < dfsph->lever_count; k++)
        dfsph->bias[dfsph->levers[k].particle] += (float)rate_from_twist(dfsph, &dfsph->levers[k]);
}

ffx_dfsph_aims ffx_dfsph_aims_of(const ffx_sph_model *model, const ffx_dfsph *dfsph, float dt)
{
    const float depth = dfsph->deep_pressure / (model->ripple_speed * model->ripple_speed);
    const float share = DIVERGENCE_SHARE * powf(RINGING_DEPTH / max_f(depth, RINGING_DEPTH), 1.5f);
    const double tolerance =
        min_f(model->config.divergence_tolerance, share * model->config.density_tolerance);
    const float max_shift_impulse = MAX_SHIFT_IMPULSE * model->spacing * model->spacing;
    return (ffx_dfsph_aims){
        .divergence_tolerance = tolerance,
        .divergence_aim = dfsph->deep_pressure > 0 ? tolerance : COLD_SHARE * tolerance,
        .max_impulse = dfsph->max_pressure * dt,
        .max_shift_impulse = max_shift_impulse,
        .max_shift_swell = max_shift_impulse / max_f(dfsph->deep_pressure, 1e-30f),
    };
}

/* The mean compression in a substep at bodies with mass, which that of a large pool would hide. */
static double error_at_bodies(const ffx_dfsph_task *task)
{
    const ffx_dfsph *dfsph = task->dfsph;
    double sum = 0;
    for (size_t k = 0; k < dfsph->lever_count; k++)
        sum += max_f(task->liquid->solid_cover[dfsph->levers[k].particle], 0);
    return sum * task->dt / fmax((double)dfsph->lever_count, 1);
}

static void solve_divergence(const ffx_dfsph_task *task, const ffx_colliders *colliders,
                             ffx_dfsph_aims aims, ffx_sph_stats *stats)
{
    const ffx_context *context = task->context;
    const ffx_sph_config *config = &task->model->config;
    FFX_DISPATCH(context, ffx_dfsph_begin)(task);
    ffx_dfsph_residual left = FFX_DISPATCH(context, ffx_dfsph_squeeze)(task);
    const float swell = best_swell((float)left.along_warm, (float)task->dfsph->warm_stiffness);
    int done = 0;
    for (;
         done < FFX_DFSPH_MIN_ITERATIONS ||
         (done < config->max_iterations && (left.removable > aims.divergence_aim ||
                                            error_at_bodies(task) > config->divergence_tolerance));
         done++) {
        FFX_DISPATCH(context, ffx_dfsph_relax)
        (task, done % FFX_DFSPH_MAX_DEGREE, done == 0 ? swell : 0);
        FFX_DISPATCH(context, ffx_dfsph_push)(task);
        move_bodies(task, colliders);
        left = FFX_DISPATCH(context, ffx_dfsph_squeeze)(task);
    }
    stats->iterations += (uint32_t)done;
    stats->converged &= left.removable <= aims.divergence_tolerance;
    stats->divergence_error = max_f((float)left.error, stats->divergence_error);
}

/* There is always one iteration. If the error was low enough before it, it is not measured again.
 */
static void solve_density(const ffx_dfsph_task *task, ffx_dfsph_aims aims, ffx_sph_stats *stats)
{
    const ffx_context *context = task->context;
    const ffx_sph_config *config = &task->model->config;
    ffx_dfsph_residual left = FFX_DISPATCH(context, ffx_dfsph_switch)(task);
    const float swell =
        clamp_f(best_swell((float)left.along_warm, (float)task->dfsph->warm_stiffness), 0,
                aims.max_shift_swell);
    int done = 0;
    do {
        FFX_DISPATCH(context, ffx_dfsph_relax)
        (task, done % FFX_DFSPH_MAX_DEGREE, done == 0 ? swell : 0);
        FFX_DISPATCH(context, ffx_dfsph_push)(task);
        if (left.removable > config->density_tolerance)
            left = FFX_DISPATCH(context, ffx_dfsph_squeeze)(task);
    } while (++done < config->max_iterations && left.removable > config->density_tolerance);
    stats->iterations += (uint32_t)done;
    stats->converged &= left.removable <= config->density_tolerance;
    stats->density_error = max_f((float)left.error, stats->density_error);
}

ffx_status ffx_dfsph_correct(ffx_context *context, const ffx_sph_model *model, ffx_dfsph *dfsph,
                             ffx_sph_liquid *liquid, ffx_sph_solids *solids, float dt,
                             ffx_sph_stats *stats)
{
    const ffx_dfsph_aims aims = ffx_dfsph_aims_of(model, dfsph, dt);
    ffx_dfsph_task task = {context,         model, dfsph, liquid, dt, FFX_DFSPH_DIVERGENCE,
                           aims.max_impulse};
    FFX_TRY(add_colliders(context, &task, solids));
    add_warm_stiffness(&task, &solids->colliders);
    solve_divergence(&task, &solids->colliders, aims, stats);
    ffx_sph_solids_press(context, model, solids, liquid);

    task.goal = FFX_DFSPH_DENSITY;
    task.max_impulse = aims.max_shift_impulse;
    solve_density(&task, aims, stats);
    return FFX_OK;
}

/* In a still pool deep_pressure is that on the floor. Unlike the highest, it ignores lone spikes.
 */
void ffx_dfsph_sound(const ffx_sph_model *model, ffx_dfsph *dfsph, ffx_dfsph_moments mean,
                     float driving_speed)
{
    const float speed2 = (float)mean.speed2 + driving_speed * driving_speed;
    dfsph->max_pressure = MAX_DEPTH * model->ripple_speed * model->ripple_speed + MAX_RAM * speed2;
    dfsph->deep_pressure = mean.pressure > 0 ? (float)(1.5 * mean.pressure2 / mean.pressure) : 0;
}

void ffx_dfsph_free(ffx_dfsph *dfsph)
{
    ffx_free(dfsph->slopes);
    ffx_free(dfsph->bias);
    ffx_free(dfsph->compliance);
    ffx_free(dfsph->previous);
    ffx_free(dfsph->levers);
    ffx_free(dfsph->loads);
    ffx_free(dfsph->twists);
}
