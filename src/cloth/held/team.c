/* A run's substeps on the CPU. take_substeps is the algorithm. */
#include "cloth/held/team.h"

#include "core/memory.h"

ffx_status ffx_cloth_team_reserve(ffx_cloth_team *team, const ffx_cloth_run *run)
{
    if (run->member_count > team->row_capacity) {
        FFX_TRY(FFX_GROW(run->context, team->rows, run->member_count));
        team->row_capacity = run->member_count;
    }
    return FFX_RESERVE(run->context, team->jobs, run->member_count);
}

void ffx_cloth_team_free(ffx_cloth_team *team)
{
    for (size_t m = 0; m < team->row_capacity; m++)
        ffx_held_rows_free(&team->rows[m]);
    ffx_held_batches_free(&team->batches);
    ffx_sort_free(&team->contacts);
    ffx_free(team->rows);
    ffx_free(team->jobs);
    ffx_free(team->keys);
}

/* Before the substeps */

/* A team is numbered as its only member, or as the member count for those that touch others. */
static size_t team_of(const ffx_cloth_run *run, size_t member)
{
    return run->members[member].touches_others ? run->member_count : member;
}

static ffx_status sort_contacts(ffx_cloth_team *team, const ffx_cloth_run *run)
{
    FFX_TRY(FFX_RESERVE(run->context, team->keys, run->contact_count));
    for (size_t c = 0; c < run->contact_count; c++) {
        const ffx_cloth_contact *contact = &run->contacts[c];
        const uint32_t member = run->member_of[contact->vertex[0]];
        const bool alone = contact->count == 1 && !ffx_contact_is_two_way(contact);
        team->keys[c] = alone ? member : (uint32_t)(run->member_count + team_of(run, member));
    }
    return ffx_sort_by_key(run->context, &team->contacts, team->keys, run->contact_count,
                           2 * run->member_count + 1);
}

static size_t count_with_key(const ffx_cloth_team *team, const ffx_cloth_run *run, size_t key,
                             const uint32_t **contacts)
{
    if (run->contact_count == 0)
        return 0;
    *contacts = team->contacts.order + team->contacts.start[key];
    return team->contacts.start[key + 1] - team->contacts.start[key];
}

static ffx_status join(ffx_cloth_team *team, const ffx_cloth_run *run, size_t m,
                       const ffx_vec3 *force)
{
    const ffx_cloth_member *member = &run->members[m];
    ffx_cloth *cloth = member->cloth;
    const uint32_t *contacts = NULL;
    const size_t count = count_with_key(team, run, m, &contacts);
    cloth->stages.last_lap = ffx_clock(); /* The time since the last run was spent elsewhere. */
    FFX_TRY(ffx_held_rows_lay_out(&team->rows[m], run, member, contacts, count));
    ffx_stages_lap(&cloth->stages, FFX_CLOTH_STAGE_CONTACT);
    FFX_DISPATCH(run->context, ffx_cloth_find_loads)
    (cloth, force ? force + member->first : NULL, (float)member->plan.duration);
    ffx_stages_lap(&cloth->stages, FFX_CLOTH_STAGE_LOADS);
    team->jobs[team->job_count++] = (ffx_substep_job){.cloth = cloth,
                                                      .plan = member->plan,
                                                      .rows = &team->rows[m],
                                                      .falls_freely = run->contact_count == 0};
    return FFX_OK;
}

/* After the substeps */

/* The member that has the contact's collider as its own, or NULL if that is the liquid's. */
static ffx_cloth_member *owner_of(const ffx_cloth_run *run, const ffx_cloth_contact *contact)
{
    ffx_cloth_member *member = &run->members[run->member_of[contact->vertex[0]]];
    const ffx_colliders *own = &member->cloth->colliders;
    const uintptr_t offset = (uintptr_t)contact->collider - (uintptr_t)own->items;
    return offset < own->count * sizeof *own->items ? member : NULL;
}

/* The pins' impulse is found as what the tethered vertices did not keep of their loads, so that of
 * contacts counts as a load. */
static void load_pins(const ffx_cloth_run *run, const ffx_cloth_contact *contact, ffx_vec3 impulse)
{
    for (uint32_t k = 0; k < contact->count; k++) {
        const ffx_cloth_member *member = &run->members[run->member_of[contact->vertex[k]]];
        ffx_cloth *cloth = member->cloth;
        const uint32_t i = contact->vertex[k] - member->first;
        if (cloth->pin_count > 0 && cloth->tethers.of_vertex[i].length < INFINITY)
            cloth->reaction[i].xyz =
                v3_add_scaled(cloth->reaction[i].xyz, impulse, contact->weight[k]);
    }
}

