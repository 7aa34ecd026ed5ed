/* The broad phase of self-collision: pairs of patches, and when their candidate lists are
 * renewed. */
#include "cloth/self_collision/search.h"

#include "core/limits.h"
#include "core/memory.h"
#include "math/box.h"
#include "math/wide.h"

/* Reserves enough for cloth that has no more than a few wrinkles. */
static ffx_status reserve(ffx_self_collision *search, ffx_context *context, size_t patch_count)
{
    FFX_TRY(FFX_RESERVE(context, search->patches, patch_count));
    FFX_TRY(FFX_RESERVE(context, search->boxes, patch_count));
    FFX_TRY(FFX_RESERVE(context, search->tree.nodes, 2 * patch_count));
    FFX_TRY(FFX_RESERVE(context, search->tree.order, patch_count));
    FFX_TRY(FFX_RESERVE(context, search->pairs, 16 * patch_count));
    FFX_TRY(FFX_RESERVE(context, search->close, 16 * patch_count));
    FFX_TRY(FFX_RESERVE(context, search->origins, 4 * patch_count * FFX_PATCH_VERTICES));
    return FFX_RESERVE(context, search->candidates, FFX_MOST_CANDIDATES_OF_PAIR + 64 * patch_count);
}

bool ffx_self_collision_is_possible(const ffx_cloth_run *run)
{
    return run->member_count != 1 || run->members[0].cloth->config.self_collision;
}

ffx_status ffx_self_collision_begin_step(ffx_self_collision *search, const ffx_cloth_run *run)
{
    search->patch_count = 0;
    search->pair_margin = 0;
    if (!ffx_self_collision_is_possible(run))
        return FFX_OK;
    size_t count = 0;
    for (size_t m = 0; m < run->member_count; m++)
        count += run->members[m].cloth->patches.count;
    FFX_TRY(reserve(search, run->context, count));
    FFX_TRY(ffx_zones_reserve(&search->zones, run));
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth_patches *patches = &run->members[m].cloth->patches;
        for (size_t p = 0; p < patches->count; p++)
            search->patches[search->patch_count++] =
                (ffx_patch_state){.patch = &patches->items[p], .member = &run->members[m]};
    }
    return FFX_OK;
}

void ffx_self_collision_forget(ffx_self_collision *search)
{
    search->pair_margin = 0;
}

void ffx_self_collision_free(ffx_self_collision *search)
{
    ffx_zones_free(&search->zones);
    ffx_free(search->patches);
    ffx_free(search->pairs);
    ffx_free(search->boxes);
    ffx_free(search->close);
    ffx_free(search->candidates);
    ffx_free(search->origins);
    ffx_bvh_free(&search->tree);
}

static float edge_of(const ffx_patch_state *state)
{
    return state->member->cloth->patches.mean_edge;
}

static float gap_of(const ffx_patch_state *state)
{
    return ffx_self_collision_gap(state->member->thickness, edge_of(state));
}

static ffx_box box_of(const ffx_extent *extent)
{
    return (ffx_box){extent->lower.xyz, extent->upper.xyz};
}

static ffx_box include_displacement(ffx_box shifts, const ffx_extent *from, const ffx_extent *to)
{
    return box_include(box_include(shifts, v3_sub(to->lower.xyz, from->lower.xyz)),
                       v3_sub(to->upper.xyz, from->upper.xyz));
}

/* The most that any two boxes have closed in along an axis, from the pairing to the run's end. */
static float closing_since_pairing(const ffx_self_collision *search)
{
    ffx_box shifts = box_empty();
    for (size_t p = 0; p < search->patch_count; p++)
        shifts = include_displacement(shifts, &search->patches[p].paired, &search->patches[p].end);
    const ffx_vec3 size = ffx_box_size(shifts);
    return max_f(size.x, max_f(size.y, size.z));
}

static void forget_lists(ffx_self_collision *search)
{
    search->candidate_count = search->origin_count = search->stale_count = 0;
    for (size_t k = 0; k < search->pair_count; k++)
        search->pairs[k].margin = 0;
}

