/* The plane that stands for a collider near one vertex, in the collider's own frame. The device
 * compiles this too. */
#ifndef FFX_CLOTH_COLLISION_PLANE_H
#define FFX_CLOTH_COLLISION_PLANE_H

#include "math/vec.h"

typedef struct ffx_contact_plane {
    ffx_vec3 query_point; /* Where the collider was queried: outside it, on the vertex's side. */
    float clearance;      /* From there to the surface, less the thickness. */
    ffx_vec3 normal;      /* Zero if the surface is out of reach. */
    ffx_vec3 surface_velocity; /* Velocity with which the surface deforms. */
    ffx_vec3 target;           /* Where the vertex would end this run without contacts. */
} ffx_contact_plane;

#endif
