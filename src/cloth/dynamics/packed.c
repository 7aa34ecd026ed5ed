/* Allocates a cloth's packed vertices. */
#include "cloth/dynamics/packed.h"

#include "core/memory.h"

ffx_status ffx_packed_vertices_build(ffx_context *context, ffx_packed_vertices *packed,
                                     const ffx_springs *springs, size_t vertex_count)
{
    const size_t count = springs->block_count * FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, packed->position, 4 * count));
    FFX_TRY(FFX_RESERVE(context, packed->velocity, 4 * count));
    FFX_TRY(FFX_RESERVE(context, packed->old_velocity, 4 * count));
    FFX_TRY(FFX_RESERVE(context, packed->load_delta_v, 4 * count));
    FFX_TRY(FFX_RESERVE(context, packed->delta_v, 4 * count));
    FFX_TRY(FFX_RESERVE(context, packed->displacement, 4 * count));
    FFX_TRY(FFX_RESERVE(context, packed->index_of, vertex_count + 1));
    for (size_t index = 0; index < count; index++)
        packed->index_of[springs->vertex_at[index]] = (uint32_t)index;
    packed->longest_spring = 0;
    for (size_t s = 0; s < springs->count; s++)
        packed->longest_spring = max_f(springs->list[s].rest_length, packed->longest_spring);
    return FFX_OK;
}

void ffx_packed_vertices_free(ffx_packed_vertices *packed)
{
    void *const arrays[] = {packed->position, packed->velocity,     packed->old_velocity,
                            packed->delta_v,  packed->load_delta_v, packed->displacement,
                            packed->index_of};
    for (size_t k = 0; k < FFX_COUNT_OF(arrays); k++)
        ffx_free(arrays[k]);
}
