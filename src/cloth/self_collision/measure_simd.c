/* Finds the boxes and normal cones of patches, and how they have moved since the last search. */
#include "cloth/self_collision/nearest_wide.h"

/* A cone is kept within a run until the vertices have moved by this much of a triangle's height. */
#define CONE_TOLERANCE 0.05f

typedef struct bounds {
    quad lower, upper;
} bounds;

FFX_INLINE bounds include(bounds box, quad point)
{
    return (bounds){quad_min(box.lower, point), quad_max(box.upper, point)};
}

FFX_INLINE ffx_extent extent_of(bounds box)
{
    ffx_extent extent;
    quad_store(&extent.lower.xyz.x, box.lower);
    quad_store(&extent.upper.xyz.x, box.upper);
    return extent;
}

FFX_INLINE quad quad_abs(quad value)
{
    return (quad)((quad_int)value & 0x7fffffff);
}

FFX_INLINE float largest_of_three(quad value)
{
    return max_f(value[0], max_f(value[1], value[2]));
}

/* Within a run, it returns the furthest that a vertex's end has moved along any axis since the last
 * search. */
FFX_INLINE float bound_patch(ffx_patch_state *state, ffx_patch_points *points,
                             const ffx_cloth_run *run, bool new_run)
{
    const quad far = {INFINITY, INFINITY, INFINITY, INFINITY};
    const ffx_vec4 *starts = run->start + state->member->first;
    const ffx_vec4 *motions = run->motion + state->member->first;
    const ffx_patch *patch = state->patch;
    bounds start = {far, -far}, end = start, drift = start, motion = start;
    quad change = {0};
    for (uint32_t k = 0, count = patch->vertex_count; k < count; k++) {
        float *seen_from = &points->at[0][k].xyz.x, *seen_to = &points->at[1][k].xyz.x;
        const quad from = quad_load(&starts[patch->vertices[k]].xyz.x);
        const quad way = quad_load(&motions[patch->vertices[k]].xyz.x), to = from + way;
        if (!new_run)
            change = quad_max(quad_abs(to - quad_load(seen_to)), change);
        end = include(end, to);
        motion = include(motion, way);
        quad_store(seen_to, to);
        if (new_run) {
            start = include(start, from);
            drift = include(drift, from - quad_load(seen_from));
            quad_store(seen_from, from);
        }
    }
    state->end = extent_of(end);
    state->motion = extent_of(motion);
    if (new_run) {
        state->start = extent_of(start);
        state->drift = extent_of(drift);
    }
    return largest_of_three(change);
}

FFX_INLINE wide3 unit_normals(const ffx_patch *patch, uint32_t first, const float *points)
{
    wide rows[2][4];
    FFX_UNROLL
    for (int lane = 0; lane < 4; lane++) {
        const wide base = wide_load_records(points, 4, patch->places[0] + first, lane);
        rows[0][lane] = wide_load_records(points, 4, patch->places[1] + first, lane) - base;
        rows[1][lane] = wide_load_records(points, 4, patch->places[2] + first, lane) - base;
    }
    wide_transpose4(rows[0]);
    wide_transpose4(rows[1]);
    const wide3 normal = wide3_cross((wide3){rows[0][0], rows[0][1], rows[0][2]},
                                     (wide3){rows[1][0], rows[1][1], rows[1][2]});
    const wide scale = 1 / wide_sqrt(wide3_dot(normal, normal) + TINY);
    return wide3_scale(normal, wide_keep(wide_before(first, patch->regular_count), scale));
}

static ffx_cone find_cone(const ffx_patch *patch, const float *points)
{
    wide3 normals[FFX_PATCH_TRIANGLES / FFX_LANES], sum = {0};
    for (uint32_t t = 0; t < patch->regular_count; t += FFX_LANES) {
        normals[t / FFX_LANES] = unit_normals(patch, t, points);
        sum = wide3_add(sum, normals[t / FFX_LANES]);
    }
    const ffx_vec3 axis = v3_unit(v3(wide_sum(sum.x), wide_sum(sum.y), wide_sum(sum.z)));
    wide least = wide_set(1);
    for (uint32_t t = 0; t < patch->regular_count; t += FFX_LANES) {
        const wide cosine = wide3_dot(normals[t / FFX_LANES], wide3_set(axis));
        least = wide_min(wide_select(wide_before(t, patch->regular_count), cosine, least), least);
    }
    return ffx_cone_of(patch, axis, wide_smallest(least));
}

static bool is_suspect(const ffx_self_collision *search, const ffx_patch_state *state)
{
    if (search->suspects_all)
        return true;
    uint8_t marked = 0;
    if (search->has_suspects)
        for (uint32_t k = 0; k < state->patch->vertex_count; k++)
            marked |= search->suspect[state->member->first + state->patch->vertices[k]];
    return marked;
}

static void measure_patches(const void *opaque, ffx_range patches)
{
    const ffx_search_job *job = opaque;
    for (size_t p = patches.begin; p < patches.end; p++) {
        ffx_patch_state *state = &job->search->patches[p];
        ffx_patch_points *points = &job->search->points[p];
        if (job->test == FFX_TEST_PROXIMITY) {
            bound_patch(state, points, job->run, true);
            state->suspect = is_suspect(job->search, state);
            state->changed = true;
            state->cone_error = INFINITY;
        } else {
            const float change = bound_patch(state, points, job->run, false);
            state->changed = change > 0;
            state->cone_error += change;
        }
        const ffx_cloth_member *member = state->member;
        if (state->changed)
            state->torn = ffx_patch_is_torn(
                state->patch, job->run->start + member->first, job->run->motion + member->first,
                ffx_box_of_extent(&state->motion), member->cloth->patches.mean_edge,
                member->cloth->strain_limit);
        if (state->cone_error >= CONE_TOLERANCE * state->patch->least_height) {
            state->cone = find_cone(state->patch, &points->at[1]->xyz.x);
            state->cone_error = 0;
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_measure_patches)(const ffx_search_job *job)
{
    const size_t count = job->search->patch_count;
    ffx_parallel_for(job->run->context, 0, count, 12 * count, measure_patches, job);
}
