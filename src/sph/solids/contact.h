/* The contacts of a particle with walls and colliders, each of which stands for a plane. The device
 * compiles this too. */
#ifndef FFX_SPH_SOLIDS_CONTACT_H
#define FFX_SPH_SOLIDS_CONTACT_H

#include "math/vec.h"

#define FFX_SPH_WALL 0xffffffffu

enum {
    FFX_SPH_MAX_CONTACTS = 4
};

typedef struct ffx_sph_contact {
    uint32_t collider; /* Or FFX_SPH_WALL. */
    ffx_vec3 normal;   /* Out of the solid. */
    float distance;
    float slope; /* How fast the density that it adds falls along the normal, per metre. */
} ffx_sph_contact;

/* A particle that may touch solids, and its nearest contacts. */
typedef struct ffx_sph_contact_list {
    uint32_t particle, count;
    ffx_sph_contact contacts[FFX_SPH_MAX_CONTACTS];
} ffx_sph_contact_list;

/* A bit for each of the six directions in which one of the contacts pushes. A corner has all. */
static inline uint32_t sides_of(const ffx_sph_contact_list *list)
{
    uint32_t sides = list->count > 1 ? 63 : 0;
    for (uint32_t k = 0; k < list->count; k++)
        for (int axis = 0; axis < 3; axis++) {
            const float along = v3_get(list->contacts[k].normal, axis);
            sides |= (uint32_t)(along > 0.1f) << axis | (uint32_t)(along < -0.1f) << (axis + 3);
        }
    return sides;
}

/* Whether solids push on the liquid from opposite `sides` or in a corner, as on a pool. A drop or a
 * film on a plane is not held. */
static inline bool is_held(uint32_t sides)
{
    return (sides & sides >> 3) != 0;
}

#endif
