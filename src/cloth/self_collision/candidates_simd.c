/* Finds the boxes and normal cones of patches, and lists the close features of a pair of
 * patches. */
#include "cloth/self_collision/nearest_wide.h"
#include "exec/parallel.h"

static void bound_patch(ffx_patch_state *state, const float *start, const float *motion)
{
    const quad far = {INFINITY, INFINITY, INFINITY, INFINITY};
    quad lower[2] = {far, far}, upper[2] = {-far, -far};
    for (uint32_t k = 0; k < state->patch->vertex_count; k++) {
        const size_t at = 4 * (size_t)state->patch->vertices[k];
        const quad from = quad_load(start + at), to = from + quad_load(motion + at);
        lower[0] = quad_min(lower[0], from);
        upper[0] = quad_max(upper[0], from);
        lower[1] = quad_min(lower[1], to);
        upper[1] = quad_max(upper[1], to);
    }
    quad_store(&state->start.lower.xyz.x, lower[0]);
    quad_store(&state->start.upper.xyz.x, upper[0]);
    quad_store(&state->end.lower.xyz.x, lower[1]);
    quad_store(&state->end.upper.xyz.x, upper[1]);
}

FFX_INLINE wide3 unit_normals(const ffx_patch *patch, uint32_t first, const float *start,
                              const float *motion)
{
    wide rows[3][4];
    FFX_UNROLL
    for (int lane = 0; lane < 4; lane++) {
        FFX_UNROLL
        for (int k = 0; k < 3; k++) {
            const uint32_t *corners = patch->corners[k] + first;
            rows[k][lane] = wide_load_records(start, 4, corners, lane) +
                            wide_load_records(motion, 4, corners, lane);
        }
        rows[1][lane] -= rows[0][lane];
        rows[2][lane] -= rows[0][lane];
    }
    wide_transpose4(rows[1]);
    wide_transpose4(rows[2]);
    const wide3 normal = wide3_cross((wide3){rows[1][0], rows[1][1], rows[1][2]},
                                     (wide3){rows[2][0], rows[2][1], rows[2][2]});
    const wide scale = 1 / wide_sqrt(wide3_dot(normal, normal) + TINY);
    return wide3_scale(normal, wide_keep(wide_before(first, patch->regular_count), scale));
}

static void find_cone(ffx_patch_state *state, const float *start, const float *motion)
{
    const ffx_patch *patch = state->patch;
    wide3 normals[FFX_PATCH_TRIANGLES / FFX_LANES], sum = {0};
    for (uint32_t t = 0; t < patch->regular_count; t += FFX_LANES) {
        normals[t / FFX_LANES] = unit_normals(patch, t, start, motion);
        sum = wide3_add(sum, normals[t / FFX_LANES]);
    }
    const ffx_vec3 axis = v3_unit(v3(wide_sum(sum.x), wide_sum(sum.y), wide_sum(sum.z)));
    wide least = wide_set(1);
    for (uint32_t t = 0; t < patch->regular_count; t += FFX_LANES) {
        const wide cosine = wide3_dot(normals[t / FFX_LANES], wide3_set(axis));
        least = wide_min(wide_select(wide_before(t, patch->regular_count), cosine, least), least);
    }
    state->cone = ffx_cone_of(patch, axis, wide_smallest(least));
}

typedef struct measure_job {
    ffx_patch_state *states;
    const ffx_cloth_run *run;
} measure_job;

static void measure_patches(const void *opaque, ffx_range patches)
{
    const measure_job *job = opaque;
    const ffx_cloth_run *run = job->run;
    for (size_t p = patches.begin; p < patches.end; p++) {
        ffx_patch_state *state = &job->states[p];
        const float *start = &run->start[state->member->first].xyz.x;
        const float *motion = &run->motion[state->member->first].xyz.x;
        bound_patch(state, start, motion);
        if (state->member->cloth->config.self_collision)
            find_cone(state, start, motion);
    }
}

void FFX_SIMD_FUNCTION(ffx_measure_patches)(ffx_self_collision *search, const ffx_cloth_run *run)
{
    ffx_parallel_for(run->context, 0, search->patch_count, 4 * search->patch_count, measure_patches,
                     &(measure_job){search->patches, run});
}

enum {
    MOST_BOXES = FFX_PATCH_EDGES + FFX_GROUP
};

/* The vertices, the edges or the triangles of a patch that are near another patch. */
typedef struct selection {
    uint32_t count;
    uint32_t vertex[3][MOST_BOXES];
    float lower[3][MOST_BOXES], upper[3][MOST_BOXES]; /* Widened by half the search distance. */
} selection;

FFX_INLINE void select_features(const ffx_cloth_run *run, const ffx_patch_state *state, int size,
                                const ffx_patch_state *other, float reach, selection *chosen)
{
    const ffx_patch *patch = state->patch;
    const uint32_t total = size == 1   ? patch->own_vertex_count
                           : size == 2 ? patch->edge_count
                                       : patch->triangle_count;
    const quad near_lower = quad_load(&other->start.lower.xyz.x) - reach;
    const quad near_upper = quad_load(&other->start.upper.xyz.x) + reach;
    uint32_t count = 0;
    for (uint32_t f = 0; f < total; f++) {
        quad lower, upper;
        FFX_UNROLL
        for (int k = 0; k < size; k++) {
            const uint32_t own = size == 1   ? patch->vertices[f]
                                 : size == 2 ? patch->ends[k][f]
                                             : patch->corners[k][f];
            const uint32_t vertex = chosen->vertex[k][count] = state->member->first + own;
            const quad point = quad_load(&run->start[vertex].xyz.x);
            lower = k ? quad_min(lower, point) : point;
            upper = k ? quad_max(upper, point) : point;
        }
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            chosen->lower[axis][count] = lower[axis] - 0.5f * reach;
            chosen->upper[axis][count] = upper[axis] + 0.5f * reach;
        }
        const __auto_type near = (lower <= near_upper) & (upper >= near_lower);
        count += near[0] & near[1] & near[2] & 1;
    }
    chosen->count = count;
}

