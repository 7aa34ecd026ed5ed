/* The queries of a movable boundary, and the tree that serves them. */
#include "contact/boundary.h"

#include "contact/penalty_math.h"
#include "math/box.h"

#include <string.h>

static void bound_sweeps(const void *job, ffx_range triangles)
{
    const ffx_boundary *boundary = job;
    for (size_t t = triangles.begin; t < triangles.end; t++) {
        const ffx_facet before = ffx_facet_of(boundary->marked_position, boundary->triangles[t]);
        const ffx_facet after = ffx_facet_of(boundary->position, boundary->triangles[t]);
        boundary->sweeps[t] = box_union(ffx_facet_bounds(&before), ffx_facet_bounds(&after));
    }
}

void ffx_boundary_sweep(const ffx_context *context, ffx_boundary *boundary)
{
    const size_t count = boundary->triangle_count;
    ffx_parallel_for(context, 0, count, count / 8, bound_sweeps, boundary);
    ffx_bvh_refit(&boundary->tree, boundary->sweeps);
}

void ffx_boundary_begin(const ffx_context *context, ffx_boundary *boundary,
                        ffx_colliders *colliders, ffx_box domain)
{
    boundary->colliders = colliders;
    boundary->domain = domain;
    memcpy(boundary->marked_position, boundary->position,
           boundary->vertex_count * sizeof(ffx_vec3));
    ffx_boundary_sweep(context, boundary);
}

bool ffx_boundary_separates(const ffx_boundary *boundary, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_box way = {v3_min(a, b), v3_max(a, b)};
    for (uint32_t cursor = 0, t; ffx_bvh_next(&boundary->tree, way, &cursor, &t);) {
        const ffx_facet facet = ffx_facet_of(boundary->position, boundary->triangles[t]);
        if (facet_separates(&facet, a, b))
            return true;
    }
    return false;
}

float ffx_boundary_speed(const ffx_boundary *boundary, ffx_box region)
{
    float squared = 0;
    for (size_t a = 0; a < boundary->vertex_count; a++)
        if (box_contains(region, boundary->position[a]))
            squared = max_f(squared, v3_dot(boundary->velocity[a], boundary->velocity[a]));
    return sqrtf(squared);
}
