/* What the substeps of a run keep of one cloth. */
#ifndef FFX_CLOTH_DYNAMICS_PACKED_H
#define FFX_CLOTH_DYNAMICS_PACKED_H

#include "cloth/springs/springs.h"

/* The CPU's copy of the vertices during a run, in the order of cloth/springs/springs.h. Each array
 * of floats has four for a vertex. */
typedef struct ffx_packed_vertices {
    float *position; /* From the run's origin; w is the inverse mass. */
    float *velocity;
    float *old_velocity;  /* Before the substep. Only FFX_CLOTH_FORCES uses it. */
    float *load_delta_v;  /* The velocity that the loads add in a substep. */
    float *delta_v;       /* The same with bending. */
    float *displacement;  /* Since the run began. */
    uint32_t *index_of;   /* Per vertex of the cloth: its packed vertex. */
    float longest_spring; /* At rest, in metres. No side of a triangle is longer. */
} ffx_packed_vertices;

ffx_status ffx_packed_vertices_build(ffx_context *context, ffx_packed_vertices *packed,
                                     const ffx_springs *springs, size_t vertex_count);
void ffx_packed_vertices_free(ffx_packed_vertices *packed);

#endif
