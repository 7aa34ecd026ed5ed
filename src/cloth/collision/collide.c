/* The collisions of a run. Contacts are found ahead, from the motion that the velocities predict,
 * and the substeps hold them. What is left is corrected after Bridson, Fedkiw and Anderson 2002,
 * "Robust treatment of collisions, contact and friction for cloth animation": a continuous test
 * finds what would still cross, and impact zones are the fail-safe. See
 * docs/methods/cloth-collisions.md. */
#include "cloth/collision/collide.h"

#include "cloth/obstacles/pinch_math.h"
#include "math/wide.h"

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
    collisions->obstacles.run_number++;
}

void ffx_cloth_collisions_free(ffx_cloth_collisions *collisions)
{
    ffx_obstacle_search_free(&collisions->obstacles);
    ffx_self_collision_free(&collisions->search);
}

/* Before the substeps */

static void predict_motions(const ffx_cloth_run *run, const ffx_cloth_member *member)
{
    const ffx_cloth *cloth = member->cloth;
    memcpy(run->start + member->first, cloth->position, cloth->vertex_count * sizeof *run->start);
    memset(run->flags + member->first, 0, cloth->vertex_count * sizeof *run->flags);
    float *motion = &run->motion[member->first].xyz.x;
    const float *velocity = &cloth->velocity->xyz.x, length = run->length;
    for (size_t i = 0; i < 4 * cloth->vertex_count; i += 4)
        quad_store(motion + i, quad_load(velocity + i) * length);
}

static void flag_caught_vertices(const ffx_cloth_run *run, const ffx_cloth_member *member)
{
    const ffx_cloth *cloth = member->cloth;
    for (size_t s = 0; s < cloth->springs.count; s++) {
        const ffx_spring spring = cloth->springs.list[s];
        const float length =
            v3_distance(cloth->position[spring.a].xyz, cloth->position[spring.b].xyz);
        const float strain = spring.rest_length > 0 ? length / spring.rest_length - 1 : 0;
        const uint32_t flags = ffx_flags_of_strain(strain, cloth->strain_limit);
        run->flags[member->first + spring.a] |= flags;
        run->flags[member->first + spring.b] |= flags;
    }
}

static void find_touching_members(const ffx_cloth_run *run)
{
    for (size_t c = run->obstacle_count; c < run->contact_count && run->member_count > 1; c++) {
        const uint32_t *vertex = run->contacts[c].vertex;
        const uint32_t a = run->member_of[vertex[0]];
        const uint32_t b = run->member_of[vertex[run->contacts[c].count - 1]];
        if (a != b)
            run->members[a].touches_others = run->members[b].touches_others = true;
    }
}

ffx_status ffx_cloth_find_contacts(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                                   const ffx_surroundings *around)
{
    for (size_t m = 0; m < run->member_count; m++) {
        predict_motions(run, &run->members[m]);
        if (ffx_cloth_may_be_caught(run->members[m].cloth))
            flag_caught_vertices(run, &run->members[m]);
    }
    FFX_TRY(ffx_find_obstacle_contacts(&collisions->obstacles, run, around, false));
    ffx_contacts_let_through(run, 0);
    FFX_TRY(ffx_self_collision_find_contacts(&collisions->search, run, FFX_TEST_PROXIMITY));
    find_touching_members(run);
    return FFX_OK;
}

/* After the substeps */

/* Replaces the predicted motions by the real ones, and flags the vertices that strayed. */
static void measure_motions(const ffx_cloth_run *run, ffx_cloth_member *member)
{
    const ffx_vec4 *position = member->cloth->position, *start = run->start + member->first;
    ffx_vec4 *motion = run->motion + member->first;
    const float thickness = member->thickness;
    for (size_t i = 0, count = member->cloth->vertex_count; i < count; i++) {
        const ffx_vec3 real = v3_sub(position[i].xyz, start[i].xyz);
        if (member->body_has_strayed || ffx_has_strayed(real, motion[i].xyz, thickness)) {
            run->flags[member->first + i] |= FFX_VERTEX_STRAYED;
            member->has_strayed = true;
        }
        motion[i].xyz = real;
    }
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
        ffx_cloth_slacken(cloth);
        for (size_t i = 0, at = run->members[m].first; i < cloth->vertex_count; i++, at++) {
            const ffx_vec4 start = run->start[at];
            const ffx_vec3 end = v3_add(start.xyz, run->motion[at].xyz);
            if (start.w > 0)
                cloth->position[i].xyz = v3_is_finite(end) ? end : start.xyz;
            if (v3_is_finite(v3_scale(run->impulse[at].xyz, start.w)))
                ffx_cloth_apply_impulse(cloth, i, run->impulse[at].xyz);
        }
    }
}

ffx_status ffx_cloth_correct_run(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                                 const ffx_surroundings *around)
{
    for (size_t m = 0; m < run->member_count; m++)
        measure_motions(run, &run->members[m]);
    const size_t held = run->obstacle_count;
    FFX_TRY(ffx_find_obstacle_contacts(&collisions->obstacles, run, around, true));
    ffx_contacts_let_through(run, held);
    ffx_contacts_loosen(run);
    run->corrected = false;
    ffx_contacts_correct_motions(run, FFX_CONTACT_SWEEPS);
    FFX_TRY(ffx_self_collision_resolve(&collisions->search, run));
    if (run->corrected) {
        correct_velocities(run, &collisions->search);
        apply_corrections(run);
    }
    return FFX_OK;
}
