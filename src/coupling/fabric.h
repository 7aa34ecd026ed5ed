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
    ffx_cloth_group group;
} ffx_fabric;

/* Refuses the handle `name`, if a device would keep it and the cloths apart. */
ffx_status ffx_fabric_check_context(const ffx_fabric *fabric, const char *name,
                                    const ffx_context *theirs);

ffx_status ffx_fabric_add(ffx_fabric *fabric, ffx_cloth *cloth);
ffx_status ffx_fabric_remove(ffx_fabric *fabric, const ffx_cloth *cloth);

/* Comes first in a step. It makes the cloths the members of `group`, and sets the boundary's
 * settings and counts. */
ffx_status ffx_fabric_open_step(ffx_fabric *fabric, float sample_spacing, float friction);

/* Readies the boundary on the CPU; its samples come with the first `resample`. On success
 * ffx_fabric_end_step must follow. */
ffx_status ffx_fabric_begin_step(ffx_fabric *fabric, double dt);
void ffx_fabric_end_step(ffx_fabric *fabric);

/* The same on the context's device, for a step of `set`. src/gpu implements these. The second
 * returns `status`, or if that is FFX_OK, its own. */
ffx_status ffx_fabric_begin_on_device(ffx_fabric *fabric, ffx_particles *set, double dt);
ffx_status ffx_fabric_end_on_device(ffx_fabric *fabric, ffx_status status);
/* A device keeps the cloths' cuts itself, and starts from the pieces' `samples`, which it then
 * forgets. These give the spacing of its cuts or 0, copy those of a piece, and drop them. */
float ffx_fabric_device_spacing(const ffx_fabric *fabric);
ffx_status ffx_fabric_fetch_cuts(const ffx_fabric *fabric, size_t piece, ffx_cloth_samples *cuts);
void ffx_fabric_forget_device_cuts(ffx_fabric *fabric);
void ffx_gpu_coupling_free(struct ffx_gpu_coupling *coupling);

void ffx_fabric_free(ffx_fabric *fabric);

#endif
