/* Chooses the particles that packing moves, and runs its iterations. */
#include "sph/packing/packing.h"

#include "bodies/confine.h"
#include "core/memory.h"
#include "sph/solids/collider_math.h"
#include "sph/step.h"

#include <string.h>

/* In spacings from a collider. The outer two layers of the members stay, as does any surface. */
#define MEMBER_RANGE 5.0f
/* In spacings: how far neighbours and solids are listed. The lists serve all iterations. */
#define NEIGHBOUR_RANGE 2.2f
#define SOLID_RANGE 1.5f
/* In spacings. No point within a close packing is this far from every particle. */
#define VOID_RADIUS 0.9f
/* In spacings. In a fill, only the neighbours along the axes are between these distances. Liquid
 * with nearer ones was added too densely, which no packing can mend. */
#define OVERLAPPING 0.7f
#define ADJACENT 1.2f
/* Liquid whose density is everywhere within this share of the rest density fits as it is. */
#define FITTING 0.05f

enum {
    ITERATIONS = 30
};

/* Sets `spare` to 1 for the new particles that are members, counted from the first new one. */
static uint64_t mark_members(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_particles *set = job->set;
    const ffx_attribute *delay = ffx_particles_find_attribute(set, FFX_DELAY_ATTRIBUTE);
    const float reach = MEMBER_RANGE * job->model->spacing;
    const ffx_box domain = box_expand(job->model->interior, job->model->clearance);
    uint64_t count = 0;
    for (size_t k = range.begin; k < range.end; k++) {
        const size_t i = set->admitted + k;
        const ffx_vec3 point = v3_load(set->position, i);
        const bool present = !(delay && delay->columns[0][i] > 0) && box_contains(domain, point);
        const float distance =
            present ? ffx_colliders_distance(&job->solids->colliders, point, reach, NULL, NULL) : 0;
        job->sph->packing.spare[k] = distance > 0 && distance < reach;
        count += job->sph->packing.spare[k];
    }
    return count;
}

static ffx_vec3 start_of(const ffx_sph_job *job, size_t member)
{
    return v3_load(job->set->position, job->sph->packing.members[member]);
}

static void load_members(const ffx_sph_job *job)
{
    for (size_t k = 0; k < job->sph->packing.count; k++)
        v3_store(job->liquid->next_position, k, start_of(job, k));
}

/* Lists the marked particles in the order of their cells, with their neighbours. */
static ffx_status list_members(const ffx_sph_job *job, size_t count)
{
    ffx_sph_packing *packing = &job->sph->packing;
    ffx_sph_liquid *liquid = job->liquid;
    ffx_cells *cells = &job->sph->cells;
    FFX_TRY(ffx_sph_liquid_reserve(job->context, liquid, count));
    FFX_TRY(FFX_RESERVE(job->context, packing->members, count));
    FFX_TRY(FFX_RESERVE(job->context, job->solids->contact_lists, count));
    for (size_t k = 0; packing->count < count; k++)
        if (packing->spare[k])
            packing->members[packing->count++] = (uint32_t)(job->set->admitted + k);
    load_members(job);

    const float range = NEIGHBOUR_RANGE * job->model->spacing;
    FFX_TRY(ffx_cells_build(job->context, cells, liquid->next_position, count, range));
    for (size_t k = 0; k < count; k++)
        packing->spare[k] = packing->members[cells->sort.order[k]];
    memcpy(packing->members, packing->spare, count * sizeof *packing->members);
    load_members(job);
    const ffx_neighbour_search search = {cells, liquid->next_position, liquid->next_position, count,
                                         range};
    return ffx_neighbours_find(job->context, &liquid->neighbours, &search);
}

static bool is_behind_a_contact(const ffx_sph_contact_list *list, ffx_vec3 offset)
{
    for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
        if (c->distance + v3_dot(c->normal, offset) < 0)
            return true;
    return false;
}

/* Drops the neighbours that a thin collider hides from a member. */
static void remove_hidden(const ffx_sph_job *job, size_t member)
{
    const ffx_neighbours *neighbours = &job->liquid->neighbours;
    const size_t count = job->sph->packing.count;
    const ffx_vec3 point = start_of(job, member);
    const ffx_neighbour_list list = ffx_neighbours_of(neighbours, member);
    for (const uint32_t *j = list.begin; j < list.end; j += FFX_GROUP)
        if (*j < count &&
            is_behind_a_contact(job->solids->contact_lists + member,
                                v3_sub(start_of(job, *j), point)) &&
            ffx_colliders_occlude(&job->solids->colliders, point, start_of(job, *j)))
            neighbours->indices[j - neighbours->indices] = (uint32_t)count;
}

