#include "cloth/layers.h"

#include "core/limits.h"
#include "core/memory.h"
#include "math/box.h"
#include "math/wide.h"

/* Enough for cloth that has no more than a few wrinkles. */
static ffx_status reserve(ffx_layers *layers, ffx_context *context, size_t patch_count)
{
    FFX_TRY(FFX_RESERVE(context, layers->patches, patch_count));
    FFX_TRY(FFX_RESERVE(context, layers->boxes, patch_count));
    FFX_TRY(FFX_RESERVE(context, layers->tree.nodes, 2 * patch_count));
    FFX_TRY(FFX_RESERVE(context, layers->tree.order, patch_count));
    FFX_TRY(FFX_RESERVE(context, layers->pairs, 16 * patch_count));
    FFX_TRY(FFX_RESERVE(context, layers->close, 16 * patch_count));
    FFX_TRY(FFX_RESERVE(context, layers->origins, 4 * patch_count * FFX_PATCH_VERTICES));
    return FFX_RESERVE(context, layers->candidates, FFX_MOST_CANDIDATES_OF_PAIR + 64 * patch_count);
}

bool ffx_layers_can_meet(const ffx_cloth_run *run)
{
    return run->member_count != 1 || run->members[0].cloth->config.self_collision;
}

ffx_status ffx_layers_begin_step(ffx_layers *layers, const ffx_cloth_run *run)
{
    layers->patch_count = 0;
    layers->pair_skin = 0;
    if (!ffx_layers_can_meet(run))
        return FFX_OK;
    size_t count = 0;
    for (size_t m = 0; m < run->member_count; m++)
        count += run->members[m].cloth->patches.count;
    FFX_TRY(reserve(layers, run->context, count));
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth_patches *patches = &run->members[m].cloth->patches;
        for (size_t p = 0; p < patches->count; p++)
            layers->patches[layers->patch_count++] =
                (ffx_patch_state){.patch = &patches->items[p], .member = &run->members[m]};
    }
    return FFX_OK;
}

void ffx_layers_free(ffx_layers *layers)
{
    ffx_free(layers->patches);
    ffx_free(layers->pairs);
    ffx_free(layers->boxes);
    ffx_free(layers->close);
    ffx_free(layers->candidates);
    ffx_free(layers->origins);
    ffx_bvh_free(&layers->tree);
}

static float edge_of(const ffx_patch_state *state)
{
    return state->member->cloth->patches.mean_edge;
}

static float gap_of(const ffx_patch_state *state)
{
    return ffx_layer_gap(state->member->thickness, edge_of(state));
}

static ffx_box box_of(const ffx_extent *extent)
{
    return (ffx_box){extent->lower.xyz, extent->upper.xyz};
}

static ffx_box include_shift(ffx_box shifts, const ffx_extent *from, const ffx_extent *to)
{
    return box_include(box_include(shifts, v3_sub(to->lower.xyz, from->lower.xyz)),
                       v3_sub(to->upper.xyz, from->upper.xyz));
}

/* The most that any two boxes have closed in along an axis, from the pairing to the run's end. */
static float closing_since_pairing(const ffx_layers *layers)
{
    ffx_box shifts = box_empty();
    for (size_t p = 0; p < layers->patch_count; p++)
        shifts = include_shift(shifts, &layers->patches[p].paired, &layers->patches[p].end);
    const ffx_vec3 size = ffx_box_size(shifts);
    return max_f(size.x, max_f(size.y, size.z));
}

static void forget_lists(ffx_layers *layers)
{
    layers->candidate_count = layers->origin_count = layers->stale_count = 0;
    for (size_t k = 0; k < layers->pair_count; k++)
        layers->pairs[k].skin = 0;
}

static ffx_status add_pair(ffx_layers *layers, const ffx_cloth_run *run, uint32_t a, uint32_t b)
{
    const ffx_patch_state *first = &layers->patches[a], *second = &layers->patches[b];
    const bool one_cloth = first->member == second->member;
    if (one_cloth && !first->member->cloth->config.self_collision)
        return FFX_OK;
    if (layers->pair_count >= FFX_MAX_PATCH_PAIRS(run->vertex_count))
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the cloth is crushed or torn about so that over %zu pairs of its patches "
            "are near each other; spread it out, slow it down or turn self_collision off",
            layers->pair_count);
    FFX_TRY(FFX_GROW(run->context, layers->pairs, layers->pair_count + 1));
    layers->pairs[layers->pair_count++] =
        (ffx_patch_pair){.a = a,
                         .b = b,
                         .adjoin = one_cloth && ffx_patches_adjoin(first->patch, second->patch),
                         .gap = 0.5f * (gap_of(first) + gap_of(second))};
    return FFX_OK;
}

static ffx_status find_pairs(ffx_layers *layers, const ffx_cloth_run *run)
{
    ffx_context *context = run->context;
    float skin = INFINITY;
    for (size_t p = 0; p < layers->patch_count; p++) {
        layers->patches[p].paired = layers->patches[p].start;
        skin = min_f(FFX_PAIR_SKIN * edge_of(&layers->patches[p]), skin);
    }
    skin = max_f(FFX_SKIN_HEADROOM * closing_since_pairing(layers), skin);
    for (size_t p = 0; p < layers->patch_count; p++) {
        const ffx_patch_state *state = &layers->patches[p];
        layers->boxes[p] = box_expand(box_of(&state->start), 0.5f * (skin + gap_of(state)));
    }
    layers->pair_count = 0;
    layers->pair_skin = 0;
    forget_lists(layers);
    FFX_TRY(ffx_bvh_build(context, &layers->tree, layers->boxes, layers->patch_count));
    for (uint32_t a = 0; a < layers->patch_count; a++)
        for (uint32_t cursor = 0, b; ffx_bvh_next(&layers->tree, layers->boxes[a], &cursor, &b);)
            if (a <= b)
                FFX_TRY(add_pair(layers, run, a, b));
    FFX_TRY(FFX_RESERVE(context, layers->close, layers->pair_count));
    layers->pair_skin = skin;
    return FFX_OK;
}

