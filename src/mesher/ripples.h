/* Carries the waves of turbulence over to a liquid's mesh.
 *
 * The points float about two particle spacings above the liquid. Below each hangs a column, which
 * its wave moves along its normal, and a vertex moves with the mean of the columns that hold it.
 * That is one smooth deformation of space: the two sides of a sheet flap together and cannot cross,
 * and the columns that meet in a drop cancel. Lengths are in the turbulence's coarse scale. */
#ifndef FFX_MESHER_RIPPLES_H
#define FFX_MESHER_RIPPLES_H

#include "geometry/mesh.h"
#include "mesher/vessel.h"
#include "spatial/cells.h"

#define FFX_COLUMN_DEPTH 0.9f /* Of its middle below the point, and half its length. */

/* Zeroed, it is ready for use. */
typedef struct ffx_ripples {
    ffx_cells cells;
    float unit;   /* The coarse scale in metres. */
    float radius; /* Of a column. */

    /* The columns, in the cells' order. */
    float *middle[3], *normal[3];
    float *slope[3]; /* The gradient of the height. */
    float *height, *rate;

    /* For each vertex. */
    ffx_vec3 *shifts, *speeds; /* In metres and m/s. */
    ffx_vec3 *facing;

    ffx_collider *walls; /* Those of the turbulence. Each has only its `solid`. */
} ffx_ripples;

/* The largest cell that carries the waves, in metres. Refuses turbulence of another liquid. */
ffx_status ffx_ripples_cell_size(const ffx_turbulence *waves, float particle_spacing,
                                 float *cell_size);
/* Moves the vertices, turns the normals, adds to the velocities, and makes "height". */
ffx_status ffx_ripples_displace(ffx_context *context, ffx_ripples *ripples,
                                const ffx_turbulence *waves, const ffx_vessel *vessel,
                                ffx_mesh *mesh);
void ffx_ripples_free(ffx_ripples *ripples);

/* Fills `shifts` and `speeds`. */
FFX_DECLARE_KERNEL(void, ffx_ripples_sample,
                   (const ffx_context *context, const ffx_ripples *ripples, const ffx_mesh *mesh));

#endif
