/* Apart from tension.cl, because the queries take seconds to compile. */
#include "bodies/colliders.clh"

#include "math/wide.clh"
#include "sph/collider_math.h"

/* Lists the walls too. Contact k of place i is at k * count + i. */
KERNEL look_round(ffx_sph_model model, float sight, uint32_t count, GLOBAL ffx_collider *items,
                  uint32_t collider_count, GLOBAL const ffx_vec4 *places,
                  GLOBAL ffx_sph_contact *contacts, GLOBAL uint32_t *contact_counts)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const ffx_colliders colliders = {items, collider_count};
    ffx_sph_shore shore;
    look_for_solids(&model, &colliders, places[i].xyz, sight, &shore);
    for (size_t k = 0; k < shore.count; k++)
        contacts[k * count + i] = shore.contacts[k];
    contact_counts[i] = shore.count;
}
