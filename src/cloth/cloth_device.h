/* A cloth's mirror on the device. Between steps its state lies in buffers of its own. A step copies
 * that into the arrays of a group, and each mark copies it back. */
#ifndef FFX_CLOTH_CLOTH_DEVICE_H
#define FFX_CLOTH_CLOTH_DEVICE_H

#include "cloth/group_device.h"
#include "cloth/dynamics/records.h"

typedef enum ffx_cloth_home {
    FFX_CLOTH_TAKEN, /* The device's state is stale. */
    FFX_CLOTH_AWAY,  /* The host's is. */
    FFX_CLOTH_SHOWN, /* Only the host's warm start is. */
} ffx_cloth_home;

/* What the host knows of a cloth at a mark. */
typedef struct ffx_cloth_mark {
    double advanced, arrived_until;
    uint32_t substeps;
    float last_substep;
    ffx_collider *colliders;
} ffx_cloth_mark;

typedef struct ffx_gpu_cloth {
    ffx_cloth *cloth;
    ffx_gpu *gpu;
    uint64_t serial; /* No other mirror of the context ever has it. */
    _Atomic ffx_cloth_home home;
    float max_strain, max_speed;

    ffx_cloth_layout layout;
    uint32_t unowned_count; /* Of the vertices that no band owns. */
    uint32_t group_size;
    ffx_buffer state, work, warm_start, status;
    ffx_buffer springs, hinges, faces, vertices, glides, applied_force, tables;

    ffx_sort springs_by_level; /* The host's springs by level. */
    uint32_t *pins;
    void *staging; /* Holds any one upload. */

    uint32_t row;         /* Of the extremes at the last mark. */
    uint32_t last_substep_number; /* That of the last substep that was launched. */
    float substep;        /* Its seconds. */
    double arrived_until;  /* Up to this many seconds into the step. */
    ffx_cloth_mark marked;
} ffx_gpu_cloth;

/* cloth_tables.c. Uploads what never changes, with all springs in one band if `whole`. */
ffx_status ffx_gpu_cloth_lay_out(ffx_gpu_cloth *mirror, bool whole);

/* cloth.c. Uploads what has changed, after ffx_cloth_open_step. */
ffx_status ffx_gpu_cloth_update(ffx_gpu_cloth *mirror);
/* Reads the step's summary, after its last mark. */
ffx_status ffx_gpu_cloth_close_step(ffx_gpu_cloth *mirror);

/* cloth_run.c, for one member of the group. Entering copies the cloth in and marks. */
void ffx_gpu_cloth_enter(ffx_gpu_cloths *cloths, uint32_t member);
void ffx_gpu_cloth_mark(ffx_gpu_cloths *cloths, uint32_t member, bool finds_strain);
void ffx_gpu_cloth_rewind(ffx_gpu_cloths *cloths, uint32_t member);
void ffx_gpu_cloth_run(ffx_gpu_cloths *cloths, uint32_t member, double duration,
                       const ffx_buffer *force);

static inline ffx_split_time ffx_split_time_of(double seconds)
{
    const float high = (float)seconds;
    return (ffx_split_time){high, isfinite(high) ? (float)(seconds - high) : 0};
}

#endif
