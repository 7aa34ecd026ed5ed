/* The contacts of a particle with walls and colliders, each of which stands for a plane. The device
 * compiles this too. */
#ifndef FFX_SPH_SOLIDS_CONTACT_H
#define FFX_SPH_SOLIDS_CONTACT_H

#include "math/vec.h"

#define FFX_SPH_WALL 0xffffffffu

enum {
    FFX_SPH_MAX_CONTACTS = 4
};

/* How much room the solids leave a particle, in falling order. room_of decides. */
enum {
    FFX_SPH_AMPLE_ROOM,
    FFX_SPH_NARROW_ROOM, /* It touches opposed solids, which damp it. */
    FFX_SPH_TIGHT_ROOM,  /* It sticks to them. */
    FFX_SPH_NO_ROOM      /* It is pinched, and has no pressure either. */
};

typedef struct ffx_sph_contact {
    uint32_t collider; /* Or FFX_SPH_WALL. */
    ffx_vec3 normal;   /* Out of the solid. */
    float distance;
    float slope;   /* How fast the density that it adds falls along the normal, per metre. */
    uint16_t room; /* An FFX_SPH_*_ROOM, the same in all of a particle's contacts. */
    /* The solid feels a body's film here, and not the particle. See mark_films. */
    uint16_t in_film;
} ffx_sph_contact;

/* The slope with which the particle's pressure acts on the solid. */
static inline float pressing_slope(ffx_sph_contact contact)
{
    return contact.in_film ? 0 : contact.slope;
}

/* A particle that may touch solids, and its nearest contacts. */
typedef struct ffx_sph_contact_list {
    uint32_t particle, count;
    ffx_sph_contact contacts[FFX_SPH_MAX_CONTACTS];
} ffx_sph_contact_list;

/* A particle that its contacts pinch has no pressure, from this substep on. */
static inline bool is_pinching(const ffx_sph_contact_list *list)
{
    return list->count > 0 && list->contacts[0].room == FFX_SPH_NO_ROOM;
}

enum {
    CORNER = 1 << 6
};

/* A bit for each of the six directions of which a unit vector has a part. */
static inline uint32_t sides_along(ffx_vec3 direction)
{
    uint32_t sides = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float along = v3_get(direction, axis);
        sides |= (uint32_t)(along > 0.1f) << axis | (uint32_t)(along < -0.1f) << (axis + 3);
    }
    return sides;
}

/* The directions in which the contacts push, and CORNER if there are several. */
static inline uint32_t sides_of(const ffx_sph_contact_list *list)
{
    uint32_t sides = list->count > 1 ? CORNER : 0;
    for (uint32_t k = 0; k < list->count; k++)
        sides |= sides_along(list->contacts[k].normal);
    return sides;
}

/* Whether solids bear the liquid against `gravity`, and push on it from opposite `sides` or in a
 * corner, as on a pool. A drop, a film on a plane or liquid on cloth alone is not held. */
static inline bool is_held(uint32_t sides, ffx_vec3 gravity)
{
    const uint32_t up = sides_along(v3_scale(gravity, -1 / max_f(v3_length(gravity), 1e-30f)));
    return (up == 0 || (sides & up) != 0) &&
           ((sides & sides >> 3 & 7) != 0 || (sides & CORNER) != 0);
}

#endif
