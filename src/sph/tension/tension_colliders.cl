/* Finds the solids within the range of surface tension. It is apart from tension.cl because the
 * queries take seconds to compile. */
#include "bodies/colliders.clh"

#include "math/wide.clh"
#include "sph/solids/collider_math.h"
#include "sph/tension/tension_kernels.h"

/* Lists the contacts with colliders and walls. Contact k of sorted particle i is at k * count +
 * i. */
FFX_DEVICE_KERNEL(find_solids)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const ffx_colliders colliders = {items, collider_count};
    ffx_sph_contact_list list;
    find_solids_near(&model, &colliders, positions[i].xyz, range, &list);
    for (size_t k = 0; k < list.count; k++)
        contacts[k * count + i] = list.contacts[k];
    contact_counts[i] = list.count;
}
