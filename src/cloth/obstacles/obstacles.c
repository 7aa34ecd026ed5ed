/* Finds the contacts of vertices, edges and faces with walls and colliders, on the CPU. */
#include "cloth/obstacles/obstacles.h"

#include "cloth/obstacles/span_math.h"
#include "cloth/obstacles/wall_math.h"
#include "core/memory.h"
#include "math/wide.h"

/* Bounds the member's vertices throughout the run, and what they may touch. */
static ffx_box bounds_of(const ffx_cloth_run *run, const ffx_cloth_member *member)
{
    quad lower = INFINITY - (quad){0}, upper = -lower;
    for (size_t i = 0; i < member->cloth->vertex_count; i++) {
        if (member->cloth->mass[i] == 0)
            continue;
        const quad start = quad_load(&run->start[member->first + i].xyz.x);
        const quad end = start + quad_load(&run->motion[member->first + i].xyz.x);
        lower = quad_min(quad_min(start, end), lower);
        upper = quad_max(quad_max(start, end), upper);
    }
    return box_expand((ffx_box){v3(lower[0], lower[1], lower[2]), v3(upper[0], upper[1], upper[2])},
                      2 * member->thickness);
}

/* Walls */

/* Finds the contacts with one wall, the plane normal . p = level. */
static ffx_status find_wall_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                     ffx_vec3 normal, float level, bool again)
{
    for (uint32_t i = 0, at = member->first; i < member->cloth->vertex_count; i++, at++) {
        ffx_found_contact contact = {.vertex = {i}, .friction = member->cloth->config.friction};
        if (ffx_meets_wall(normal, level, member->thickness, run->start[at], &run->flags[at], again,
                           &run->motion[at].xyz, &contact))
            FFX_TRY(ffx_contacts_add_found(run, member, &contact, 1, NULL));
    }
    return FFX_OK;
}

static ffx_status find_domain_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                       ffx_box bounds, ffx_box domain, bool again)
{
    for (int axis = 0; axis < 3; axis++) {
        const float lower = v3_get(domain.lower, axis), upper = v3_get(domain.upper, axis);
        if (v3_get(bounds.lower, axis) < lower)
            FFX_TRY(find_wall_contacts(run, member, v3_along(axis, 1), lower, again));
        if (v3_get(bounds.upper, axis) > upper)
            FFX_TRY(find_wall_contacts(run, member, v3_along(axis, -1), -upper, again));
    }
    return FFX_OK;
}

/* Colliders */

/* A cloth and a collider. Its items are the vertices, or the edges and then the faces. */
typedef struct collider_job {
    collider_pair pair;
    const ffx_cloth *cloth;
    bool known; /* The planes are from the last run. */
    ffx_blocks blocks;
    ffx_found_contact *found;
    uint32_t *counts; /* Per block. */
} collider_job;

static void search_vertices(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const collider_job *job = opaque;
    const collider_pair pair = job->pair;
    const ffx_range range = ffx_block(job->blocks, block);
    ffx_found_contact *const first = job->found + range.begin, *next = first;
    for (size_t i = range.begin; i < range.end; i++)
        if (job->cloth->mass[i] > 0)
            next += find_vertex_contact(&pair, (uint32_t)i, job->known, next);
    job->counts[block] = (uint32_t)(next - first);
}

static void search_spans(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const collider_job *job = opaque;
    const collider_pair pair = job->pair;
    const ffx_cloth_topology *topology = &job->cloth->topology;
    const ffx_range range = ffx_block(job->blocks, block);
    const size_t edges = topology->edge_count;
    ffx_found_contact *const first = job->found + range.begin, *next = first;
    for (size_t k = range.begin; k < min_z(range.end, edges); k++)
        next += find_edge_contact(&pair, topology->edges[k].a, topology->edges[k].b, next);
    for (size_t k = max_z(range.begin, edges); k < range.end; k++)
        next += find_face_contact(&pair, topology->triangles[k - edges], next);
    job->counts[block] = (uint32_t)(next - first);
}

static ffx_status search_items(ffx_obstacle_search *search, ffx_cloth_run *run,
                               const ffx_cloth_member *member, collider_job job, size_t count,
                               void (*task)(const void *job, size_t block, size_t worker))
{
    uint32_t counts[FFX_MAX_BLOCKS];
    FFX_TRY(FFX_RESERVE(run->context, search->found, count));
    job.blocks = ffx_blocks_of(count, 128);
    job.found = search->found;
    job.counts = counts;
    ffx_parallel_tasks(run->context, job.blocks.count, job.pair.again ? count / 8 : count, task,
                       &job);
    for (size_t block = 0; block < job.blocks.count; block++)
        FFX_TRY(ffx_contacts_add_found(run, member, job.found + ffx_block(job.blocks, block).begin,
                                       counts[block], job.pair.collider));
    return FFX_OK;
}

