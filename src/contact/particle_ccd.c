/* Finds and resolves the crossings of a boundary by particles, on the CPU. */
#include "contact/particle_ccd.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/wide.h"

#include "contact/particle_ccd_math.h"

static bool first_hit(const ffx_boundary *boundary, ffx_path path, float thickness, ccd_hit *first)
{
    const ffx_box way = path_bounds(path, thickness);
    *first = (ccd_hit){.crossing.time = INFINITY};
    for (uint32_t cursor = 0, t; ffx_bvh_next(&boundary->tree, way, &cursor, &t);) {
        const ffx_triangle face = boundary->triangles[t];
        ccd_hit next = {.triangle = t, .corner = {face.a, face.b, face.c}};
        ffx_path corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = (ffx_path){boundary->marked_position[next.corner[c]],
                                    boundary->position[next.corner[c]]};
        if (ffx_find_crossing(path, corners, thickness, &next.crossing) &&
            comes_first(&next, first))
            *first = next;
    }
    return first->crossing.time <= 1;
}

static ffx_vec3 at_hit(const ccd_hit *where, const ffx_vec3 *on_vertices)
{
    ffx_vec3 sum = v3_all(0);
    for (int c = 0; c < 3; c++)
        sum = v3_add_scaled(sum, on_vertices[where->corner[c]], where->crossing.weight[c]);
    return sum;
}

/* An inelastic impact. Returns the particle's new velocity. */
static ffx_vec3 stop_approach(ffx_boundary *boundary, const ccd_hit *where, ffx_vec3 velocity,
                              float inverse_mass)
{
    const float *weight = where->crossing.weight;
    float mobility = inverse_mass;
    for (int c = 0; c < 3; c++)
        mobility += weight[c] * weight[c] * boundary->inverse_mass[where->corner[c]];
    const ffx_vec3 impulse = impact_impulse(v3_sub(at_hit(where, boundary->velocity), velocity),
                                            where->crossing.normal, mobility);
    for (int c = 0; c < 3; c++)
        boundary->operations->push(boundary, where->corner[c], v3_scale(impulse, -weight[c]));
    return v3_add_scaled(velocity, impulse, inverse_mass);
}

/* Puts one particle back on its own side, and returns how far that moved it, in metres. */
static float resolve_crossing(const ffx_ccd_motion *motion, size_t particle)
{
    ffx_boundary *boundary = motion->boundary;
    const ffx_vec3 wanted = v3_load(motion->position, particle);
    ffx_path path = {v3_load(motion->start, particle), wanted};
    ffx_vec3 velocity = v3_load(motion->velocity, particle);

    ccd_hit where;
    int attempt = 0;
    for (; attempt < CCD_ATTEMPTS; attempt++) {
        if (!first_hit(boundary, path, CCD_HIT * motion->spacing, &where))
            break;
        path.end = end_after_hit(path, at_hit(&where, boundary->position), where.crossing.normal,
                                 boundary->domain, motion->spacing, attempt);
        velocity = stop_approach(boundary, &where, velocity, 1 / motion->mass);
    }
    if (attempt == 0)
        return 0;
    boundary->counts.corrections++;
    v3_store(motion->position, particle, path.end);
    v3_store(motion->velocity, particle, velocity);
    return v3_distance(wanted, path.end);
}

ffx_status ffx_particle_ccd_enforce(ffx_context *context, ffx_particle_ccd *ccd,
                                    const ffx_ccd_motion *motion, float *shift)
{
    const size_t groups = (motion->count + FFX_GROUP - 1) / FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, ccd->candidates, groups));
    ffx_boundary_sweep(context, motion->boundary);
    FFX_DISPATCH(context, ffx_particle_ccd_cull)
    (context, motion, CCD_MARGIN * motion->spacing, ccd->candidates);

    /* Candidates are resolved one at a time, since impacts share vertices. Penalty contact keeps
     * all but a few particles away. */
    *shift = 0;
    for (size_t group = 0; group < groups; group++)
        for (unsigned bits = ccd->candidates[group]; bits; bits &= bits - 1)
            *shift = max_f(
                *shift, resolve_crossing(motion, group * FFX_GROUP + (size_t)__builtin_ctz(bits)));
    return FFX_OK;
}

void ffx_particle_ccd_free(ffx_particle_ccd *ccd)
{
    ffx_free(ccd->candidates);
}
