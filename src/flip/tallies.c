/* What the liquid gives the colliders. Each part is rounded to a quantum, so that the sums are
 * exact and do not depend on which thread adds what. */
#include "flip/flip.h"

#include "core/memory.h"
#include "geometry/shape.h"

#include <omp.h>
#include <string.h>

ffx_status ffx_flip_open_tallies(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    const size_t count = flip->colliders.count * (size_t)ffx_thread_count(context);
    FFX_TRY(FFX_RESERVE(context, flip->solids.tallies, count));
    FFX_TRY(FFX_RESERVE(context, flip->solids.twists, flip->colliders.count));
    memset(flip->solids.tallies, 0, count * sizeof *flip->solids.tallies);
    const double speed =
        flip->scales.cell_size / flip->scales.ripple_time + flip->liquid_speed + flip->solid_speed;
    flip->solids.quantum = ldexp(1, ilogb(speed * ffx_particle_mass(flip->set)) - 16);
    flip->solids.angular_quantum = ldexp(flip->solids.quantum, ilogbf(flip->scales.cell_size) + 4);
    return FFX_OK;
}

/* To a multiple of `quantum`, a power of two: the sum has no bits for anything finer. */
static double rounded(double value, double quantum)
{
    const double large = 0x1.8p52 * quantum;
    return (value + large) - large;
}

void ffx_flip_tally_impulse(const ffx_flip *flip, size_t collider, const ffx_impulse *impulse,
                            float mass)
{
    /* Outside our own loops this may be a thread of the host's team, with any number. */
    const size_t thread = (size_t)(omp_get_thread_num() % ffx_thread_count(flip->handle.context));
    flip_tally *tally = &flip->solids.tallies[thread * flip->colliders.count + collider];
    for (int axis = 0; axis < 3; axis++) {
        tally->impulse.linear[axis] += rounded(impulse->linear[axis], flip->solids.quantum);
        tally->impulse.angular[axis] +=
            rounded(impulse->angular[axis], flip->solids.angular_quantum);
    }
    tally->particles += rounded(mass / ffx_particle_mass(flip->set), 0x1p-16);
}

void ffx_flip_tally(const ffx_flip *flip, size_t collider, ffx_vec3 point, ffx_vec3 impulse,
                    float mass)
{
    ffx_impulse part = {0};
    ffx_impulse_add_at(&part, &flip->colliders.items[collider].solid, point, impulse);
    ffx_flip_tally_impulse(flip, collider, &part, mass);
}

void ffx_flip_settle_tallies(ffx_flip *flip)
{
    const size_t count = flip->colliders.count,
                 threads = (size_t)ffx_thread_count(flip->handle.context);
    for (size_t i = 0; i < count; i++) {
        ffx_collider *collider = &flip->colliders.items[i];
        flip_tally total = {0};
        for (size_t thread = 0; thread < threads; thread++) {
            flip_tally *tally = &flip->solids.tallies[thread * count + i];
            ffx_impulse_add(&total.impulse, &tally->impulse);
            total.particles += tally->particles;
            *tally = (flip_tally){0};
        }
        ffx_collider_strike(collider, &total.impulse,
                            total.particles * ffx_particle_mass(flip->set));
    }
}