/* Whether a collider is so round that no span of the cloth sags far enough to need a contact. A
 * triangle with sides of L sinks L^2 / 6 R into a sphere that its corners lie on. */
static bool is_gentle(const collider_pair *pair, const ffx_cloth_member *member)
{
    const ffx_shape_geometry *geometry = ffx_posed_geometry(&pair->collider->posed);
    const float longest =
        member->cloth->packed.longest_spring * (1 + 2 * member->cloth->strain_limit);
    return geometry->kind == FFX_SHAPE_CAPSULE && member->cloth->strain_limit > 0 &&
           member->cloth->overstrain == 0 &&
           longest * longest < 6 * geometry->radius * SPAN_MARGIN * pair->thickness;
}

static ffx_status find_collider_contacts(ffx_obstacle_search *search, ffx_cloth_run *run,
                                         const ffx_cloth_member *member, ffx_collider *collider,
                                         double begin, ffx_plane_cache *cache, bool again)
{
    const ffx_cloth *cloth = member->cloth;
    const bool known = cache->planes && cache->run_number + !again == search->run_number;
    FFX_TRY(FFX_RESERVE(run->context, cache->planes, cloth->vertex_count));
    collider_job job = {.pair = pair_with_collider(collider, (float)begin, run->length,
                                                   member->thickness, cloth->patches.mean_edge),
                        .cloth = cloth,
                        .known = known};
    keep_planes_from_spinning(&job.pair);
    job.pair.friction = cloth->config.friction;
    job.pair.start = run->start + member->first;
    job.pair.motion = run->motion + member->first;
    job.pair.flags = run->flags + member->first;
    job.pair.planes = cache->planes;
    job.pair.again = again;
    FFX_TRY(search_items(search, run, member, job, cloth->vertex_count, search_vertices));
    cache->run_number = search->run_number;
    if (job.pair.is_flat || is_gentle(&job.pair, member))
        return FFX_OK;
    return search_items(search, run, member, job,
                        cloth->topology.edge_count + cloth->topology.triangle_count, search_spans);
}

/* Finds a member's contacts with a list of colliders. Their plane caches begin at `first_cache`. */
static ffx_status find_contacts_with_list(ffx_obstacle_search *search, ffx_cloth_run *run,
                                          const ffx_cloth_member *member, ffx_box bounds,
                                          const ffx_colliders *colliders, double begin,
                                          size_t first_cache, bool again)
{
    const size_t end = first_cache + colliders->count;
    if (end > search->cache_count) {
        FFX_TRY(FFX_GROW(run->context, search->caches, end));
        search->cache_count = end;
    }
    for (uint32_t cursor = 0, k; ffx_colliders_next(colliders, bounds, &cursor, &k);)
        FFX_TRY(find_collider_contacts(search, run, member, &colliders->items[k], begin,
                                       &search->caches[first_cache + k], again));
    return FFX_OK;
}

static ffx_status find_member_contacts(ffx_obstacle_search *search, ffx_cloth_run *run,
                                       const ffx_cloth_member *member,
                                       const ffx_surroundings *around, size_t first_cache,
                                       bool again)
{
    const ffx_colliders *own = &member->cloth->colliders;
    FFX_TRY(ffx_find_tie_contacts(run, member, again));
    if (!around && own->count == 0)
        return FFX_OK;
    const ffx_box bounds = bounds_of(run, member);
    if (around)
        FFX_TRY(find_domain_contacts(run, member, bounds, around->domain, again));
    FFX_TRY(find_contacts_with_list(search, run, member, bounds, own, 0, first_cache, again));
    if (!around || !around->colliders)
        return FFX_OK;
    return find_contacts_with_list(search, run, member, bounds, around->colliders, around->elapsed,
                                   first_cache + own->count, again);
}

ffx_status ffx_find_obstacle_contacts(ffx_obstacle_search *search, ffx_cloth_run *run,
                                      const ffx_surroundings *around, bool again)
{
    const size_t others = around && around->colliders ? around->colliders->count : 0;
    search->run_number += !again;
    for (size_t m = 0, cache = 0; m < run->member_count; m++) {
        const ffx_cloth_member *member = &run->members[m];
        if (!again || member->has_strayed)
            FFX_TRY(find_member_contacts(search, run, member, around, cache, again));
        cache += member->cloth->colliders.count + others;
    }
    return FFX_OK;
}

void ffx_obstacle_search_free(ffx_obstacle_search *search)
{
    for (size_t k = 0; k < search->cache_count; k++)
        ffx_free(search->caches[k].planes);
    ffx_free(search->caches);
    ffx_free(search->found);
}
