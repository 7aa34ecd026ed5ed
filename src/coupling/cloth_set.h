/* Any number of cloths, presented to a liquid solver as one movable boundary. */
#ifndef FFX_COUPLING_CLOTH_SET_H
#define FFX_COUPLING_CLOTH_SET_H

#include "cloth/group.h"
#include "cloth/samples.h"
#include "contact/boundary.h"

typedef struct ffx_cloth_set_piece {
    ffx_cloth *cloth;
    ffx_cloth_samples samples;
    size_t first_vertex; /* In the boundary's arrays. */
    uint64_t revision;   /* The cloth's, for which the samples and the BVH were made. */
} ffx_cloth_set_piece;

/* Zeroed, it is empty. */
typedef struct ffx_cloth_set {
    ffx_boundary boundary; /* First, so that the operations can find the rest. */
    ffx_context *context;
    ffx_cloth_set_piece *pieces;
    size_t piece_count;
    float sample_spacing;
    double seconds; /* Wall-clock time in `advance` during this step. */
    ffx_cloth_group group;
    struct ffx_gpu_coupling *device; /* NULL until it is stepped with SPH on a device. */
} ffx_cloth_set;

/* Fails if the handle `name` is in another context, and either context has a device. */
ffx_status ffx_cloth_set_check_context(const ffx_cloth_set *cloth_set, const char *name,
                                       const ffx_context *theirs);

ffx_status ffx_cloth_set_add(ffx_cloth_set *cloth_set, ffx_cloth *cloth);
ffx_status ffx_cloth_set_remove(ffx_cloth_set *cloth_set, const ffx_cloth *cloth);

/* Whether a cloth has been sewn or restored to other tables, which voids every subdivision. */
bool ffx_cloth_set_is_outdated(const ffx_cloth_set *cloth_set);

/* Comes first in a step. It makes the cloths the members of `group`, and sets the
 * boundary's settings and counts. */
ffx_status ffx_cloth_set_open_step(ffx_cloth_set *cloth_set, float sample_spacing, float friction);

/* Liquid may reach any cloth, so none sleeps in a step with one. */
void ffx_cloth_set_wake(ffx_cloth_set *cloth_set);

/* Begins a step on the CPU, and fills the boundary's arrays; its samples come with the first
 * `resample`. On success ffx_cloth_set_end_step must follow. */
ffx_status ffx_cloth_set_begin_step(ffx_cloth_set *cloth_set, double dt);
/* Begins a step together with `set` on the context's device, which stays entered until the end. */
ffx_status ffx_cloth_set_begin_on_device(ffx_cloth_set *cloth_set, ffx_particles *set, double dt);
ffx_status ffx_cloth_set_end_step(ffx_cloth_set *cloth_set);

void ffx_cloth_set_free(ffx_cloth_set *cloth_set);

/* A cloth's subdivision says how each edge and triangle is divided into samples. A device keeps
 * its own: it starts from the pieces' `samples`, and then frees those. */

/* The sample spacing of the device's subdivision, or 0 if it has none. */
float ffx_cloth_set_device_spacing(const ffx_cloth_set *cloth_set);
/* Copies the device's subdivision of one piece. */
ffx_status ffx_cloth_set_fetch_subdivision(const ffx_cloth_set *cloth_set, size_t piece,
                                           ffx_cloth_samples *subdivision);
void ffx_cloth_set_forget_device_subdivision(ffx_cloth_set *cloth_set);

#endif
