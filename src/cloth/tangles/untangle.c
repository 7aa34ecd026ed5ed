/* Joins crossings into strips, sums their gradients, and pushes each crossing. */
#include "cloth/tangles/untangle.h"

#include "core/memory.h"
#include "math/union_find.h"

static const ffx_cloth_member *member_of(const ffx_cloth_run *run, uint32_t vertex)
{
    size_t low = 0;
    for (size_t high = run->member_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        if (run->members[middle].first <= vertex)
            low = middle;
        else
            high = middle;
    }
    return &run->members[low];
}

static void clear(const ffx_tangles *tangles, const ffx_cloth_run *run,
                  const ffx_crossing *crossing)
{
    const ffx_cloth_member *members[2] = {member_of(run, crossing->vertex[0]),
                                          member_of(run, crossing->vertex[2])};
    for (int k = 0; k < 5; k++) {
        const ffx_cloth_member *member = members[k >= 2];
        tangles->vertices[crossing->vertex[k]] = (ffx_tangled_vertex){
            member, 0, member->cloth->velocity[crossing->vertex[k] - member->first].xyz};
    }
    for (int k = 0; k < 3; k++) {
        tangles->parents[crossing->triangle[k]] = crossing->triangle[k];
        tangles->strips[crossing->triangle[k]] = (ffx_strip){0};
    }
}

static void link_crossing(const ffx_tangles *tangles, const ffx_crossing *crossing)
{
    union_find_merge(tangles->parents, crossing->triangle[0], crossing->triangle[1]);
    for (int k = 0; k < 5; k++)
        tangles->vertices[crossing->vertex[k]].load += fabsf(crossing->weight[k]);
}

static ffx_strip *strip_of(const ffx_tangles *tangles, const ffx_crossing *crossing, int side)
{
    return &tangles->strips[union_find_root(tangles->parents, crossing->triangle[1 + side])];
}

static void add_to_strips(const ffx_tangles *tangles, const ffx_crossing *crossing)
{
    for (int side = 0; side < 2; side++) {
        ffx_strip *strip = strip_of(tangles, crossing, side);
        const ffx_strip term = ffx_strip_term(crossing, side);
        *strip = (ffx_strip){v3_add(strip->gradient, term.gradient),
                             strip->along_normals + term.along_normals, strip->count + term.count};
    }
}

static void push(const ffx_tangles *tangles, const ffx_cloth_run *run, const ffx_crossing *crossing)
{
    ffx_vec3 velocity = v3_all(0);
    float inverse_mass = 0;
    for (int k = 0; k < 5; k++) {
        const ffx_tangled_vertex *vertex = &tangles->vertices[crossing->vertex[k]];
        velocity = v3_add_scaled(velocity, vertex->velocity, crossing->weight[k]);
        inverse_mass += ffx_shared_inverse_mass(crossing->weight[k], vertex->load,
                                                run->start[crossing->vertex[k]].w);
    }
    const ffx_vec3 impulse =
        ffx_untangling_impulse(crossing, *strip_of(tangles, crossing, 0),
                               *strip_of(tangles, crossing, 1), velocity, inverse_mass);
    for (int k = 0; k < 5; k++) {
        const ffx_cloth_member *member = tangles->vertices[crossing->vertex[k]].member;
        ffx_cloth_apply_impulse(member->cloth, crossing->vertex[k] - member->first,
                                v3_scale(impulse, crossing->weight[k]));
    }
}

ffx_status ffx_untangle(ffx_tangles *tangles, const ffx_cloth_run *run, size_t patch_count)
{
    if (tangles->count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(run->context, tangles->vertices, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, tangles->parents, patch_count * FFX_PATCH_TRIANGLES));
    FFX_TRY(FFX_RESERVE(run->context, tangles->strips, patch_count * FFX_PATCH_TRIANGLES));
    const ffx_crossing *const first = tangles->crossings, *const end = first + tangles->count;
    for (const ffx_crossing *crossing = first; crossing < end; crossing++)
        clear(tangles, run, crossing);
    for (const ffx_crossing *crossing = first; crossing < end; crossing++)
        link_crossing(tangles, crossing);
    for (const ffx_crossing *crossing = first; crossing < end; crossing++)
        add_to_strips(tangles, crossing);
    for (const ffx_crossing *crossing = first; crossing < end; crossing++)
        push(tangles, run, crossing);
    return FFX_OK;
}

void ffx_tangles_free(ffx_tangles *tangles)
{
    ffx_free(tangles->crossings);
    ffx_free(tangles->vertices);
    ffx_free(tangles->parents);
    ffx_free(tangles->strips);
}
