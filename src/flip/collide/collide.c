/* Projects single particles out of the colliders, and records the impacts. */
#include "flip/flip.h"

#include "bodies/confine.h"

static void collide(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from, bool swept)
{
    const ffx_confinement confinement = {flip->scales.particle_bounds, flip->scales.clearance,
                                         swept};
    ffx_vec3 position = v3_load(flip->set->position, particle);
    ffx_vec3 velocity = v3_load(flip->set->velocity, particle);
    ffx_hits hits;
    hits.count = 0;
    ffx_colliders_confine(&flip->colliders, &confinement, from, &position, &velocity, &hits);
    v3_store(flip->set->position, particle, position);
    v3_store(flip->set->velocity, particle, velocity);
    for (const ffx_hit *hit = hits.items; hit < hits.items + hits.count; hit++)
        ffx_flip_add_impact(flip, worker, particle, hit->collider, hit->point, hit->velocity_change,
                            1);
}

void ffx_flip_collide(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from)
{
    collide(flip, worker, particle, from, true);
}

void ffx_flip_collide_static(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from)
{
    collide(flip, worker, particle, from, false);
}