static quad load(const ffx_cloth_vector *vector)
{
    return quad_load(&vector->xyz.x);
}

/* Bounds how the patch's vertices have moved from their origins to the run's start and end. */
static void bound_shifts(const ffx_cloth_run *run, const ffx_patch_state *state,
                         const ffx_cloth_vector *origins, ffx_extent shifts[2])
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

static float relative_motion(const ffx_layers *layers, const ffx_cloth_run *run,
                             const ffx_patch_pair *pair)
{
    const ffx_patch_state *a = &layers->patches[pair->a], *b = &layers->patches[pair->b];
    const ffx_cloth_vector *origins = layers->origins + pair->first_origin;
    ffx_extent of_a[2], of_b[2];
    bound_shifts(run, a, origins, of_a);
    bound_shifts(run, b, origins + a->patch->vertex_count, of_b);
    float most = 0;
    for (int end = 0; end < 2; end++)
        most = max_f(ffx_longest_shift(ffx_relative_shifts(box_of(&of_a[end]), box_of(&of_b[end]))),
                     most);
    return most;
}

static void append_origins(ffx_layers *layers, const ffx_cloth_run *run, uint32_t patch)
{
    const ffx_patch_state *state = &layers->patches[patch];
    for (uint32_t k = 0; k < state->patch->vertex_count; k++)
        layers->origins[layers->origin_count++] =
            run->start[state->member->first + state->patch->vertices[k]];
}

static size_t length_of_list(const ffx_patch_pair *pair)
{
    return (size_t)pair->count[FFX_VERTEX_AND_TRIANGLE] + pair->count[FFX_TWO_EDGES];
}

ffx_status ffx_layers_check_crowding(const ffx_cloth_run *run, size_t candidate_count)
{
    if (candidate_count <= FFX_MAX_CANDIDATES_PER_VERTEX * run->vertex_count)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "the cloth is crushed or torn about so that each vertex is near over %d "
                    "other parts; spread it out, slow it down or turn self_collision off",
                    FFX_MAX_CANDIDATES_PER_VERTEX);
}

static ffx_status renew_list(ffx_layers *layers, const ffx_cloth_run *run, ffx_patch_pair *pair)
{
    if (pair->skin > 0)
        layers->stale_count += length_of_list(pair);
    FFX_TRY(ffx_layers_check_crowding(run, layers->candidate_count - layers->stale_count));
    FFX_TRY(FFX_GROW(run->context, layers->origins,
                     layers->origin_count + 2 * (size_t)FFX_PATCH_VERTICES));
    FFX_TRY(FFX_GROW(run->context, layers->candidates,
                     layers->candidate_count + FFX_MOST_CANDIDATES_OF_PAIR));
    pair->first_origin = layers->origin_count;
    pair->first_candidate = layers->candidate_count;
    append_origins(layers, run, pair->a);
    append_origins(layers, run, pair->b);

    const float edge =
        min_f(edge_of(&layers->patches[pair->a]), edge_of(&layers->patches[pair->b]));
    pair->moved = relative_motion(layers, run, pair);
    pair->skin = ffx_list_skin(pair->moved, edge);
    FFX_DISPATCH(run->context, ffx_list_candidates)(layers, run, pair);
    layers->candidate_count += length_of_list(pair);
    return FFX_OK;
}

static ffx_status sieve_pairs(ffx_layers *layers, const ffx_cloth_run *run)
{
    layers->close_count = 0;
    for (uint32_t k = 0; k < layers->pair_count; k++) {
        ffx_patch_pair *pair = &layers->pairs[k];
        const ffx_patch_state *a = &layers->patches[pair->a], *b = &layers->patches[pair->b];
        if (pair->adjoin ? ffx_cones_are_flat(a->cone, b->cone)
                         : ffx_boxes_stay_apart(
                               ffx_relative_shifts(box_of(&a->start), box_of(&b->start)),
                               ffx_relative_shifts(box_of(&a->end), box_of(&b->end)), pair->gap))
            continue;
        if (pair->skin > 0)
            pair->moved = relative_motion(layers, run, pair);
        if (!(pair->moved < pair->skin))
            FFX_TRY(renew_list(layers, run, pair));
        layers->close[layers->close_count++] = k;
    }
    return FFX_OK;
}

ffx_status ffx_layers_touch(ffx_layers *layers, ffx_cloth_run *run, ffx_nearness nearness)
{
    if (layers->patch_count == 0)
        return FFX_OK;
    FFX_DISPATCH(run->context, ffx_measure_patches)(layers, run);
    if (!(closing_since_pairing(layers) < layers->pair_skin))
        FFX_TRY(find_pairs(layers, run));
    if (ffx_lists_are_stale(layers->stale_count, layers->candidate_count))
        forget_lists(layers);
    FFX_TRY(sieve_pairs(layers, run));
    return FFX_DISPATCH(run->context, ffx_test_candidates)(layers, run, nearness);
}
