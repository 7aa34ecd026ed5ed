/* When colliders let cloth through, and how they then move it. The device compiles this too. */
#ifndef FFX_CLOTH_OBSTACLES_PINCH_MATH_H
#define FFX_CLOTH_OBSTACLES_PINCH_MATH_H

#include "cloth/collision/contact_math.h"

#define FFX_CAUGHT_STRAIN 1.0f /* The least at which cloth counts as caught. */

/* A vertex's flags, once it has a contact with an obstacle. */
static inline uint32_t ffx_flags_with_contact(uint32_t flags, ffx_vec3 normal, float separation,
                                              float thickness)
{
    if (separation < 0.25f * thickness && (flags & FFX_VERTEX_PRESSED)) {
        const ffx_vec3 first =
            v3((float)(flags >> 8 & 255), (float)(flags >> 16 & 255), (float)(flags >> 24));
        const bool opposed = v3_dot(v3_sub(first, v3_all(127.5f)), normal) < 0.5f * 127;
        flags |= opposed ? FFX_VERTEX_PRESSED_TWICE | FFX_VERTEX_WEDGED : FFX_VERTEX_PRESSED_TWICE;
    } else if (separation < 0.25f * thickness) {
        flags |= FFX_VERTEX_PRESSED;
        for (int axis = 0; axis < 3; axis++)
            flags |= (uint32_t)clamp_f(128 + 127 * v3_get(normal, axis), 0, 255) << 8 * (axis + 1);
    }
    return separation < -0.5f * thickness ? flags | FFX_VERTEX_SUNK : flags;
}

/* Whether colliders must let a vertex through. Forcing it out of one of two that overlap, or
 * holding it where it is caught, would tear the cloth around them (Baraff, Witkin and Kass 2003,
 * "Untangling cloth"). */
static inline bool ffx_is_pinched(uint32_t flags)
{
    return (flags & FFX_VERTEX_CAUGHT) ||
           ((flags & FFX_VERTEX_WEDGED) && (flags & FFX_VERTEX_STRAINED)) ||
           ((flags & FFX_VERTEX_SUNK) &&
            (flags & (FFX_VERTEX_PRESSED_TWICE | FFX_VERTEX_STRAINED)));
}

/* How fast a pinch moves a vertex towards a collider's surface: in 50 ms, at up to 0.3 m/s. */
static inline float ffx_pinch_speed(float separation)
{
    return clamp_f(-separation / 0.05f, 0, 0.3f);
}

/* The flags for both ends of a spring. */
static inline uint32_t ffx_flags_of_strain(float strain, float limit)
{
    if (!(strain > 2 * limit))
        return 0;
    return strain > max_f(3 * limit, FFX_CAUGHT_STRAIN) ? FFX_VERTEX_STRAINED | FFX_VERTEX_CAUGHT
                                                        : FFX_VERTEX_STRAINED;
}

/* Makes a contact that yields, and has a pinched vertex, a pinch or idle. It is a macro so that it
 * serves the CPU's contacts and the device's. */
#define FFX_LET_THROUGH(contact)                                                                   \
    do {                                                                                           \
        if ((contact)->kind == FFX_CONTACT_VERTEX && (contact)->separation < 0) {                  \
            (contact)->velocity = v3_add_scaled((contact)->velocity, (contact)->normal,            \
                                                ffx_pinch_speed((contact)->separation));           \
            (contact)->normal = v3_all(0);                                                         \
            (contact)->friction = INFINITY;                                                        \
            (contact)->kind = FFX_CONTACT_PINCH;                                                   \
        }                                                                                          \
        (contact)->separation = FFX_FAR_APART;                                                     \
    } while (0)

#endif
