/* What the device knows of tangles. It is one buffer: the marks and the ffx_gpu_tangled_vertex of
 * each vertex, then the parent and the ffx_gpu_strip of each triangle, as ffx_crossing counts them.
 * The device compiles this too. */
#ifndef FFX_CLOTH_TANGLES_TANGLE_RECORDS_H
#define FFX_CLOTH_TANGLES_TANGLE_RECORDS_H

#include "cloth/self_collision/patch.h"
#include "exec/device/records.h"

typedef struct ffx_gpu_tangled_vertex {
    ffx_fixed load;
    ffx_fixed impulse[3]; /* Over a typical vertex's mass. */
} ffx_gpu_tangled_vertex;

typedef struct ffx_gpu_strip {
    ffx_fixed gradient[3], along_normals;
    uint32_t count;
} ffx_gpu_strip;

static inline size_t ffx_gpu_marks_size(size_t vertex_count, size_t patch_count)
{
    return vertex_count * (sizeof(uint32_t) + sizeof(ffx_gpu_tangled_vertex)) +
           patch_count * FFX_PATCH_TRIANGLES * (sizeof(uint32_t) + sizeof(ffx_gpu_strip));
}

#endif
