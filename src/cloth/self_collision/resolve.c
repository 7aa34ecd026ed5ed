/* The rounds of self-collision: contacts, the test for crossings, and impact zones as the
 * fail-safe. See docs/methods/self-collision.md. */
#include "cloth/self_collision/resolve.h"

ffx_status ffx_self_collision_resolve(ffx_self_collision *search, ffx_cloth_run *run)
{
    const size_t obstacle_count = run->contact_count;
    search->has_zones = false;
    for (int round = 0; round <= FFX_CROSSING_ROUNDS + FFX_ZONE_ROUNDS; round++) {
        const size_t known = run->contact_count;
        const ffx_collision_test test = round == 0 ? FFX_TEST_PROXIMITY : FFX_TEST_CROSSING;
        FFX_TRY(ffx_self_collision_find_contacts(search, run, test));
        if (run->contact_count == known && !(round == 0 && search->unsafe))
            return FFX_OK;
        if (round <= FFX_CROSSING_ROUNDS) {
            ffx_contacts_correct_motions(run, FFX_CONTACT_SWEEPS);
            continue;
        }
        if (!search->has_zones)
            ffx_zones_reset(&search->zones, run);
        search->has_zones = true;
        if (!ffx_zones_merge(&search->zones, run, known))
            return FFX_OK;
        ffx_zones_average_motion(&search->zones, run, obstacle_count);
    }
    return FFX_OK;
}

void ffx_self_collision_join_velocities(const ffx_self_collision *search, ffx_cloth_run *run)
{
    if (search->has_zones)
        ffx_zones_average_velocity(&search->zones, run);
}
