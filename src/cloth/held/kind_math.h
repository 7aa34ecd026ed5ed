/* How firmly each kind of contact is kept, in the substeps and after them. The device compiles this
 * too. */
#ifndef FFX_CLOTH_HELD_KIND_MATH_H
#define FFX_CLOTH_HELD_KIND_MATH_H

#include "cloth/collision/contact_math.h"

/* How much deeper, in thicknesses, the substeps may leave a contact without a correction. */
#define FFX_HARD_SLOP 0.01f
#define FFX_SOFT_SLOP 0.05f

/* Speeds in m/s. Cloth is put out of an obstacle at the first, beyond the obstacle's own, and back
 * to an anchor at the second. Any faster would shake the springs around it. */
#define FFX_RECOVERY_SPEED 0.25f
#define FFX_ANCHOR_SPEED 3.0f
/* Layers are pushed apart at this. The lowest of N in a stack needs 2 N g h, in substeps of h. */
#define FFX_LAYER_PUSH 0.3f

/* The separation to which a held contact is corrected after the substeps, which have left it
 * `closed` metres nearer. What they left within the slop stays, so that most runs need none.
 * `advance` is the obstacle's speed along the normal. ffx_cloth_is_taut explains `is_taut`. */
static inline float ffx_separation_after_substeps(uint32_t kind, float separation, float closed,
                                                  float advance, float length, float thickness,
                                                  bool is_taut)
{
    if (kind == FFX_CONTACT_STITCH || kind == FFX_CONTACT_PINCH)
        return FFX_FAR_APART;
    if (is_taut)
        return max_f(separation, 0) + FFX_STRAY_DISTANCE * thickness;
    if (kind == FFX_CONTACT_LAYERS)
        return max_f(separation, 0) + FFX_SOFT_SLOP * thickness;
    separation = max_f(separation, -(FFX_RECOVERY_SPEED + max_f(advance, 0)) * length);
    const float loose =
        separation + (kind == FFX_CONTACT_SPAN ? FFX_SOFT_SLOP : FFX_HARD_SLOP) * thickness;
    return closed <= loose ? loose : separation;
}

/* The same for an anchor whose vertex should have moved by `way`: the velocity to correct it to. */
static inline ffx_vec3 ffx_anchor_velocity(ffx_vec3 way, ffx_vec3 motion, float length,
                                           float thickness)
{
    const float error = v3_distance(way, motion);
    const float share = error > FFX_HARD_SLOP * thickness ? FFX_ANCHOR_SPEED * length / error : 0;
    return v3_scale(v3_lerp(motion, way, min_f(share, 1)), 1 / length);
}

/* Whether ffx_project_impulse would leave a contact without an impulse, or an anchor with no more
 * than rounding error. */
static inline bool ffx_contact_is_idle(uint32_t kind, ffx_vec3 impulse, ffx_vec3 relative,
                                       ffx_vec3 normal, float separation, float thickness)
{
    if (kind == FFX_CONTACT_ANCHOR)
        return v3_length(relative) < 0.1f * FFX_HARD_SLOP * thickness;
    return v3_dot(relative, normal) >= -separation && v3_dot(impulse, impulse) == 0;
}

/* The greatest speed at which the substeps open an overlap, which bounds the energy that a deep one
 * gives. A vertex is put out of an obstacle afterwards, with no speed. */
static inline float ffx_push_speed(uint32_t kind, bool two_way, float thickness)
{
    if (kind == FFX_CONTACT_SPAN)
        return two_way ? INFINITY : thickness / 0.1f;
    return kind == FFX_CONTACT_VERTEX ? 0 : FFX_LAYER_PUSH;
}

/* The separation that the substeps keep. A substep stops a body only in part, so a span pushes it
 * back by all that it has sunk in this run, but by no more. */
static inline float ffx_held_separation(uint32_t kind, bool two_way, float separation)
{
    return kind == FFX_CONTACT_VERTEX || two_way ? max_f(separation, 0) : separation;
}

/* The fraction of a contact's friction that a substep applies. Pinches share a vertex evenly. */
static inline float ffx_held_share(uint32_t kind)
{
    return kind == FFX_CONTACT_PINCH ? 0.125f : 1;
}

#endif
