/* How fast the colliders move, for the length of a substep and the margins of queries. */
#include "geometry/colliders.h"

#include "core/rate.h"
#include "geometry/box.h"
#include "geometry/morph.h"
#include "geometry/sweep.h"

static float rigid_speed_within(const ffx_collider *collider, ffx_box region)
{
    const ffx_sweep *sweep = &collider->sweep;
    const int dimensions = collider->solid.dimensions;
    const float speed = v3_length(collider->solid.linear), spin = ffx_sweep_highest_spin(collider);
    if (ffx_collider_has_mass(collider))
        return speed + v3_length(ffx_rate_of(sweep->shift, sweep->duration)) + spin * sweep->arm;
    if (spin == 0)
        return speed;

    /* Speed is convex in the point, so it peaks at a corner of what the two boxes share. */
    const ffx_box shared = {v3_max(region.lower, sweep->bounds.lower),
                            v3_min(region.upper, sweep->bounds.upper)};
    float highest = 0;
    for (int end = 0; end < 2; end++) {
        const ffx_solid solid = ffx_sweep_solid_at(collider, dimensions, end * sweep->duration);
        for (int corner = 0; corner < 8; corner++) {
            const ffx_vec3 velocity = ffx_solid_velocity(&solid, ffx_box_corner(shared, corner));
            highest = max_f(v3_length(velocity), highest);
        }
    }
    return min_f(speed + spin * sweep->arm, highest);
}

static float max_speed_within(const ffx_collider *collider, ffx_box region)
{
    if (collider->solid.dimensions == 2)
        region.lower.z = region.upper.z = 0;
    if (!ffx_collider_has_mass(collider) && !box_overlaps(collider->sweep.bounds, region))
        return 0;
    return rigid_speed_within(collider, region) + (collider->morph ? collider->morph->speed : 0);
}

float ffx_colliders_max_speed(const ffx_colliders *colliders, ffx_box region)
{
    float highest = 0;
    for (size_t k = 0; k < colliders->moving_count; k++)
        highest = max_f(max_speed_within(&colliders->items[colliders->moving[k]], region), highest);
    return highest;
}