/* Appends the features of a and b whose boxes overlap, and that share no vertex. */
FFX_INLINE ffx_candidate *cross_patches(const ffx_cloth_run *run, const ffx_patch_state *a,
                                        const ffx_patch_state *b, ffx_feature_kind kind,
                                        float reach, ffx_candidate *end)
{
    const int size = first_feature_size(kind);
    selection ours, theirs;
    select_features(run, a, size, b, reach, &ours);
    if (ours.count == 0)
        return end;
    select_features(run, b, 4 - size, a, reach, &theirs);
    for (uint32_t i = 0; i < ours.count; i++) {
        const uint32_t limit = kind == FFX_TWO_EDGES && a == b ? i : theirs.count;
        for (uint32_t j = 0; j < limit; j += FFX_LANES) {
            wide_int near = wide_before(j, limit);
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++)
                near &= (wide_load(theirs.lower[axis] + j) <= ours.upper[axis][i]) &
                        (wide_load(theirs.upper[axis] + j) >= ours.lower[axis][i]);
            FFX_UNROLL
            for (int k = 0; k < size * (4 - size); k++)
                near &=
                    wide_load_int(theirs.vertex[k / size] + j) != (int32_t)ours.vertex[k % size][i];
            for (unsigned bits = wide_bits(near); bits; bits &= bits - 1, end++) {
                const uint32_t at = j + (uint32_t)__builtin_ctz(bits);
                FFX_UNROLL
                for (int k = 0; k < 4; k++)
                    end->vertex[k] = k < size ? ours.vertex[k][i] : theirs.vertex[k - size][at];
            }
        }
    }
    return end;
}

/* The distance between the two features of up to FFX_LANES candidates. `records` begins at vertex
 * `first`. */
FFX_INLINE wide distances(ffx_feature_kind kind, const float *records, uint32_t first,
                          const ffx_candidate *candidates, size_t count)
{
    lanes which;
    for (size_t lane = 0; lane < FFX_LANES; lane++) {
        FFX_UNROLL
        for (int k = 0; k < 4; k++)
            which.vertex[k][lane] = candidates[min_z(lane, count - 1)].vertex[k] - first;
    }
    const features f = gather_features(records, &which);
    return wide_sqrt(nearest_of(kind, &f).square);
}

FFX_INLINE size_t keep_within(const ffx_cloth_run *run, const ffx_patch_pair *pair,
                              ffx_feature_kind kind, ffx_candidate *list, size_t count)
{
    size_t kept = 0;
    for (size_t c = 0; c < count; c += FFX_LANES) {
        const wide distance = distances(kind, &run->start->xyz.x, 0, list + c, count - c);
        unsigned bits = wide_bits(wide_before(c, count) & (distance < pair->gap + pair->margin));
        for (; bits; bits &= bits - 1, kept++) {
            const int lane = __builtin_ctz(bits);
            list[kept] = list[c + (size_t)lane];
            list[kept].gap = pair->gap;
            list[kept].distance = distance[lane];
        }
    }
    return kept;
}

FFX_INLINE size_t narrow_gaps(const ffx_cloth_member *member, ffx_feature_kind kind,
                              ffx_candidate *list, size_t count)
{
    const ffx_cloth_topology *topology = &member->cloth->topology;
    const ffx_rings rings = {topology->corners.start, topology->corners.order, topology->triangles,
                             member->first};
    size_t kept = 0;
    for (size_t c = 0; c < count; c += FFX_LANES) {
        const wide rest =
            distances(kind, member->cloth->patches.rest, member->first, list + c, count - c);
        for (size_t lane = 0; lane < min_z(FFX_LANES, count - c); lane++) {
            ffx_candidate candidate = list[c + lane];
            candidate.gap =
                ffx_narrowed_gap(&rings, kind, candidate.vertex, candidate.gap, rest[lane]);
            if (candidate.gap > 0)
                list[kept++] = candidate;
        }
    }
    return kept;
}

FFX_INLINE uint32_t list_kind(const ffx_self_collision *search, const ffx_cloth_run *run,
                              const ffx_patch_pair *pair, ffx_feature_kind kind,
                              ffx_candidate *list)
{
    const ffx_patch_state *a = &search->patches[pair->a], *b = &search->patches[pair->b];
    const float reach = pair->gap + pair->margin;
    ffx_candidate *end = cross_patches(run, a, b, kind, reach, list);
    if (kind == FFX_VERTEX_AND_TRIANGLE && a != b)
        end = cross_patches(run, b, a, kind, reach, end);
    size_t count = keep_within(run, pair, kind, list, (size_t)(end - list));
    if (a->member == b->member && ffx_patches_rest_close(a->patch, b->patch, pair->gap))
        count = narrow_gaps(a->member, kind, list, count);
    return (uint32_t)count;
}

void FFX_SIMD_FUNCTION(ffx_list_candidates)(const ffx_self_collision *search,
                                            const ffx_cloth_run *run, ffx_patch_pair *pair)
{
    ffx_candidate *list = search->candidates + pair->first_candidate;
    const uint32_t count = list_kind(search, run, pair, FFX_VERTEX_AND_TRIANGLE, list);
    pair->count[FFX_VERTEX_AND_TRIANGLE] = count;
    pair->count[FFX_TWO_EDGES] = list_kind(search, run, pair, FFX_TWO_EDGES, list + count);
}
