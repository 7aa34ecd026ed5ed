/* Moves a cloth's state between the device and a checkpoint, without touching the host's copy. */
#include "cloth/cloth_device.h"

#include "core/memory.h"

static size_t vector_bytes(const ffx_gpu_cloth *mirror)
{
    return FFX_STATE_WARM_START * mirror->cloth->vertex_count * sizeof(ffx_vec4);
}

static ffx_status read_state(const ffx_gpu_cloth *mirror, const ffx_cloth_state *state)
{
    const size_t bytes = vector_bytes(mirror), springs = mirror->layout.spring_count;
    float *warm_start = mirror->staging;
    FFX_TRY(ffx_buffer_read(mirror->state, 0, bytes, state->vectors));
    FFX_TRY(ffx_buffer_read(mirror->state, bytes, springs * sizeof *warm_start, warm_start));
    for (size_t s = 0; s < springs; s++)
        state->warm_start[mirror->springs_by_level.order[s]] = warm_start[s];
    return FFX_OK;
}

ffx_status ffx_gpu_cloth_read_state(const ffx_gpu_cloth *mirror, const ffx_cloth_state *state)
{
    FFX_TRY(ffx_gpu_enter(mirror->gpu));
    return ffx_gpu_leave(mirror->gpu, read_state(mirror, state));
}

static ffx_status stage(const ffx_gpu_cloth *mirror, const ffx_cloth_state *state,
                        ffx_buffer *staged)
{
    const size_t bytes = vector_bytes(mirror), springs = mirror->layout.spring_count;
    float *warm_start = mirror->staging;
    for (size_t s = 0; s < springs; s++)
        warm_start[s] = state->warm_start[mirror->springs_by_level.order[s]];
    FFX_TRY(ffx_buffer_reserve(mirror->gpu, staged, bytes + springs * sizeof *warm_start));
    ffx_buffer_write(*staged, 0, bytes, state->vectors);
    ffx_buffer_write(*staged, bytes, springs * sizeof *warm_start, warm_start);
    return FFX_OK;
}

ffx_status ffx_gpu_cloth_stage_state(const ffx_gpu_cloth *mirror, const ffx_cloth_state *state,
                                     ffx_buffer *staged)
{
    FFX_TRY(ffx_gpu_enter(mirror->gpu));
    return ffx_gpu_leave(mirror->gpu, stage(mirror, state, staged));
}

void ffx_gpu_cloth_adopt_state(ffx_gpu_cloth *mirror, ffx_buffer *staged)
{
    FFX_SWAP(mirror->state, *staged);
    ffx_gpu_cloth_set_on_device(mirror);
    for (uint32_t i = 0, pins = 0; i < mirror->cloth->vertex_count; i++)
        if (mirror->cloth->pinned[i])
            mirror->pins[pins++] = i;
}
