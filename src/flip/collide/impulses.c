/* The impulses that the liquid gives the colliders. Each is rounded to a quantum, so that their
 * sums are exact, and do not depend on which worker adds what. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/shape.h"

ffx_status ffx_flip_reserve_impulses(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    const size_t count = flip->colliders.count, workers = (size_t)ffx_thread_count(context);
    FFX_TRY(ffx_accumulator_reserve(context, &flip->impulses.sums, count, workers));
    FFX_TRY(FFX_RESERVE(context, flip->pressure.bodies, count));
    if (flip->has_bodies) {
        FFX_TRY(FFX_RESERVE(context, flip->impulses.impacts, flip->set->count));
        FFX_TRY(FFX_RESERVE(context, flip->impulses.recoil, count));
    }
    return FFX_OK;
}

void ffx_flip_choose_quantum(ffx_flip *flip)
{
    ffx_impulse_accumulator *sums = &flip->impulses.sums;
    const double speed = (double)flip_wave_speed(flip) + flip->liquid_speed + flip->solid_speed;
    /* Powers of two: about 2^-16 of a fast particle's momentum, and that at an arm of 16 cells. */
    sums->linear_quantum = ldexp(1, ilogb(speed * ffx_particle_mass(flip->set)) - 16);
    sums->angular_quantum = ldexp(sums->linear_quantum, ilogbf(flip->scales.cell_size) + 4);
}

void ffx_flip_add_impact(const ffx_flip *flip, size_t worker, size_t particle, uint32_t collider,
                         ffx_vec3 point, ffx_vec3 change, float fraction)
{
    /* The mass is summed in particles, and rounded too, so that its sum is exact. */
    ffx_accumulator_add_at(&flip->impulses.sums, worker, &flip->colliders, collider, point,
                           v3_scale(change, -ffx_particle_mass(flip->set)),
                           ceil(fraction * 0x1p16) * 0x1p-16);
    if (!ffx_collider_has_mass(&flip->colliders.items[collider]))
        return;
    /* Of several bodies that a particle hits at once, only the first one's recoil counts. */
    flip_impact *impact = &flip->impulses.impacts[particle];
    if (impact->collider == 0)
        *impact = (flip_impact){change, collider + 1};
    else if (impact->collider == collider + 1)
        impact->change = v3_add(impact->change, change);
}

/* Gives the particles back the momentum that a body did not take because it recoiled. */
static void soften_impacts(const void *job, ffx_range particles)
{
    const ffx_flip *flip = job;
    const ffx_particles *set = flip->set;
    for (size_t i = particles.begin; i < particles.end; i++) {
        flip_impact *impact = &flip->impulses.impacts[i];
        if (impact->collider == 0)
            continue;
        v3_store(set->velocity, i,
                 v3_add_scaled(v3_load(set->velocity, i), impact->change,
                               -flip->impulses.recoil[impact->collider - 1]));
        impact->collider = 0;
    }
}

void ffx_flip_apply_impulses(ffx_flip *flip)
{
    bool any_impacts = false;
    ffx_impulse_sum total;
    for (size_t i = 0; ffx_accumulator_take_next(&flip->impulses.sums, &i, &total);) {
        ffx_collider *collider = &flip->colliders.items[i];
        const double taken = ffx_collider_apply_impact(collider, &total.impulse,
                                                       total.mass * ffx_particle_mass(flip->set));
        if (ffx_collider_has_mass(collider) && total.mass > 0) {
            flip->impulses.recoil[i] = (float)(1 - taken);
            any_impacts = true;
        }
    }
    if (any_impacts)
        ffx_parallel_for(flip->handle.context, 0, flip->set->count, flip->set->count / 8,
                         soften_impacts, flip);
}