/* Passes the impulses of a row or a batch on to pins and colliders. `masses` is NULL for a row. */
static void pass_impulses(const ffx_cloth_run *run, const ffx_held_lanes *lanes,
                          const float *masses)
{
    for (size_t lane = 0; lane < FFX_GROUP; lane++) {
        const ffx_vec3 change =
            v3(lanes->change[0][lane], lanes->change[1][lane], lanes->change[2][lane]);
        if (!lanes->contact[lane] || v3_equals(change, v3_all(0)))
            continue;
        const ffx_cloth_contact *contact = &run->contacts[lanes->contact[lane] - 1];
        const ffx_vec3 impulse = v3_scale(change, masses ? masses[lane] : contact->mass);
        load_pins(run, contact, impulse);
        if (!contact->collider)
            continue;
        const ffx_spatial back =
            ffx_impulse_at(&contact->collider->posed, contact->point, v3_scale(impulse, -1));
        if (ffx_contact_is_two_way(contact) && !owner_of(run, contact))
            ffx_collider_apply_late_impulse(contact->collider, &back);
        else
            ffx_collider_apply_impulse(contact->collider, &back);
    }
}

/* A cloth's own bodies take the way that the substeps found for them. A liquid's have been placed
 * by the liquid, and stay. */
static void shift_bodies(const ffx_held_batches *batches, ffx_cloth_run *run)
{
    for (const ffx_held_batch *batch = batches->items; batch < batches->items + batches->count;
         batch++)
        for (size_t lane = 0; batch->body && lane < batch->count; lane++) {
            ffx_cloth_contact *contact = &run->contacts[batch->lanes.contact[lane] - 1];
            ffx_held_body *body = &batches->bodies[batch->body - 1];
            body->owner = owner_of(run, contact);
            if (!body->owner)
                continue;
            const ffx_vec3 way = spatial32_velocity_at(
                body->way, v3_sub(contact->point, body->collider->posed.position));
            contact->point = v3_add(contact->point, way);
            contact->separation -= v3_dot(way, contact->normal);
        }
    for (size_t k = 0; k < batches->body_count; k++) {
        const ffx_held_body *body = &batches->bodies[k];
        if (!body->owner)
            continue;
        body->owner->body_has_strayed |= ffx_reach_of_way(body->collider, body->way) >
                                         FFX_STRAY_DISTANCE * body->owner->thickness;
        ffx_collider_shift(body->collider, body->way);
    }
}

static void release_contacts(const ffx_cloth_team *team, ffx_cloth_run *run)
{
    for (const ffx_substep_job *job = team->jobs; job < team->jobs + team->job_count; job++)
        for (size_t row = 0; row < job->rows->count; row++)
            pass_impulses(run, &job->rows->items[row], NULL);
    for (size_t k = 0; k < team->batches.count; k++)
        pass_impulses(run, &team->batches.items[k].lanes, team->batches.items[k].mass);
    shift_bodies(&team->batches, run);
}

/* The substeps */

static ffx_status take_substeps(const ffx_cloth_team *team, const ffx_context *context)
{
    ffx_substep_job *const first = team->jobs, *const end = first + team->job_count;
    const float h = first->plan.length;
    for (ffx_substep_job *job = first; job < end; job++)
        FFX_DISPATCH(context, ffx_cloth_begin_substeps)(job);
    for (uint32_t substep = 0; substep < first->plan.count; substep++) {
        for (ffx_substep_job *job = first; job < end; job++)
            FFX_DISPATCH(context, ffx_cloth_solve_fabric)(job);
        if (team->batches.count > 0)
            FFX_DISPATCH(context, ffx_hold_batches)(&team->batches, h * (float)substep, h);
        for (ffx_substep_job *job = first; job < end; job++)
            FFX_DISPATCH(context, ffx_cloth_finish_substep)(job);
    }
    for (ffx_substep_job *job = first; job < end; job++) {
        if (!FFX_DISPATCH(context, ffx_cloth_end_substeps)(job)) {
            ffx_cloth_undo_run(job->cloth);
            return ffx_cloth_fail_unstable(job->cloth->advanced, h);
        }
        ffx_cloth_advance_pin_targets(job->cloth, job->plan.duration);
    }
    return FFX_OK;
}

static ffx_status run_team(ffx_cloth_team *team, ffx_cloth_run *run, size_t number,
                           const ffx_vec3 *force)
{
    const bool alone = number < run->member_count;
    team->job_count = 0;
    for (size_t m = alone ? number : 0; m < (alone ? number + 1 : run->member_count); m++)
        if (team_of(run, m) == number)
            FFX_TRY(join(team, run, m, force));
    if (team->job_count == 0)
        return FFX_OK;

    const double start = ffx_clock();
    const uint32_t *contacts = NULL;
    const size_t count = count_with_key(team, run, run->member_count + number, &contacts);
    FFX_TRY(ffx_held_batches_lay_out(&team->batches, run, contacts, count));
    FFX_TRY(take_substeps(team, run->context));
    release_contacts(team, run);
    const double seconds = (ffx_clock() - start) / (double)team->job_count;
    for (size_t k = 0; k < team->job_count; k++)
        team->jobs[k].cloth->stages.seconds[FFX_CLOTH_STAGE_SPRINGS] += seconds;
    return FFX_OK;
}

ffx_status ffx_cloth_take_substeps(ffx_cloth_team *team, ffx_cloth_run *run, const ffx_vec3 *force)
{
    if (run->contact_count > 0)
        FFX_TRY(sort_contacts(team, run));
    for (size_t number = 0; number <= run->member_count; number++)
        FFX_TRY(run_team(team, run, number, force));
    return FFX_OK;
}