/* Whether there is liquid or a solid one spacing from a member along each axis, and it has room. */
static bool is_enclosed(const ffx_sph_job *job, size_t member)
{
    const float spacing = job->model->spacing;
    const int sides = 2 * job->model->dimensions;
    ffx_sph_contact_list contacts = job->solids->contact_lists[member];
    solid_density_of(job->model, &contacts);
    if (is_pinching(&contacts))
        return false;
    uint32_t filled = 0;
    for (int side = 0; side < sides; side++)
        filled |= (uint32_t)is_behind_a_contact(&contacts,
                                                v3_along(side / 2, side % 2 ? -spacing : spacing))
                  << side;
    const ffx_vec3 point = start_of(job, member);
    const ffx_neighbour_list list = ffx_neighbours_of(&job->liquid->neighbours, member);
    for (const uint32_t *j = list.begin; j < list.end; j += FFX_GROUP) {
        if (*j == job->sph->packing.count)
            continue;
        const ffx_vec3 offset = v3_scale(v3_sub(start_of(job, *j), point), 1 / spacing);
        const float distance2 = v3_dot(offset, offset);
        if (distance2 < OVERLAPPING * OVERLAPPING)
            return false;
        for (int side = 0; side < sides; side++) {
            const float along = (side % 2 ? -1.0f : 1.0f) * v3_get(offset, side / 2);
            filled |= (uint32_t)(distance2 - 2 * along + 1 < VOID_RADIUS * VOID_RADIUS) << side;
        }
    }
    return filled == (1u << sides) - 1;
}

/* Lists the contacts, and sets `spare` to 1 for the members that are enclosed. */
static void survey(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    for (size_t k = range.begin; k < range.end; k++) {
        ffx_sph_find_solids_near(job, start_of(job, k), SOLID_RANGE * job->model->spacing,
                                 job->solids->contact_lists + k);
        remove_hidden(job, k);
        job->sph->packing.spare[k] = is_enclosed(job, k);
    }
}

/* A member may move if it and those adjacent are enclosed, so that it lacks no neighbour. */
static void mark_mobile(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_packing *packing = &job->sph->packing;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_neighbour_list list = ffx_neighbours_of(&job->liquid->neighbours, k);
        bool mobile = packing->spare[k];
        for (const uint32_t *j = list.begin; mobile && j < list.end; j += FFX_GROUP)
            mobile =
                *j == packing->count || packing->spare[*j] ||
                v3_distance(start_of(job, *j), start_of(job, k)) > ADJACENT * job->model->spacing;
        job->liquid->interior[k] = mobile;
    }
}

/* The contacts count as planes, which is near enough for so short a move. */
static void feel_solids(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    ffx_sph_liquid *liquid = job->liquid;
    for (size_t k = range.begin; k < range.end; k++) {
        ffx_vec4 added = {0};
        if (job->solids->contact_lists[k].count > 0) {
            ffx_sph_contact_list list = job->solids->contact_lists[k];
            const ffx_vec3 move = v3_sub(v3_load(liquid->next_position, k), start_of(job, k));
            for (ffx_sph_contact *c = list.contacts; c < list.contacts + list.count; c++)
                c->distance += v3_dot(c->normal, move);
            added = solid_density_of(job->model, &list);
        }
        liquid->solid_density[k] = added.w;
        v3_store(liquid->solid_slope, k, added.xyz);
    }
}

static float find_misfit(const ffx_sph_job *job)
{
    const size_t count = job->sph->packing.count;
    ffx_parallel_for(job->context, 0, count, count / 4, feel_solids, job);
    return FFX_DISPATCH(job->context, ffx_sph_find_misfit)(job);
}

/* No move may cross a collider. */
static void confine_moves(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_confinement rules = {job->model->interior, job->model->clearance, false};
    for (size_t k = range.begin; k < range.end; k++) {
        if (job->liquid->interior[k] == 0)
            continue;
        ffx_vec3 point = v3_load(job->liquid->next_position, k), velocity = {0};
        ffx_colliders_confine(&job->solids->colliders, &rules, start_of(job, k), &point, &velocity,
                              NULL);
        v3_store(job->liquid->next_position, k, point);
    }
}

static void swap_positions(const ffx_sph_job *job)
{
    const ffx_sph_packing *packing = &job->sph->packing;
    for (size_t k = 0; k < packing->count; k++)
        for (int axis = 0; axis < 3; axis++)
            FFX_SWAP(job->set->position[axis][packing->members[k]],
                     job->liquid->next_position[axis][k]);
}

ffx_status ffx_sph_pack_new_liquid(const ffx_sph_job *job)
{
    ffx_context *context = job->context;
    const size_t added = job->set->count - job->set->admitted;
    job->sph->packing.count = 0;
    if (added == 0 || job->solids->colliders.count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, job->sph->packing.spare, added));
    const size_t count = ffx_parallel_count(context, 0, added, added, mark_members, job);
    if (count == 0)
        return FFX_OK;
    FFX_TRY(list_members(job, count));
    ffx_parallel_for(context, 0, count, count, survey, job);
    ffx_parallel_for(context, 0, count, count, mark_mobile, job);
    if (find_misfit(job) <= FITTING) {
        job->sph->packing.count = 0;
        return FFX_OK;
    }
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        if (iteration > 0)
            find_misfit(job);
        FFX_DISPATCH(context, ffx_sph_reduce_misfit)(job);
    }
    ffx_parallel_for(context, 0, count, count, confine_moves, job);
    swap_positions(job);
    return FFX_OK;
}

void ffx_sph_undo_packing(const ffx_sph_job *job)
{
    swap_positions(job);
}

void ffx_sph_packing_free(ffx_sph_packing *packing)
{
    ffx_free(packing->members);
    ffx_free(packing->spare);
}
