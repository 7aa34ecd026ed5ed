/* What a vertex last learnt of a collider, in the collider's own frame. The device compiles this
 * too. */
#ifndef FFX_CLOTH_PROBE_H
#define FFX_CLOTH_PROBE_H

#include "math/vec.h"

typedef struct ffx_probe {
    ffx_vec3 anchor; /* A free place on the vertex's side. */
    float clearance; /* From there to the surface, less the thickness. */
    ffx_vec3 normal; /* Zero if the surface is out of reach. */
    ffx_vec3 flow;   /* Velocity with which the surface deforms. */
    ffx_vec3 place;  /* Where the vertex is headed in this run. */
} ffx_probe;

#endif
