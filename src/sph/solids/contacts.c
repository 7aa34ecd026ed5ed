/* Finds the planes that stand for the solids near each particle, on the CPU. */
#include "core/memory.h"
#include "sph/pressure/jacobian_math.h"
#include "sph/solids/collider_math.h"
#include "sph/solids/occlusion.h"

#include <string.h>

void ffx_sph_find_solids_near(const ffx_sph_job *job, ffx_vec3 point, float reach,
                              ffx_sph_contact_list *list)
{
    find_solids_near(job->model, &job->solids->colliders, point, reach, list);
}

typedef struct contact_job {
    const ffx_sph_job *job;
    ffx_blocks blocks;
    uint32_t *first;      /* Per block: its number of contact lists, and then its first one. */
    uint32_t *touching;   /* Per block: its number of lists that are not empty. */
    uint32_t *sides;      /* Per block: the sides_of its lists together. */
    float *free_distance; /* NULL if there are no colliders. */
} contact_job;

/* Sets solid_density to 1 for particles that may be in contact and to 0 for others, and counts the
 * former in `first`. */
static void mark_near_solids(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const contact_job *search = opaque;
    const ffx_sph_model *model = search->job->model;
    ffx_box inner = box_expand(model->config.domain, -model->spacing);
    if (model->dimensions == 2)
        inner.lower.z = inner.upper.z = 0;
    const float x0 = inner.lower.x, y0 = inner.lower.y, z0 = inner.lower.z;
    const float x1 = inner.upper.x, y1 = inner.upper.y, z1 = inner.upper.z;

    float *const *position = search->job->set->position;
    const float *x = position[0], *y = position[1], *z = position[2];
    /* Without colliders, any array and a test that never holds keep the loop free of branches. */
    const float *distance = search->free_distance ? search->free_distance : x;
    const float least = search->free_distance ? contact_range(model) : -INFINITY;
    float *marks = search->job->liquid->solid_density;
    const ffx_range range = ffx_block(search->blocks, block);
    int count = 0;
    FFX_VECTORIZE_SUM(count)
    for (size_t i = range.begin; i < range.end; i++) {
        const int is_near = (x[i] < x0) | (x[i] > x1) | (y[i] < y0) | (y[i] > y1) | (z[i] < z0) |
                            (z[i] > z1) | (distance[i] < least);
        marks[i] = (float)is_near;
        count += is_near;
    }
    search->first[block] = (uint32_t)count;
}

/* Fills the lists of the marked particles, and sets solid_density and solid_slope. */
static void list_contacts(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const contact_job *search = opaque;
    const ffx_sph_model *model = search->job->model;
    const ffx_particles *set = search->job->set;
    const ffx_sph_liquid *liquid = search->job->liquid;
    const ffx_sph_solids *solids = search->job->solids;
    float *free_distance = search->free_distance;
    const ffx_range range = ffx_block(search->blocks, block);
    for (int axis = 0; axis < 3; axis++)
        memset(liquid->solid_slope[axis] + range.begin, 0,
               (range.end - range.begin) * sizeof(float));

    ffx_sph_contact_list *list = solids->contact_lists + search->first[block];
    const ffx_sph_contact_list *end = solids->contact_lists + search->first[block + 1];
    uint32_t touching = 0, sides = 0;
    for (size_t i = range.begin; list < end; i++) {
        if (liquid->solid_density[i] == 0)
            continue;
        const ffx_vec3 point = v3_load(set->position, i);
        list->particle = (uint32_t)i;
        list->count = 0;
        add_walls(model, list, point);
        if (free_distance && free_distance[i] < contact_range(model))
            free_distance[i] = add_colliders(model, &solids->colliders, list, point);
        touching += list->count > 0;
        sides |= sides_of(list);
        const ffx_vec4 added = solid_density_of(model, list);
        if (is_pinching(list++))
            liquid->previous_pressure->columns[0][i] = 0;
        liquid->solid_density[i] = added.w;
        v3_store(liquid->solid_slope, i, added.xyz);
    }
    search->touching[block] = touching;
    search->sides[block] = sides;
}

static void find_mass_ratios(const ffx_sph_job *job)
{
    const ffx_sph_solids *solids = job->solids;
    memset(solids->mass_ratio, 0, solids->colliders.count * sizeof *solids->mass_ratio);
    for (size_t k = 0; k < solids->contact_list_count; k++) {
        const ffx_sph_contact_list *list = &solids->contact_lists[k];
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
            if (c->collider != FFX_SPH_WALL)
                solids->mass_ratio[c->collider] +=
                    mass_ratio_from(job->model, &solids->colliders.items[c->collider], *c,
                                    v3_load(job->set->position, list->particle));
    }
}

/* Sets the occlusion plane of each particle that touches a thin collider, and returns their
 * number. */
static uint64_t set_planes(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    uint64_t count = 0;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &job->solids->contact_lists[k];
        const ffx_sph_contact *thin = thin_contact(job->model, &job->solids->colliders, list,
                                                   v3_load(job->set->position, list->particle));
        if (thin)
            ffx_sph_set_plane(job->liquid, list->particle, thin->normal, thin->distance);
        count += thin != NULL;
    }
    return count;
}

static void remove_occluded_pairs(const ffx_sph_job *job)
{
    const size_t lists = job->solids->contact_list_count;
    ffx_sph_clear_planes(job->liquid, job->set->count);
    if (ffx_parallel_count(job->context, 0, lists, lists, set_planes, job) > 0)
        FFX_DISPATCH(job->context, ffx_sph_remove_occluded_pairs)(job, NULL);
}

ffx_status ffx_sph_find_solid_contacts(ffx_sph_job *job)
{
    ffx_context *context = job->context;
    ffx_sph_solids *solids = job->solids;
    const size_t count = job->set->count;
    uint32_t first[FFX_MAX_BLOCKS + 1] = {0}, touching[FFX_MAX_BLOCKS], sides[FFX_MAX_BLOCKS];
    const contact_job search = {job,   ffx_blocks_of(count, FFX_SPH_BLOCK),
                                first, touching,
                                sides, solids->colliders.count > 0 ? solids->free_distance : NULL};
    ffx_parallel_tasks(context, search.blocks.count, count / 4, mark_near_solids, &search);

    solids->contact_list_count = 0;
    const size_t lists = ffx_prefix_sum(context, first, search.blocks.count + 1);
    /* An array gets headroom only when it grows, so let even its first size be a growth. */
    FFX_TRY(FFX_RESERVE(context, solids->contact_lists, 0));
    FFX_TRY(FFX_RESERVE(context, solids->contact_lists, lists));
    solids->contact_list_count = lists;
    ffx_parallel_tasks(context, search.blocks.count, count, list_contacts, &search);
    job->sph->stats.contacts = (uint32_t)ffx_prefix_sum(context, touching, search.blocks.count);
    solids->sides = 0;
    for (size_t block = 0; block < search.blocks.count; block++)
        solids->sides |= sides[block];

    if (solids->colliders.body_count > 0)
        find_mass_ratios(job);
    if (job->searched && solids->colliders.count > 0)
        remove_occluded_pairs(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_SOLIDS);
    return FFX_OK;
}
