/* Projects single particles out of the colliders, and records the impacts. */
#include "flip/flip.h"

#include "bodies/confine.h"

/* A wedge between a body and another solid would shoot a particle out many times faster than it
 * closes, and strike the body with the square of that factor. But it is the pressure that squeezes
 * liquid out. So only this share of the collision counts: what the body alone would have done. */
static float unwedged_share(const ffx_flip *flip, const ffx_hits *hits, ffx_vec3 velocity)
{
    float share = 1;
    for (const ffx_hit *hit = hits->items; hit < hits->items + hits->count; hit++) {
        const ffx_collider *collider = &flip->colliders.items[hit->collider];
        if (!ffx_collider_has_mass(collider))
            continue;
        const ffx_vec3 closing = v3_sub(ffx_posed_velocity(&collider->posed, hit->point), velocity);
        const float alone = max_f(v3_dot(closing, hit->velocity_change), 0),
                    wedged = v3_dot(hit->velocity_change, hit->velocity_change);
        if (alone < share * wedged)
            share = alone / wedged;
    }
    return share;
}

static void collide(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from, bool swept)
{
    const ffx_confinement confinement = {flip->scales.particle_bounds, flip->scales.clearance,
                                         swept};
    ffx_vec3 position = v3_load(flip->set->position, particle);
    const ffx_vec3 before = v3_load(flip->set->velocity, particle);
    ffx_vec3 velocity = before;
    ffx_hits hits;
    hits.count = 0;
    ffx_colliders_confine(&flip->colliders, &confinement, from, &position, &velocity, &hits);
    v3_store(flip->set->position, particle, position);
    const float share = unwedged_share(flip, &hits, before);
    v3_store(flip->set->velocity, particle,
             share < 1 ? v3_lerp(before, velocity, share) : velocity);
    for (const ffx_hit *hit = hits.items; hit < hits.items + hits.count; hit++)
        ffx_flip_add_impact(flip, worker, particle, hit->collider, hit->point,
                            v3_scale(hit->velocity_change, share), 1);
}

void ffx_flip_collide(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from)
{
    collide(flip, worker, particle, from, true);
}

void ffx_flip_collide_static(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from)
{
    collide(flip, worker, particle, from, false);
}
