/* Accumulates what the liquid gives the colliders. Each part is rounded to a quantum, so that the
 * sums are exact and do not depend on which thread adds what. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/shape.h"

#include <omp.h>

ffx_status ffx_flip_reserve_impulses(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    const size_t count = flip->colliders.count, threads = (size_t)ffx_thread_count(context);
    FFX_TRY(FFX_RESERVE(context, flip->impulses.sums, count * threads));
    FFX_TRY(FFX_RESERVE(context, flip->impulses.touched, count));
    FFX_TRY(FFX_RESERVE(context, flip->pressure.bodies, count));
    if (flip->has_bodies) {
        FFX_TRY(FFX_RESERVE(context, flip->impulses.blows, flip->set->count));
        FFX_TRY(FFX_RESERVE(context, flip->impulses.yielded, count));
    }
    return FFX_OK;
}

void ffx_flip_choose_quantum(ffx_flip *flip)
{
    flip_impulses *impulses = &flip->impulses;
    const double speed = (double)flip_ripple_speed(flip) + flip->liquid_speed + flip->solid_speed;
    impulses->quantum = ldexp(1, ilogb(speed * ffx_particle_mass(flip->set)) - 16);
    impulses->angular_quantum = ldexp(impulses->quantum, ilogbf(flip->scales.cell_size) + 4);
}

/* To a multiple of `quantum`, a power of two: the sum has no bits for anything finer. */
static double rounded(double value, double quantum)
{
    const double large = 0x1.8p52 * quantum;
    return (value + large) - large;
}

/* The sums of one collider lie together, by thread. */
static flip_impulse *sums_of(const ffx_flip *flip, size_t collider)
{
    return flip->impulses.sums + collider * (size_t)ffx_thread_count(flip->handle.context);
}

static void add(const ffx_flip *flip, size_t collider, const ffx_impulse *impulse, float particles)
{
    const flip_impulses *impulses = &flip->impulses;
    /* Outside our own loops this may be a thread of the host's team, with any number. */
    flip_impulse *sum =
        sums_of(flip, collider) + omp_get_thread_num() % ffx_thread_count(flip->handle.context);
    for (int axis = 0; axis < 3; axis++) {
        sum->impulse.linear[axis] += rounded(impulse->linear[axis], impulses->quantum);
        sum->impulse.angular[axis] += rounded(impulse->angular[axis], impulses->angular_quantum);
    }
    sum->particles += ceil(particles * 0x1p16) * 0x1p-16;
    if (!__atomic_load_n(&impulses->touched[collider], __ATOMIC_RELAXED))
        __atomic_store_n(&impulses->touched[collider], 1, __ATOMIC_RELAXED);
}

void ffx_flip_add_impulse(const ffx_flip *flip, size_t collider, const ffx_impulse *impulse)
{
    add(flip, collider, impulse, 0);
}

void ffx_flip_add_blow(const ffx_flip *flip, size_t particle, uint32_t collider, ffx_vec3 point,
                       ffx_vec3 change, float share)
{
    const ffx_collider *struck = &flip->colliders.items[collider];
    ffx_impulse impulse = {0};
    ffx_impulse_add_at(&impulse, &struck->posed, point,
                       v3_scale(change, -ffx_particle_mass(flip->set)));
    add(flip, collider, &impulse, share);
    if (!ffx_collider_has_mass(struck))
        return;
    /* Of several bodies that a particle meets at once, only the first gives way to it. */
    flip_blow *blow = &flip->impulses.blows[particle];
    if (blow->collider == 0)
        *blow = (flip_blow){change, collider + 1};
    else if (blow->collider == collider + 1)
        blow->change = v3_add(blow->change, change);
}

/* The particles keep the momentum that a body did not take because it gave way. */
static void soften_blows(ffx_flip *flip)
{
    const ffx_particles *set = flip->set;
    FFX_PARALLEL_FOR(flip->handle.context, set->count / 8)
    for (size_t i = 0; i < set->count; i++) {
        flip_blow *blow = &flip->impulses.blows[i];
        if (blow->collider == 0)
            continue;
        v3_store(set->velocity, i,
                 v3_add_scaled(v3_load(set->velocity, i), blow->change,
                               -flip->impulses.yielded[blow->collider - 1]));
        blow->collider = 0;
    }
}

void ffx_flip_settle_impulses(ffx_flip *flip)
{
    bool any_blows = false;
    for (size_t i = 0; i < flip->colliders.count; i++) {
        if (!flip->impulses.touched[i])
            continue;
        flip->impulses.touched[i] = 0;
        flip_impulse total = {0}, *sums = sums_of(flip, i);
        for (int thread = 0; thread < ffx_thread_count(flip->handle.context); thread++) {
            ffx_impulse_add(&total.impulse, &sums[thread].impulse);
            total.particles += sums[thread].particles;
            sums[thread] = (flip_impulse){0};
        }
        ffx_collider *collider = &flip->colliders.items[i];
        const double taken = ffx_collider_apply_impact(
            collider, &total.impulse, total.particles * ffx_particle_mass(flip->set));
        if (ffx_collider_has_mass(collider) && total.particles > 0) {
            flip->impulses.yielded[i] = (float)(1 - taken);
            any_blows = true;
        }
    }
    if (any_blows)
        soften_blows(flip);
}
