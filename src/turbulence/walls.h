/* The walls, which are the domain's faces and the colliders, as mirrors. Mirroring the points and
 * the liquid near a wall makes the surface meet it at a right angle, and makes waves reflect. */
#ifndef FFX_TURBULENCE_WALLS_H
#define FFX_TURBULENCE_WALLS_H

#include "bodies/colliders.h"
#include "math/vec.h"

/* Sets of walls are bit masks. Bits 0 to 2 are the lower faces, and 3 to 5 the upper ones. */
enum {
    FFX_WALL_COLLIDER = 1 << 6, /* The nearest collider. */
    FFX_WALL_CROSSED = 1 << 7,  /* Outside the domain or in a collider. No other bit is then set. */
};

typedef struct ffx_walls {
    ffx_box box;
    const ffx_colliders *colliders;
    float unit; /* The coarse scale in metres. */
} ffx_walls;

/* The walls near one point. */
typedef struct ffx_near_walls {
    unsigned mask;
    ffx_vec3 normal; /* This field and the next two describe the nearest collider. */
    float distance;
    /* The weight of the mirror image: 1 for a shell, or a solid thick enough to contain the image,
     * and 0 if the image lies beyond a thin solid, where there may be real liquid. */
    float image_weight;
} ffx_near_walls;

ffx_near_walls ffx_walls_near(const ffx_walls *walls, ffx_vec3 point, float radius);

/* Mirrors `point` in the walls of the mask `mirrors`: first the collider, then the faces. */
ffx_vec3 ffx_walls_image(const ffx_walls *walls, const ffx_near_walls *near, unsigned mirrors,
                         ffx_vec3 point);

/* Mirrors a point that has left the domain back into it. */
static inline ffx_vec3 ffx_walls_reflect_inside(const ffx_walls *walls, ffx_vec3 point)
{
    const ffx_vec3 held = v3_min(v3_max(point, walls->box.lower), walls->box.upper);
    return v3_add(held, v3_sub(held, point));
}

/* Iterates over the subsets of the walls in `mask` that each make one image. Start with mirrors =
 * 0; the result is 0 after the last. A corner mirrors two or three times, but opposite faces never
 * combine. */
static inline unsigned ffx_next_mirrors(unsigned mask, unsigned mirrors)
{
    do
        mirrors = (mirrors - mask) & mask;
    while (mirrors & mirrors >> 3 & 7);
    return mirrors;
}

static inline ffx_vec3 ffx_mirror_in_faces(unsigned mirrors, ffx_vec3 v)
{
    const unsigned axes = mirrors | (mirrors >> 3 & 7);
    return v3(axes & 1 ? -v.x : v.x, axes & 2 ? -v.y : v.y, axes & 4 ? -v.z : v.z);
}

static inline ffx_vec3 ffx_mirror_in_collider(unsigned mirrors, ffx_vec3 normal, ffx_vec3 v)
{
    return mirrors & FFX_WALL_COLLIDER ? v3_add_scaled(v, normal, -2 * v3_dot(v, normal)) : v;
}

#endif
