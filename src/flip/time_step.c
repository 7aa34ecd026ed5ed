/* The length of FLIP's substeps: limits from the CFL number, surface waves, colliders
 * and strain. */
#include "flip/flip.h"

/* The strain that one substep may cause, for each cell of max_cfl: in all, and along the flow.
 * Shear and eddies tolerate much more than flow that accelerates along its path, as into a hole,
 * where the particles' straight moves converge. */
static const float STRAIN_PER_CFL = 0.07f, STRETCH_PER_CFL = 0.011f;
enum {
    OUTLIER_RATIO = 10000 /* One particle in this many may exceed the CFL limit. */
};

static ffx_substep_limit collider_limit(const ffx_flip *flip, float liquid_speed, double seconds)
{
    const ffx_particles *set = flip->set;
    if (flip->colliders.moving_count == 0)
        return (ffx_substep_limit){seconds, 0};
    const ffx_box wet = ffx_points_bounds(flip->handle.context, set->position, set->count);
    const ffx_liquid_extent liquid = {ffx_emission_queue_include(&flip->emission, wet),
                                      flip->scales.particle_bounds, liquid_speed,
                                      2 * flip->scales.cell_size};
    return ffx_colliders_limit_substep(&flip->colliders, liquid, seconds,
                                       flip->config.max_cfl * flip->scales.cell_size);
}

/* The CFL limit, in seconds. An impact throws a few drops far faster than the rest. Their flight
 * and collisions are exact at any speed, so they may travel up to twice as far, instead of doubling
 * the number of substeps. */
static double cfl_substep(const ffx_flip *flip, float speed, double remaining)
{
    const ffx_particles *set = flip->set;
    const double travel = flip->config.max_cfl * flip->scales.cell_size;
    const double strict = speed > 0 ? travel / speed : INFINITY;
    if (strict >= remaining || set->count < OUTLIER_RATIO || flip->cloth.boundary)
        return strict;
    const double lenient = remaining / ceil(remaining / strict / 2);
    const float allowed = (float)(travel / lenient);
    const size_t outliers =
        ffx_vectors_count_longer(flip->handle.context, set->velocity, set->count, allowed);
    return outliers <= set->count / OUTLIER_RATIO && flip->emission.max_speed <= allowed ? lenient
                                                                                         : strict;
}

double ffx_flip_stable_substep(ffx_flip *flip, double remaining)
{
    const ffx_particles *set = flip->set;
    flip->liquid_speed = ffx_vectors_max_length(flip->handle.context, set->velocity, set->count);
    const float speed = max_f(flip->emission.max_speed, flip->liquid_speed);
    const double g = v3_length(flip->scales.gravity), h = flip->scales.cell_size;
    /* The shortest surface waves are stable up to about sqrt(2 h / g). */
    const double waves = g > 0 ? 0.4 * sqrt(h / g) : INFINITY;
    const double flow = cfl_substep(flip, speed, remaining);
    const ffx_substep_limit limit = collider_limit(flip, speed, fmin(fmin(waves, flow), remaining));
    flip->solid_speed = limit.speed;
    return flip->cloth.boundary ? fmin(limit.seconds, ffx_flip_cloth_max_substep(flip))
                                : limit.seconds;
}

/* The error of a substep grows with how far the flow turns and stretches in it. */
double ffx_flip_accurate_substep(ffx_flip *flip)
{
    const flip_strain strain = FFX_DISPATCH(flip->handle.context, ffx_flip_measure_strain)(flip);
    const float rate = max_f(strain.whole / STRAIN_PER_CFL, strain.along_flow / STRETCH_PER_CFL);
    return rate > 0 ? flip->config.max_cfl / rate : INFINITY;
}
