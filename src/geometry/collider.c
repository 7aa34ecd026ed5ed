/* What kernels ask of colliders once those are placed. The device compiles this too. */
#include "geometry/box.h"
#include "geometry/colliders.h"

/* How far `v` moves when it is turned by a rotation vector. */
static ffx_vec3 swing_of(ffx_vec3 turn, ffx_vec3 v)
{
    const float angle = v3_length(turn);
    if (!(angle > 0))
        return v3_all(0);
    const ffx_vec3 part = v3_scale(turn, sinf(0.5f * angle) / angle);
    const ffx_vec3 side = v3_scale(v3_cross(part, v), 2);
    return v3_add_scaled(v3_cross(part, side), side, cosf(0.5f * angle));
}

ffx_solid ffx_collider_between(GLOBAL const ffx_collider *collider, float fraction)
{
    GLOBAL const ffx_leg *leg = &collider->leg;
    const float seconds = fraction * leg->seconds;
    const ffx_vec3 inner = v3_scale(leg->inner_spin, seconds);
    const ffx_vec3 outer = v3_scale(leg->outer_spin, seconds);
    ffx_solid solid = leg->before;
    solid.bounds = leg->bounds;
    for (int i = 0; i < 3; i++) {
        const ffx_vec3 axis = v3_add(solid.axes[i], swing_of(inner, solid.axes[i]));
        solid.axes[i] =
            fraction < 1 ? v3_add(axis, swing_of(outer, axis)) : collider->solid.axes[i];
    }

    /* A body's centre of mass goes straight, and its position swings round that. */
    ffx_vec3 detour = v3_all(0);
    if (ffx_collider_has_mass(collider)) {
        const ffx_vec3 swing = swing_of(v3_scale(solid.angular, seconds), leg->arm);
        const ffx_vec3 whole = swing_of(v3_scale(solid.angular, leg->seconds), leg->arm);
        detour = v3_sub(v3_scale(whole, fraction), swing);
        solid.linear = v3_sub(solid.linear, v3_cross(solid.angular, swing));
    } else if (solid.dimensions == 3) {
        solid.angular = v3_add(solid.angular, swing_of(outer, leg->inner_spin));
    }
    const ffx_vec3 end = collider->solid.position;
    solid.position = fraction < 1 ? v3_add(v3_lerp(solid.position, end, fraction), detour) : end;
    return solid;
}

float ffx_colliders_distance(const ffx_colliders *colliders, ffx_vec3 point, float reach,
                             ffx_vec3 *normal, size_t *index)
{
    float nearest = reach;
    ffx_box around = box_expand((ffx_box){point, point}, max_f(reach, 0));
    for (uint32_t cursor = 0, i; ffx_colliders_next(colliders, around, &cursor, &i);) {
        GLOBAL const ffx_solid *solid = &colliders->items[i].solid;
        if (solid->dimensions == 2)
            point.z = 0;
        const float margin = max_f(nearest, 0);
        if (ffx_box_distance_squared(solid->bounds, point) > margin * margin)
            continue;
        ffx_vec3 way_out;
        const float distance =
            ffx_solid_distance_within(solid, point, nearest, normal ? &way_out : NULL);
        if (distance < nearest) {
            nearest = distance;
            around = box_expand((ffx_box){point, point}, max_f(nearest, 0));
            if (normal)
                *normal = way_out;
            if (index)
                *index = i;
        }
    }
    return nearest;
}

bool ffx_colliders_part(const ffx_colliders *colliders, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_box way = {v3_min(a, b), v3_max(a, b)};
    for (uint32_t cursor = 0, index; ffx_colliders_next(colliders, way, &cursor, &index);) {
        GLOBAL const ffx_solid *solid = &colliders->items[index].solid;
        ffx_impact impact;
        if (box_overlaps(way, solid->bounds) && ffx_solid_cast(solid, a, b, &impact))
            return true;
    }
    return false;
}
