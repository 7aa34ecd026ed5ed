#include "bodies/colliders.clh"

#include "particles/columns.h"

/* One more thread clears the place that the prefix sum fills with the total. */
KERNEL mark_survivors(uint32_t count, uint32_t stride, GLOBAL const ffx_collider *drain,
                      GLOBAL float *state, GLOBAL uint32_t *survives)
{
    const uint32_t i = thread_index();
    if (i == count)
        survives[i] = 0;
    if (i >= count)
        return;
    const ffx_vec3 point = ffx_row_vector((ffx_row){state + i, stride}, FFX_POSITION_COLUMN);
    survives[i] = ffx_posed_distance(&drain->posed, point, NULL) > 0;
}

KERNEL list_survivors(uint32_t count, GLOBAL const uint32_t *places, GLOBAL uint32_t *order)
{
    const uint32_t i = thread_index();
    if (i < count && places[i + 1] > places[i])
        order[places[i]] = i;
}
