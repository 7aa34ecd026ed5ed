/* How fast the colliders move, for the length of a substep and the margins of queries. */
#include "bodies/colliders.h"

#include "bodies/deforming_mesh.h"
#include "bodies/sweep.h"
#include "math/box.h"
#include "math/precise.h"

static float rigid_speed_within(const ffx_collider *collider, ffx_box region)
{
    const ffx_sweep *sweep = &collider->sweep;
    const int dimensions = collider->posed.dimensions;
    const float speed = v3_length(collider->posed.linear), spin = ffx_sweep_highest_spin(collider);
    if (ffx_collider_has_mass(collider))
        return speed + v3_length(ffx_rate_of(sweep->correction_shift, sweep->duration)) +
               spin * sweep->radius;
    if (spin == 0)
        return speed;

    /* Speed is convex in the point, so it peaks at a corner of the boxes' intersection. */
    const ffx_box shared = ffx_box_intersection(region, sweep->bounds);
    float highest = 0;
    for (int end = 0; end < 2; end++) {
        const ffx_posed_shape posed =
            ffx_sweep_posed_at(collider, dimensions, end * sweep->duration);
        for (int corner = 0; corner < 8; corner++) {
            const ffx_vec3 velocity = ffx_posed_velocity(&posed, ffx_box_corner(shared, corner));
            highest = max_f(v3_length(velocity), highest);
        }
    }
    return min_f(speed + spin * sweep->radius, highest);
}

static float max_speed_within(const ffx_collider *collider, ffx_box region)
{
    if (!ffx_collider_has_mass(collider) &&
        (ffx_box_is_empty(region) || !box_overlaps(collider->sweep.bounds, region)))
        return 0;
    return rigid_speed_within(collider, region) +
           (collider->deforming_mesh ? collider->deforming_mesh->speed : 0);
}

float ffx_colliders_max_speed(const ffx_colliders *colliders, ffx_box region)
{
    if (colliders->dimensions == 2)
        region.lower.z = region.upper.z = 0;
    float highest = 0;
    for (size_t k = 0; k < colliders->moving_count; k++)
        highest = max_f(max_speed_within(&colliders->items[colliders->moving[k]], region), highest);
    return highest;
}

/* Whether the collider can enter the region within `seconds`, if its material there is no faster
 * than `speed`. */
static bool can_enter(const ffx_collider *collider, ffx_box region, float speed, double seconds)
{
    const float travel = speed * (float)seconds;
    if (collider->posed.geometry->kind == FFX_SHAPE_HALF_SPACE)
        return !(ffx_half_space_gap(&collider->posed, region) > travel);
    if (ffx_collider_has_mass(collider)) /* Its path is not known in advance. */
        return box_overlaps(box_expand(collider->posed.bounds, travel), region);
    const double until = fmin(collider->last_sweep.end + seconds, collider->sweep.duration);
    return box_overlaps(ffx_sweep_bounds_until(collider, until), region);
}

/* The speed of the fastest collider that can meet the liquid within `seconds`. */
static float speed_near(const ffx_colliders *colliders, ffx_liquid_extent liquid, double seconds)
{
    ffx_box region = ffx_box_intersection(
        box_expand(liquid.bounds, liquid.margin + liquid.speed * (float)seconds), liquid.domain);
    if (colliders->dimensions == 2)
        region.lower.z = region.upper.z = 0;
    if (ffx_box_is_empty(liquid.bounds) || ffx_box_is_empty(region))
        return 0;
    float highest = 0;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const ffx_collider *collider = &colliders->items[colliders->moving[k]];
        const float speed = max_speed_within(collider, region);
        if (speed > highest && can_enter(collider, region, speed, seconds))
            highest = speed;
    }
    return highest;
}

/* Halving lets a fast collider close in on the liquid in a few substeps. */
ffx_substep_limit ffx_colliders_limit_substep(const ffx_colliders *colliders,
                                              ffx_liquid_extent liquid, double longest,
                                              double max_travel)
{
    for (;;) {
        const float speed = speed_near(colliders, liquid, longest);
        const double resolved = speed > 0 ? max_travel / speed : INFINITY;
        if (!(resolved < longest / 2))
            return (ffx_substep_limit){fmin(resolved, longest), speed};
        longest /= 2;
    }
}
