/* Collisions after Bridson, Fedkiw and Anderson 2002, "Robust treatment of collisions, contact and
 * friction for cloth animation". The springs have proposed a straight motion for each vertex.
 * Contacts correct it, a continuous test finds what would still cross, and impact zones are the
 * fail-safe. Unlike in the paper, motions and velocities are corrected separately, by projected
 * Gauss-Seidel. See docs/methods/cloth-collisions.md. */
#include "cloth/collision/collide.h"

#include "core/memory.h"

#include <string.h>

ffx_status ffx_cloth_collisions_begin_step(ffx_cloth_collisions *collisions,
                                           const ffx_cloth_run *run)
{
    ffx_cloth_collisions_forget(collisions);
    return ffx_self_collision_begin_step(&collisions->search, run);
}

void ffx_cloth_collisions_forget(ffx_cloth_collisions *collisions)
{
    ffx_self_collision_forget(&collisions->search);
    collisions->run_number++;
}

void ffx_cloth_collisions_free(ffx_cloth_collisions *collisions)
{
    for (size_t k = 0; k < collisions->cache_count; k++)
        ffx_free(collisions->caches[k].planes);
    ffx_free(collisions->caches);
    ffx_self_collision_free(&collisions->search);
}

/* Finds a member's contacts with a list of colliders. Their plane caches begin at `*first_cache`,
 * which is advanced past them. */
static ffx_status find_collider_contacts(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                                         const ffx_cloth_member *member, ffx_box bounds,
                                         const ffx_colliders *colliders, ffx_time_span time,
                                         size_t *first_cache)
{
    const size_t end = *first_cache + colliders->count;
    if (end > collisions->cache_count) {
        FFX_TRY(FFX_GROW(run->context, collisions->caches, end));
        collisions->cache_count = end;
    }
    bounds = box_expand(bounds, 2 * member->thickness);
    for (uint32_t cursor = 0, k; ffx_colliders_next(colliders, bounds, &cursor, &k);)
        FFX_TRY(ffx_find_collider_contacts(run, member, collisions->run_number,
                                           &colliders->items[k], time,
                                           &collisions->caches[*first_cache + k]));
    *first_cache = end;
    return FFX_OK;
}

static ffx_status find_obstacle_contacts(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                                         ffx_time_span time, const ffx_surroundings *around)
{
    size_t cache = 0;
    collisions->run_number++;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth_member *member = &run->members[m];
        const ffx_colliders *own = &member->cloth->colliders;
        if (!around && own->count == 0)
            continue;
        const ffx_box bounds = ffx_member_bounds(run, member);
        if (around)
            FFX_TRY(ffx_find_wall_contacts(run, member, bounds, around->domain));
        FFX_TRY(find_collider_contacts(collisions, run, member, bounds, own, time, &cache));
        if (around && around->colliders) {
            const ffx_time_span theirs = {around->elapsed + time.begin, around->elapsed + time.end};
            FFX_TRY(find_collider_contacts(collisions, run, member, bounds, around->colliders,
                                           theirs, &cache));
        }
    }
    return FFX_OK;
}

/* Solves the contacts for velocities, and leaves each vertex's impulse in run->impulse. */
static void correct_velocities(ffx_cloth_run *run, const ffx_self_collision *search)
{
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        memcpy(run->velocity + run->members[m].first, cloth->velocity,
               cloth->vertex_count * sizeof *run->velocity);
    }
    memset(run->impulse, 0, run->vertex_count * sizeof *run->impulse);
    ffx_self_collision_join_velocities(search, run);
    ffx_contacts_correct_velocities(run, FFX_CONTACT_SWEEPS);
}

static void apply_corrections(const ffx_cloth_run *run)
{
    for (size_t m = 0; m < run->member_count; m++) {
        ffx_cloth *cloth = run->members[m].cloth;
        for (size_t i = 0, at = run->members[m].first; i < cloth->vertex_count; i++, at++) {
            if (run->start[at].w > 0)
                cloth->position[i].xyz = v3_add(run->start[at].xyz, run->motion[at].xyz);
            ffx_cloth_apply_impulse(cloth, i, run->impulse[at].xyz);
        }
    }
}

ffx_status ffx_cloth_collide(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                             ffx_time_span time, const ffx_surroundings *around,
                             ffx_collision_summary *summary)
{
    run->length = (float)(time.end - time.begin);
    run->contact_count = 0;
    FFX_TRY(find_obstacle_contacts(collisions, run, time, around));
    ffx_contacts_correct_motions(run, FFX_OBSTACLE_SWEEPS);
    FFX_TRY(ffx_self_collision_resolve(&collisions->search, run));
    *summary = (ffx_collision_summary){run->contact_count > 0, ffx_contacts_deepest(run)};
    if (summary->in_contact) {
        correct_velocities(run, &collisions->search);
        apply_corrections(run);
    }
    return FFX_OK;
}
