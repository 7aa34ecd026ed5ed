/* Finds the contacts of vertices and edges with walls and colliders, on the CPU. */
#include "cloth/collision/obstacles.h"

#include "cloth/collision/plane_math.h"
#include "core/memory.h"

ffx_box ffx_member_bounds(const ffx_cloth_run *run, const ffx_cloth_member *member)
{
    ffx_box bounds = box_empty();
    for (size_t i = member->first; i < member->first + member->cloth->vertex_count; i++) {
        const ffx_vec3 start = run->start[i].xyz;
        bounds = box_include(box_include(bounds, start), v3_add(start, run->motion[i].xyz));
    }
    return bounds;
}

/* Finds the contacts with one wall, the plane normal . p = level. */
static ffx_status find_wall_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                     ffx_vec3 normal, float level)
{
    const float thickness = member->thickness;
    ffx_cloth_contact contact = {
        .count = 1, .weight = {1}, .normal = normal, .friction = member->cloth->config.friction};
    for (uint32_t i = member->first; i < member->first + member->cloth->vertex_count; i++) {
        const float height = v3_dot(normal, run->start[i].xyz) - level;
        if (!ffx_wall_is_near(height, v3_dot(normal, run->motion[i].xyz), thickness))
            continue;
        contact.vertex[0] = i;
        contact.separation = height - thickness;
        FFX_TRY(ffx_contacts_add(run, &contact));
    }
    return FFX_OK;
}

ffx_status ffx_find_wall_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                  ffx_box bounds, ffx_box domain)
{
    bounds = box_expand(bounds, 2 * member->thickness);
    for (int axis = 0; axis < 3; axis++) {
        const float lower = v3_get(domain.lower, axis), upper = v3_get(domain.upper, axis);
        if (v3_get(bounds.lower, axis) < lower)
            FFX_TRY(find_wall_contacts(run, member, v3_along(axis, 1), lower));
        if (v3_get(bounds.upper, axis) > upper)
            FFX_TRY(find_wall_contacts(run, member, v3_along(axis, -1), -upper));
    }
    return FFX_OK;
}

/* A collider and a cloth during one run. */
typedef struct collider_job {
    ffx_cloth_run *run;
    const ffx_cloth_member *member;
    ffx_contact_plane *planes;
    collider_pair pair;
} collider_job;

/* Fills in the collider's part of a contact whose vertices and weights are set, and adds it. */
static ffx_status add_contact(const collider_job *m, ffx_cloth_contact *contact,
                              const ffx_contact_plane *plane)
{
    const collider_contact found =
        contact_with_plane(&m->pair, plane, ffx_contact_blend(contact, m->run->motion));
    contact->collider = m->pair.collider;
    contact->friction = m->member->cloth->config.friction;
    contact->normal = found.normal;
    contact->point = found.point;
    contact->velocity = found.velocity;
    contact->separation = found.separation;
    return ffx_contacts_add(m->run, contact);
}

static ffx_status find_vertex_contacts(const collider_job *m, bool known)
{
    ffx_cloth_contact contact = {.count = 1, .weight = {1}};
    for (uint32_t i = 0; i < m->member->cloth->vertex_count; i++) {
        const uint32_t vertex = m->member->first + i;
        const ffx_vec4 start = m->run->start[vertex];
        if (update_vertex_plane(&m->pair, &m->planes[i], known, start.xyz,
                                m->run->motion[vertex].xyz) &&
            start.w > 0) {
            contact.vertex[0] = vertex;
            FFX_TRY(add_contact(m, &contact, &m->planes[i]));
        }
    }
    return FFX_OK;
}

static ffx_status find_edge_contacts(const collider_job *m)
{
    const ffx_cloth_topology *topology = &m->member->cloth->topology;
    for (size_t k = 0; k < topology->edge_count; k++) {
        const ffx_cloth_edge edge = topology->edges[k];
        const ffx_contact_plane *a = &m->planes[edge.a], *b = &m->planes[edge.b];
        const uint32_t from = m->member->first + edge.a, to = m->member->first + edge.b;
        ffx_contact_plane plane;
        float t;
        if (may_touch_between_ends(&m->pair, a, b) &&
            find_edge_plane(&m->pair, a, b, m->run->start[from].xyz, m->run->start[to].xyz, &plane,
                            &t))
            FFX_TRY(add_contact(
                m, &(ffx_cloth_contact){.count = 2, .vertex = {from, to}, .weight = {1 - t, t}},
                &plane));
    }
    return FFX_OK;
}

ffx_status ffx_find_collider_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                      uint64_t number, ffx_collider *collider, ffx_time_span time,
                                      ffx_plane_cache *cache)
{
    const bool known = cache->next_run == number;
    cache->next_run = 0;
    FFX_TRY(FFX_RESERVE(run->context, cache->planes, member->cloth->vertex_count));

    const collider_job m = {run, member, cache->planes,
                            pair_with_collider(collider, (float)time.begin, run->length,
                                               member->thickness,
                                               member->cloth->patches.mean_edge)};
    FFX_TRY(find_vertex_contacts(&m, known));
    cache->next_run = number + 1;
    return can_touch_edges(collider) ? find_edge_contacts(&m) : FFX_OK;
}
