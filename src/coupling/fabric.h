/* Any number of cloths, presented to a liquid solver as one movable boundary. */
#ifndef FFX_COUPLING_FABRIC_H
#define FFX_COUPLING_FABRIC_H

#include "cloth/group.h"
#include "cloth/samples.h"
#include "particles/boundary.h"

typedef struct ffx_fabric_piece {
    ffx_cloth *cloth;
    ffx_cloth_samples samples;
    size_t first_vertex; /* In the boundary's arrays. */
} ffx_fabric_piece;

/* Zeroed, it is empty. */
typedef struct ffx_fabric {
    ffx_boundary boundary; /* First, so that the operations can find the rest. */
    ffx_context *context;
    ffx_fabric_piece *pieces;
    size_t piece_count;
    float sample_spacing;
    double seconds; /* Wall-clock time in `advance` during this step. */
    ffx_vec3 *marked_velocity;
    double marked_time; /* Seconds into the step. */
    ffx_cloth_group group;
} ffx_fabric;

ffx_status ffx_fabric_add(ffx_fabric *fabric, ffx_cloth *cloth);
ffx_status ffx_fabric_remove(ffx_fabric *fabric, const ffx_cloth *cloth);

/* Makes the cloths the members of `group`. */
ffx_status ffx_fabric_gather(ffx_fabric *fabric);

/* Readies the boundary, whose samples come with the first `resample`. On success
 * ffx_fabric_end_step must follow. */
ffx_status ffx_fabric_begin_step(ffx_fabric *fabric, float sample_spacing, float friction,
                                 double dt);
void ffx_fabric_end_step(ffx_fabric *fabric);

void ffx_fabric_free(ffx_fabric *fabric);

#endif
