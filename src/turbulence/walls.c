/* Finds the walls near a point, and the point's mirror images in them. */
#include "turbulence/walls.h"

static float collider_distance(const ffx_walls *walls, ffx_vec3 point, float radius,
                               ffx_vec3 *normal, size_t *index)
{
    const float limit = radius * walls->unit;
    const float distance = ffx_colliders_distance(walls->colliders, v3_scale(point, walls->unit),
                                                  limit, normal, index);
    return distance < limit ? distance / walls->unit : radius;
}

ffx_near_walls ffx_walls_near(const ffx_walls *walls, ffx_vec3 point, float radius)
{
    const ffx_near_walls crossed = {.mask = FFX_WALL_CROSSED};
    ffx_near_walls near = {.distance = radius};
    if (!box_contains(box_expand(walls->box, -radius), point)) {
        if (!box_contains(walls->box, point))
            return crossed;
        for (int axis = 0; axis < 3; axis++) {
            if (v3_get(v3_sub(point, walls->box.lower), axis) < radius)
                near.mask |= 1u << axis;
            if (v3_get(v3_sub(walls->box.upper, point), axis) < radius)
                near.mask |= 8u << axis;
        }
    }
    if (walls->colliders->count == 0)
        return near;

    size_t nearest;
    near.distance = collider_distance(walls, point, radius, &near.normal, &nearest);
    if (near.distance <= 0)
        return crossed;
    if (near.distance < radius) {
        const ffx_vec3 image = ffx_walls_image(walls, &near, FFX_WALL_COLLIDER, point);
        const float depth = -collider_distance(walls, image, radius, NULL, NULL);
        near.image_weight = ffx_posed_is_shell(&walls->colliders->items[nearest].posed)
                                ? 1
                                : clamp_f(depth / near.distance, 0, 1);
        if (near.image_weight > 0)
            near.mask |= FFX_WALL_COLLIDER;
    }
    return near;
}

ffx_vec3 ffx_walls_image(const ffx_walls *walls, const ffx_near_walls *near, unsigned mirrors,
                         ffx_vec3 point)
{
    if (mirrors & FFX_WALL_COLLIDER)
        point = v3_add_scaled(point, near->normal, -2 * near->distance);
    point = ffx_mirror_in_faces(mirrors, point);
    for (int axis = 0; axis < 3; axis++) {
        if (mirrors & 9u << axis) {
            const ffx_vec3 corner = mirrors & 1u << axis ? walls->box.lower : walls->box.upper;
            point = v3_add(point, v3_along(axis, 2 * v3_get(corner, axis)));
        }
    }
    return point;
}
