/* A cloth's mirror on the device. Between steps its state lies in a buffer of its own. A step
 * copies that into the arrays of a group, and each mark copies it back. */
#ifndef FFX_CLOTH_CLOTH_DEVICE_H
#define FFX_CLOTH_CLOTH_DEVICE_H

#include "cloth/dynamics/records.h"
#include "cloth/group_device.h"

typedef struct ffx_gpu_cloth {
    ffx_cloth *cloth;
    ffx_gpu *gpu;
    uint64_t serial; /* Unique among all mirrors that the context ever has. */

    ffx_cloth_layout layout;
    uint32_t unowned_count; /* Vertices that no tile of the last phase touches. */
    uint32_t group_size;    /* Threads of a work-group that solves springs. */
    /* cloth/dynamics/cloth_kernels.h says what these hold. */
    ffx_buffer state, scratch, warm_start, status;
    ffx_buffer springs, hinges, faces, vertices, pin_targets, applied_force, tables;

    ffx_sort springs_by_level; /* Gives the host's index of each of the device's springs. */
    uint32_t *pins;            /* The pinned vertices. */
    void *staging;             /* Large enough for any one upload. */

    uint32_t row; /* The row of ffx_cloth_summary.extremes that the last mark filled. */
    uint32_t last_substep_number; /* Counts the substeps that were ever launched. */
    float substep;                /* The length of the last substep, in seconds. */
    /* Pins that are due by this many seconds into the step have arrived: now, and at the mark. */
    double arrived_until, marked_arrived_until;
    ffx_collider *marked_colliders;
} ffx_gpu_cloth;

/* cloth_device.c */

/* Makes cloth->mirror, which must be freed after a failure too. */
ffx_status ffx_gpu_cloth_create(ffx_cloth *cloth);
void ffx_gpu_cloth_free(ffx_gpu_cloth *mirror);
/* Uploads what has changed on the host, before a step. */
ffx_status ffx_gpu_cloth_upload(ffx_gpu_cloth *mirror);
/* Records that only the device holds the cloth's state. */
void ffx_gpu_cloth_set_on_device(ffx_gpu_cloth *mirror);
/* Reads the step's stats, after its last mark. */
ffx_status ffx_gpu_cloth_read_summary(ffx_gpu_cloth *mirror);

/* dynamics/tables_device.c */

/* Builds and uploads the constant tables. If `whole`, one work-group is to solve all springs. */
ffx_status ffx_gpu_cloth_lay_out(ffx_gpu_cloth *mirror, bool whole);

/* dynamics/run_device.c: the passes of cloth/group.h for one member. */

void ffx_gpu_cloth_begin_step(ffx_gpu_cloths *cloths, uint32_t member);
void ffx_gpu_cloth_mark(ffx_gpu_cloths *cloths, uint32_t member, bool finds_strain);
void ffx_gpu_cloth_rewind(ffx_gpu_cloths *cloths, uint32_t member);
void ffx_gpu_cloth_update_pins(const ffx_gpu_cloths *cloths, uint32_t member);
void ffx_gpu_cloth_flag_caught_vertices(const ffx_gpu_cloths *cloths, uint32_t member);
/* For all members. Either all of them touch others, or none does. */
void ffx_gpu_cloths_take_substeps(const ffx_gpu_cloths *cloths, const ffx_buffer *force);

/* save_device.c */

/* What a device keeps of a cloth between steps, as a checkpoint orders it. */
typedef struct ffx_cloth_state {
    ffx_vec4 *vectors; /* All positions, then the velocities, then the residuals. */
    float *warm_start; /* In the order of the springs' list. */
} ffx_cloth_state;

/* Downloads the state, and leaves the cloth's own arrays alone. */
ffx_status ffx_gpu_cloth_read_state(const ffx_gpu_cloth *mirror, const ffx_cloth_state *state);
/* Uploads a state to a new buffer, which must be freed after a failure too. */
ffx_status ffx_gpu_cloth_stage_state(const ffx_gpu_cloth *mirror, const ffx_cloth_state *state,
                                     ffx_buffer *staged);
/* Swaps a buffer from ffx_gpu_cloth_stage_state in as the cloth's state. The host's pins must be up
 * to date. */
void ffx_gpu_cloth_adopt_state(ffx_gpu_cloth *mirror, ffx_buffer *staged);

static inline ffx_split_time ffx_split_time_of(double seconds)
{
    const float high = (float)seconds;
    return (ffx_split_time){high, isfinite(high) ? (float)(seconds - high) : 0};
}

#endif