static ffx_status add_pair(ffx_self_collision *search, const ffx_cloth_run *run, uint32_t a,
                           uint32_t b)
{
    const ffx_patch_state *first = &search->patches[a], *second = &search->patches[b];
    const bool one_cloth = first->member == second->member;
    if (one_cloth && !first->member->cloth->config.self_collision)
        return FFX_OK;
    if (search->pair_count >= FFX_MAX_PATCH_PAIRS(run->vertex_count))
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the cloth is crushed or torn about so that over %zu pairs of its patches "
            "are near each other; spread it out, slow it down or turn self_collision off",
            search->pair_count);
    FFX_TRY(FFX_GROW(run->context, search->pairs, search->pair_count + 1));
    search->pairs[search->pair_count++] = (ffx_patch_pair){
        .a = a,
        .b = b,
        .adjacent = one_cloth && ffx_patches_are_adjacent(first->patch, second->patch),
        .gap = 0.5f * (gap_of(first) + gap_of(second))};
    return FFX_OK;
}

static ffx_status find_pairs(ffx_self_collision *search, const ffx_cloth_run *run)
{
    ffx_context *context = run->context;
    float margin = INFINITY;
    for (size_t p = 0; p < search->patch_count; p++) {
        search->patches[p].paired = search->patches[p].start;
        margin = min_f(FFX_PAIR_MARGIN * edge_of(&search->patches[p]), margin);
    }
    margin = max_f(FFX_MARGIN_HEADROOM * closing_since_pairing(search), margin);
    for (size_t p = 0; p < search->patch_count; p++) {
        const ffx_patch_state *state = &search->patches[p];
        search->boxes[p] = box_expand(box_of(&state->start), 0.5f * (margin + gap_of(state)));
    }
    search->pair_count = 0;
    search->pair_margin = 0;
    forget_lists(search);
    FFX_TRY(ffx_bvh_build(context, &search->tree, search->boxes, search->patch_count));
    for (uint32_t a = 0; a < search->patch_count; a++)
        for (uint32_t cursor = 0, b; ffx_bvh_next(&search->tree, search->boxes[a], &cursor, &b);)
            if (a <= b)
                FFX_TRY(add_pair(search, run, a, b));
    FFX_TRY(FFX_RESERVE(context, search->close, search->pair_count));
    search->pair_margin = margin;
    return FFX_OK;
}

static quad load(const ffx_vec4 *vector)
{
    return quad_load(&vector->xyz.x);
}

/* Bounds how the patch's vertices have moved from `origins`, their positions when the list was
 * made, to the run's start and end. */
static void bound_displacements(const ffx_cloth_run *run, const ffx_patch_state *state,
                                const ffx_vec4 *origins, ffx_extent shifts[2])
{
    const quad far = {INFINITY, INFINITY, INFINITY, INFINITY};
    quad lower[2] = {far, far}, upper[2] = {-far, -far};
    for (uint32_t k = 0; k < state->patch->vertex_count; k++) {
        const uint32_t i = state->member->first + state->patch->vertices[k];
        const quad start = load(&run->start[i]) - load(&origins[k]);
        const quad end = start + load(&run->motion[i]);
        lower[0] = quad_min(lower[0], start);
        upper[0] = quad_max(upper[0], start);
        lower[1] = quad_min(lower[1], end);
        upper[1] = quad_max(upper[1], end);
    }
    for (int end = 0; end < 2; end++) {
        quad_store(&shifts[end].lower.xyz.x, lower[end]);
        quad_store(&shifts[end].upper.xyz.x, upper[end]);
    }
}

static float relative_motion(const ffx_self_collision *search, const ffx_cloth_run *run,
                             const ffx_patch_pair *pair)
{
    const ffx_patch_state *a = &search->patches[pair->a], *b = &search->patches[pair->b];
    const ffx_vec4 *origins = search->origins + pair->first_origin;
    ffx_extent of_a[2], of_b[2];
    bound_displacements(run, a, origins, of_a);
    bound_displacements(run, b, origins + a->patch->vertex_count, of_b);
    float most = 0;
    for (int end = 0; end < 2; end++)
        most = max_f(ffx_longest_vector(ffx_box_difference(box_of(&of_a[end]), box_of(&of_b[end]))),
                     most);
    return most;
}

