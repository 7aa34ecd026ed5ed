/* How a particle that crossed a moving triangle is found and put back. The includer supplies the
 * wide float. The device compiles this too. */
#ifndef FFX_CONTACT_PARTICLE_CCD_MATH_H
#define FFX_CONTACT_PARTICLE_CCD_MATH_H

#include "math/box.h"
#include "math/ccd.h"
#include "math/facet.h"

/* In spacings above the surface: where a particle is put back, where it counts as a hit, and where
 * it becomes a candidate. */
#define CCD_THICKNESS 0.1f
#define CCD_HIT (0.5f * CCD_THICKNESS)
#define CCD_MARGIN (0.6f * CCD_THICKNESS)

enum {
    CCD_ATTEMPTS = 8 /* In a crease, leaving one triangle may lead through the next. */
};

/* Whether a particle may cross a moving triangle's plane, or end within `margin` of it. Its height
 * over the triangle, times twice the area, is a cubic in time. It keeps its sign if all four
 * Bernstein coefficients have that sign. */
FFX_INLINE wide_int may_meet(const ffx_facet *from, const ffx_facet *to, wide3 start, wide3 end,
                             float margin)
{
    const ffx_vec3 *before = from->corners, *after = to->corners;
    const ffx_vec3 e0 = v3_sub(before[1], before[0]), f0 = v3_sub(before[2], before[0]);
    const ffx_vec3 e1 = v3_sub(after[1], after[0]), f1 = v3_sub(after[2], after[0]);
    const ffx_vec3 last = v3_cross(e1, f1);
    const wide3 n0 = wide3_set(v3_cross(e0, f0)), n1 = wide3_set(last);
    const wide3 between = wide3_set(v3_add(v3_cross(e0, f1), v3_cross(e1, f0)));
    const wide3 q0 = wide3_sub(start, wide3_set(before[0]));
    const wide3 q1 = wide3_sub(end, wide3_set(after[0]));

    const wide b0 = wide3_dot(n0, q0), b1 = wide3_dot(between, q0) + wide3_dot(n0, q1);
    const wide b3 = wide3_dot(n1, q1), b2 = wide3_dot(between, q1) + wide3_dot(n1, q0);
    const float least = margin * v3_length(last);
    const wide lowest = wide_min(wide_min(b0, b1), wide_min(b2, b3));
    const wide highest = wide_max(wide_max(b0, b1), wide_max(b2, b3));
    return (lowest <= least) & (highest >= -least);
}

static inline ffx_box path_bounds(ffx_path path, float margin)
{
    return box_expand((ffx_box){v3_min(path.start, path.end), v3_max(path.start, path.end)},
                      margin);
}

typedef struct ccd_hit {
    uint32_t triangle, corner[3];
    ffx_crossing crossing;
} ccd_hit;

/* Ties go to the lower triangle, so that the order of the search does not matter. */
static inline bool comes_first(const ccd_hit *one, const ccd_hit *other)
{
    return one->crossing.time < other->crossing.time ||
           (one->crossing.time == other->crossing.time && one->triangle < other->triangle);
}

/* The path's new end, after a hit at the point that is now at `place`. In the first attempts the
 * particle slides on, and in later ones it stays there. It is never put beyond the `walls`. */
static inline ffx_vec3 end_after_hit(ffx_path path, ffx_vec3 place, ffx_vec3 normal, ffx_box walls,
                                     float spacing, int attempt)
{
    const ffx_vec3 from = attempt < CCD_ATTEMPTS / 2 ? path.end : place;
    const float lift = CCD_THICKNESS * spacing - v3_dot(v3_sub(from, place), normal);
    return ffx_box_nearest(walls, v3_add_scaled(from, normal, lift));
}

/* The impulse on the particle in an inelastic impact. `relative_velocity` is the cloth's less the
 * particle's, and `mobility` the sum of their inverse masses. */
static inline ffx_vec3 impact_impulse(ffx_vec3 relative_velocity, ffx_vec3 normal, float mobility)
{
    return v3_scale(normal, max_f(v3_dot(relative_velocity, normal), 0) / mobility);
}

#endif
