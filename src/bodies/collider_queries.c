/* Queries of colliders that have been placed. The device compiles this too. */
#include "bodies/colliders.h"
#include "math/box.h"

/* The displacement of `v` when it is rotated by a rotation vector. */
static ffx_vec3 rotation_offset(ffx_vec3 rotation, ffx_vec3 v)
{
    const float angle = v3_length(rotation);
    if (!(angle > 0))
        return v3_all(0);
    const ffx_vec3 imaginary = v3_scale(rotation, sinf(0.5f * angle) / angle);
    const ffx_vec3 side = v3_scale(v3_cross(imaginary, v), 2);
    return v3_add_scaled(v3_cross(imaginary, side), side, cosf(0.5f * angle));
}

ffx_posed_shape ffx_collider_between(GLOBAL const ffx_collider *collider, float fraction)
{
    GLOBAL const ffx_substep_sweep *last_sweep = &collider->last_sweep;
    const float seconds = fraction * last_sweep->seconds;
    const ffx_vec3 inner = v3_scale(last_sweep->inner_spin, seconds);
    const ffx_vec3 outer = v3_scale(last_sweep->outer_spin, seconds);
    ffx_posed_shape posed = last_sweep->before;
    posed.bounds = last_sweep->bounds;
    for (int i = 0; i < 3; i++) {
        const ffx_vec3 axis = v3_add(posed.axes[i], rotation_offset(inner, posed.axes[i]));
        posed.axes[i] =
            fraction < 1 ? v3_add(axis, rotation_offset(outer, axis)) : collider->posed.axes[i];
    }

    /* A body's centre of mass moves in a straight line, and its position rotates about that. */
    ffx_vec3 detour = v3_all(0);
    if (ffx_collider_has_mass(collider)) {
        const ffx_vec3 offset = rotation_offset(v3_scale(posed.angular, seconds), last_sweep->arm);
        const ffx_vec3 whole =
            rotation_offset(v3_scale(posed.angular, last_sweep->seconds), last_sweep->arm);
        detour = v3_sub(v3_scale(whole, fraction), offset);
        posed.linear = v3_sub(posed.linear, v3_cross(posed.angular, offset));
    } else if (posed.dimensions == 3) {
        posed.angular = v3_add(posed.angular, rotation_offset(outer, last_sweep->inner_spin));
    }
    const ffx_vec3 end = collider->posed.position;
    posed.position = fraction < 1 ? v3_add(v3_lerp(posed.position, end, fraction), detour) : end;
    return posed;
}

float ffx_colliders_distance(const ffx_colliders *colliders, ffx_vec3 point, float reach,
                             ffx_vec3 *normal, size_t *index)
{
    float nearest = reach;
    ffx_box around = box_expand((ffx_box){point, point}, max_f(reach, 0));
    for (uint32_t cursor = 0, i; ffx_colliders_next(colliders, around, &cursor, &i);) {
        GLOBAL const ffx_posed_shape *posed = &colliders->items[i].posed;
        if (posed->dimensions == 2)
            point.z = 0;
        const float margin = max_f(nearest, 0);
        if (ffx_box_distance_squared(posed->bounds, point) > margin * margin)
            continue;
        ffx_vec3 outward;
        const float distance =
            ffx_posed_distance_within(posed, point, nearest, normal ? &outward : NULL);
        if (distance < nearest) {
            nearest = distance;
            around = box_expand((ffx_box){point, point}, max_f(nearest, 0));
            if (normal)
                *normal = outward;
            if (index)
                *index = i;
        }
    }
    return nearest;
}

bool ffx_colliders_occlude(const ffx_colliders *colliders, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_box segment = {v3_min(a, b), v3_max(a, b)};
    for (uint32_t cursor = 0, index; ffx_colliders_next(colliders, segment, &cursor, &index);) {
        GLOBAL const ffx_posed_shape *posed = &colliders->items[index].posed;
        ffx_cast_hit hit;
        if (box_overlaps(segment, posed->bounds) && ffx_posed_cast(posed, a, b, &hit))
            return true;
    }
    return false;
}
