/* The rounds of self-collision: contacts, the test for crossings, and impact zones as the
 * fail-safe. See docs/methods/self-collision.md. */
#include "cloth/self_collision/resolve.h"

/* Joins the patches of each pair in which the last search found a hit. False if that joined
 * nothing new. */
static bool join_patches(const ffx_self_collision *search)
{
    bool merged = false;
    for (const ffx_patch_pair *pair = search->pairs; pair < search->pairs + search->pair_count;
         pair++) {
        const ffx_patch_state *both[2] = {&search->patches[pair->a], &search->patches[pair->b]};
        for (int side = 0; side < 2 && pair->hit; side++)
            for (uint32_t k = 0; k < both[side]->patch->vertex_count; k++)
                merged |= ffx_zones_join(
                    &search->zones, both[0]->member->first + both[0]->patch->vertices[0],
                    both[side]->member->first + both[side]->patch->vertices[k]);
    }
    return merged;
}

ffx_status ffx_self_collision_resolve(ffx_self_collision *search, ffx_cloth_run *run)
{
    const size_t obstacle_count = run->obstacle_count;
    search->has_zones = false;
    for (int round = 1;; round++) {
        const size_t known = run->contact_count;
        FFX_TRY(ffx_self_collision_find_contacts(search, run, FFX_TEST_CROSSING));
        if (run->contact_count == known)
            return FFX_OK;
        if (round <= FFX_CROSSING_ROUNDS) {
            ffx_contacts_correct_motions(run, FFX_CONTACT_SWEEPS);
            continue;
        }
        if (!search->has_zones)
            ffx_zones_reset(&search->zones, run);
        search->has_zones = run->corrected = true;
        bool merged = ffx_zones_merge(&search->zones, run, known);
        if (round > FFX_CROSSING_ROUNDS + FFX_FINE_ZONE_ROUNDS)
            merged |= join_patches(search);
        if (!merged)
            return FFX_OK;
        ffx_zones_average_motion(&search->zones, run, obstacle_count);
    }
}

void ffx_self_collision_join_velocities(const ffx_self_collision *search, ffx_cloth_run *run)
{
    if (search->has_zones)
        ffx_zones_average_velocity(&search->zones, run);
}
