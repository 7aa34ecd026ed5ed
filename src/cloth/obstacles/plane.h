/* The plane that stands for a collider near one vertex, in the collider's own frame. The device
 * compiles this too. */
#ifndef FFX_CLOTH_OBSTACLES_PLANE_H
#define FFX_CLOTH_OBSTACLES_PLANE_H

#include "math/vec.h"

typedef struct ffx_contact_plane {
    ffx_vec3 query_point; /* Where the collider was queried: outside it, on the vertex's side. */
    float clearance;      /* From there to the surface, less the thickness. */
    ffx_vec3 normal;      /* Zero if the surface is out of reach. */
    ffx_vec3 surface_velocity; /* Velocity with which the surface deforms. */
    ffx_vec3 target;           /* Where the vertex would end this run, in front of the plane. */
    /* While the collider deforms: how far any part of it may have moved against the plane since the
     * query, in metres. */
    float drift;
    uint32_t hint; /* For ffx_posed_closest. */
} ffx_contact_plane;

#endif
