/* The hinges of a general mesh, and the matrix that gives their moments from their bends. */
#ifndef FFX_CLOTH_BENDING_HINGES_H
#define FFX_CLOTH_BENDING_HINGES_H

#include "cloth/bending/bending_math.h"
#include "cloth/topology.h"

/* A hinge fades once crushing has made its gradient this many times what it is at rest. */
#define FFX_GRADIENT_HEADROOM 1.2

/* FFX_GROUP hinges, as in ffx_hinge. A lane without one is all zeros, and so never bends. */
typedef struct ffx_hinge_batch {
    uint32_t index[4][FFX_GROUP]; /* Packed vertices. */
    float rest_cosine[FFX_GROUP], rest_sine[FFX_GROUP], greatest_gradient[FFX_GROUP];
} ffx_hinge_batch;

typedef struct ffx_hinges {
    ffx_hinge_batch *batches;
    size_t count, batch_count;
    ffx_stiffness_batch *stiffness;
    uint32_t *row_starts; /* Per batch of hinges, into `stiffness`; then the end of the last. */
    ffx_sort corners;     /* At each packed vertex: 4 h + k for vertex k of hinge h. */
    double eigenvalue;    /* Bounds the highest squared frequency, at unit stiffness and density. */
} ffx_hinges;

/* The vertices of a cloth, for the tables that index packed vertices. */
typedef struct ffx_bending_vertices {
    const float *area;        /* m^2 */
    const uint32_t *index_of; /* The packed vertex. */
    size_t count, packed_count;
} ffx_bending_vertices;

ffx_status ffx_hinges_build(ffx_context *context, ffx_hinges *hinges,
                            const ffx_cloth_topology *topology, ffx_bending_vertices vertices);
void ffx_hinges_free(ffx_hinges *hinges);

#endif
