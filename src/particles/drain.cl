/* Stream compaction of the particles outside a shape: flag, scan, then list. */
#include "bodies/colliders.clh"

#include "particles/columns.h"
#include "particles/particles_kernels.h"

/* One extra thread clears the element that the prefix sum fills with the total. */
FFX_DEVICE_KERNEL(mark_survivors)
{
    const uint32_t i = thread_index();
    if (i == count)
        survives[i] = 0;
    if (i >= count)
        return;
    const ffx_vec3 point =
        ffx_particle_vector((ffx_particle_row){state + i, stride}, FFX_POSITION_COLUMN);
    survives[i] = ffx_posed_distance(&drain->posed, point, NULL) > 0;
}

FFX_DEVICE_KERNEL(list_survivors)
{
    const uint32_t i = thread_index();
    if (i < count && new_indices[i + 1] > new_indices[i])
        order[new_indices[i]] = i;
}
