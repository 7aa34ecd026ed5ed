/* Pushes cloth that has crossed itself back, on the CPU. tangle_math.h has the method. */
#ifndef FFX_CLOTH_TANGLES_UNTANGLE_H
#define FFX_CLOTH_TANGLES_UNTANGLE_H

#include "cloth/collision/contacts.h"
#include "cloth/tangles/tangle_math.h"

/* A vertex of a crossing. */
typedef struct ffx_tangled_vertex {
    const ffx_cloth_member *member;
    float load; /* See ffx_shared_inverse_mass. */
    ffx_vec3 velocity;
} ffx_tangled_vertex;

/* A run's crossings, and scratch that is allocated once there are any. A zeroed struct is empty. */
typedef struct ffx_tangles {
    ffx_crossing *crossings;
    size_t count;
    ffx_tangled_vertex *vertices; /* Per vertex of the run. */
    uint32_t *parents;            /* Per triangle, as ffx_crossing counts them: the strips. */
    ffx_strip *strips;            /* The same, and valid for the roots. */
} ffx_tangles;

/* Applies one run's impulses to the crossings. The run has `patch_count` patches. */
ffx_status ffx_untangle(ffx_tangles *tangles, const ffx_cloth_run *run, size_t patch_count);
void ffx_tangles_free(ffx_tangles *tangles);

#endif