static void append_origins(ffx_self_collision *search, const ffx_cloth_run *run, uint32_t patch)
{
    const ffx_patch_state *state = &search->patches[patch];
    for (uint32_t k = 0; k < state->patch->vertex_count; k++)
        search->origins[search->origin_count++] =
            run->start[state->member->first + state->patch->vertices[k]];
}

static size_t length_of_list(const ffx_patch_pair *pair)
{
    return (size_t)pair->count[FFX_VERTEX_AND_TRIANGLE] + pair->count[FFX_TWO_EDGES];
}

ffx_status ffx_self_collision_check_crowding(const ffx_cloth_run *run, size_t candidate_count)
{
    if (candidate_count <= FFX_MAX_CANDIDATES_PER_VERTEX * run->vertex_count)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "the cloth is crushed or torn about so that each vertex is near over %d "
                    "other parts; spread it out, slow it down or turn self_collision off",
                    FFX_MAX_CANDIDATES_PER_VERTEX);
}

static ffx_status renew_list(ffx_self_collision *search, const ffx_cloth_run *run,
                             ffx_patch_pair *pair)
{
    if (pair->margin > 0)
        search->stale_count += length_of_list(pair);
    FFX_TRY(ffx_self_collision_check_crowding(run, search->candidate_count - search->stale_count));
    FFX_TRY(FFX_GROW(run->context, search->origins,
                     search->origin_count + 2 * (size_t)FFX_PATCH_VERTICES));
    FFX_TRY(FFX_GROW(run->context, search->candidates,
                     search->candidate_count + FFX_MOST_CANDIDATES_OF_PAIR));
    pair->first_origin = search->origin_count;
    pair->first_candidate = search->candidate_count;
    append_origins(search, run, pair->a);
    append_origins(search, run, pair->b);

    const float edge =
        min_f(edge_of(&search->patches[pair->a]), edge_of(&search->patches[pair->b]));
    pair->moved = relative_motion(search, run, pair);
    pair->margin = ffx_list_margin(pair->moved, edge);
    FFX_DISPATCH(run->context, ffx_list_candidates)(search, run, pair);
    search->candidate_count += length_of_list(pair);
    return FFX_OK;
}

static ffx_status cull_pairs(ffx_self_collision *search, const ffx_cloth_run *run)
{
    search->close_count = 0;
    for (uint32_t k = 0; k < search->pair_count; k++) {
        ffx_patch_pair *pair = &search->pairs[k];
        const ffx_patch_state *a = &search->patches[pair->a], *b = &search->patches[pair->b];
        if (pair->adjacent ? ffx_cones_are_flat(a->cone, b->cone)
                           : ffx_boxes_stay_apart(
                                 ffx_box_difference(box_of(&a->start), box_of(&b->start)),
                                 ffx_box_difference(box_of(&a->end), box_of(&b->end)), pair->gap))
            continue;
        if (pair->margin > 0)
            pair->moved = relative_motion(search, run, pair);
        if (!(pair->moved < pair->margin))
            FFX_TRY(renew_list(search, run, pair));
        search->close[search->close_count++] = k;
    }
    return FFX_OK;
}

ffx_status ffx_self_collision_find_contacts(ffx_self_collision *search, ffx_cloth_run *run,
                                            ffx_collision_test test)
{
    if (search->patch_count == 0)
        return FFX_OK;
    FFX_DISPATCH(run->context, ffx_measure_patches)(search, run);
    if (!(closing_since_pairing(search) < search->pair_margin))
        FFX_TRY(find_pairs(search, run));
    if (ffx_lists_are_stale(search->stale_count, search->candidate_count))
        forget_lists(search);
    FFX_TRY(cull_pairs(search, run));
    return FFX_DISPATCH(run->context, ffx_test_candidates)(search, run, test);
}
