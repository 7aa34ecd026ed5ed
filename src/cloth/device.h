/* What cloth asks of the OpenCL back end, in a context that has a device. */
#ifndef FFX_CLOTH_DEVICE_H
#define FFX_CLOTH_DEVICE_H

#include "cloth/group.h"

/* Makes cloth->mirror, which is to be freed after a failure too, and sets aside all that a step of
 * the cloth's own group needs. */
ffx_status ffx_gpu_cloth_create(ffx_cloth *cloth);
void ffx_gpu_cloth_free(struct ffx_gpu_cloth *mirror);

/* The bodies of ffx_cloth_fetch and ffx_cloth_take. */
ffx_status ffx_gpu_cloth_fetch(struct ffx_gpu_cloth *mirror);
ffx_status ffx_gpu_cloth_take(struct ffx_gpu_cloth *mirror);

/* Sets max_strain and max_speed as the last step left them, unless the cloth was taken since. */
bool ffx_gpu_cloth_get_extremes(const struct ffx_gpu_cloth *mirror, ffx_cloth_stats *stats);

/* What a device keeps of a cloth between steps, for checkpoints. */
typedef struct ffx_cloth_state {
    ffx_cloth_vector *vectors; /* All positions, then the velocities, then the carries. */
    float *warm_start;           /* In the order of the springs' list. */
} ffx_cloth_state;

struct ffx_buffer;

/* Reads it, and leaves the host's arrays alone. */
ffx_status ffx_gpu_cloth_peek(const struct ffx_gpu_cloth *mirror, const ffx_cloth_state *state);
/* Writes it to a new buffer, which is to be unstaged after a failure too. */
ffx_status ffx_gpu_cloth_stage(const struct ffx_gpu_cloth *mirror, const ffx_cloth_state *state,
                               struct ffx_buffer **staged);
/* Makes that the true state, or with NULL the host's. The host's pins are up to date. */
void ffx_gpu_cloth_adopt(struct ffx_gpu_cloth *mirror, struct ffx_buffer *staged,
                         const ffx_cloth_stats *extremes);
void ffx_gpu_cloth_unstage(struct ffx_buffer *staged);

/* A whole step of the group's members, without force or surroundings. */
ffx_status ffx_gpu_cloths_step(ffx_cloth_group *group, double dt);
void ffx_gpu_cloths_free(struct ffx_gpu_cloths *cloths);

#endif
