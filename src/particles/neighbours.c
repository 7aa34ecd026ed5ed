#include "particles/neighbours.h"

#include "core/memory.h"
#include "core/vec.h"

ffx_status ffx_neighbours_find(ffx_context *context, ffx_neighbours *neighbours,
                               const ffx_neighbour_search *search)
{
    FFX_TRY(FFX_RESERVE(context, neighbours->groups, search->query_count / FFX_GROUP + 1));
    if (!neighbours->indices) {
        neighbours->row_capacity = 0;
        FFX_TRY(FFX_RESERVE(context, neighbours->indices, 0));
    }
    /* The size is known only afterwards. A second search is rare, and cheaper than counting. */
    FFX_DISPATCH(context, ffx_neighbours_fill)(context, neighbours, search);
    if (neighbours->row_count <= neighbours->row_capacity)
        return FFX_OK;
    if (neighbours->row_count > UINT32_MAX)
        return ffx_fail(FFX_ERROR_LIMIT, "%zu points have more neighbours than can be listed",
                        search->query_count);
    /* Small lists vary more from step to step, and their headroom costs little. */
    const size_t rows = neighbours->row_count;
    const size_t capacity = rows + max_z(rows / 20, min_z(rows / 6, 8192));
    ffx_free(neighbours->indices);
    neighbours->indices = NULL;
    FFX_TRY(FFX_RESERVE(context, neighbours->indices, capacity * FFX_GROUP));
    neighbours->row_capacity = capacity;
    FFX_DISPATCH(context, ffx_neighbours_fill)(context, neighbours, search);
    return FFX_OK;
}

void ffx_neighbours_free(ffx_neighbours *neighbours)
{
    ffx_free(neighbours->groups);
    ffx_free(neighbours->indices);
}
