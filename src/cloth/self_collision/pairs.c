/* The broad phase of self-collision: the pairs of patches that are near each other. Patches that
 * follow each other lie close in the fabric, so a fixed tree over their order serves. */
#include "cloth/self_collision/search.h"

#include "core/limits.h"
#include "core/memory.h"
#include "math/wide.h"

/* The patch's box at the run's start or end, relative to the run's first vertex. Cloth that travels
 * as a whole keeps its pairs. */
static ffx_box relative_box(const ffx_cloth_run *run, const ffx_patch_state *state, bool at_end)
{
    const ffx_vec3 origin = v3_add_scaled(run->start->xyz, run->motion->xyz, at_end);
    return ffx_box_difference(ffx_box_of_extent(at_end ? &state->end : &state->start),
                              (ffx_box){origin, origin});
}

static bool stay_in_their_boxes(const ffx_self_collision *search, const ffx_cloth_run *run)
{
    for (size_t p = 0; p < search->patch_count; p++) {
        const ffx_patch_state *state = &search->patches[p];
        const ffx_box swept =
            box_union(relative_box(run, state, false), relative_box(run, state, true));
        if (!box_contains(state->paired, swept.lower) || !box_contains(state->paired, swept.upper))
            return false;
    }
    return true;
}

static ffx_box reach_of(const ffx_patch_state *state)
{
    return box_expand(state->paired, 0.5f * ffx_test_radius(FFX_TEST_PROXIMITY) *
                                         ffx_gap_of_member(state->member));
}

/* Item i of a level is in lane i % FFX_GROUP of that level's node i / FFX_GROUP. The items of level
 * 0 are the patches, and those of each other level the nodes of the one below. */
typedef struct patch_tree {
    ffx_patch_node *levels[FFX_MOST_LEVELS];
    int top;
} patch_tree;

static ffx_box bounds_of_node(const ffx_patch_node *node)
{
    ffx_box box = box_empty();
    for (int k = 0; k < FFX_GROUP; k++)
        box =
            box_union(box, (ffx_box){v3(node->lower[0][k], node->lower[1][k], node->lower[2][k]),
                                     v3(node->upper[0][k], node->upper[1][k], node->upper[2][k])});
    return box;
}

static patch_tree build_tree(const ffx_self_collision *search)
{
    patch_tree tree = {{search->nodes}, 0};
    for (size_t count = search->patch_count;; tree.top++) {
        const size_t node_count = (count + FFX_GROUP - 1) / FFX_GROUP;
        ffx_patch_node *nodes = tree.levels[tree.top];
        for (size_t i = 0; i < node_count * FFX_GROUP; i++) {
            const ffx_box box = i >= count      ? box_empty()
                                : tree.top == 0 ? reach_of(&search->patches[i])
                                                : bounds_of_node(&tree.levels[tree.top - 1][i]);
            for (int axis = 0; axis < 3; axis++) {
                nodes[i / FFX_GROUP].lower[axis][i % FFX_GROUP] = v3_get(box.lower, axis);
                nodes[i / FFX_GROUP].upper[axis][i % FFX_GROUP] = v3_get(box.upper, axis);
            }
        }
        if (node_count == 1)
            return tree;
        tree.levels[tree.top + 1] = nodes + node_count;
        count = node_count;
    }
}

static unsigned overlapping_lanes(const ffx_patch_node *node, ffx_box box)
{
    unsigned bits = 0;
    for (int k = 0; k < FFX_GROUP; k += FFX_LANES) {
        wide_int near = wide_before(0, FFX_LANES);
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++)
            near &= (wide_load(node->lower[axis] + k) <= v3_get(box.upper, axis)) &
                    (wide_load(node->upper[axis] + k) >= v3_get(box.lower, axis));
        bits |= wide_bits(near) << k;
    }
    return bits;
}

/* The search for the partners of patch `a`. */
typedef struct pairing {
    ffx_self_collision *search;
    const ffx_cloth_run *run;
    patch_tree tree;
    const ffx_patch_pair *old, *old_end; /* The former pairs that are still to come. */
    uint32_t a;
    ffx_box reach;
} pairing;

static ffx_patch_pair new_pair(const ffx_self_collision *search, uint32_t a, uint32_t b)
{
    const ffx_patch_state *first = &search->patches[a], *second = &search->patches[b];
    return (ffx_patch_pair){
        .a = a,
        .b = b,
        .adjacent = first->member == second->member &&
                    ffx_patches_are_adjacent(first->patch, second->patch),
        .gap = 0.5f * (ffx_gap_of_member(first->member) + ffx_gap_of_member(second->member)),
        .mean_edge = min_f(first->member->cloth->patches.mean_edge,
                           second->member->cloth->patches.mean_edge)};
}

static ffx_status add_pair(pairing *p, uint32_t b)
{
    ffx_self_collision *search = p->search;
    const ffx_cloth_member *member = search->patches[p->a].member;
    if (member == search->patches[b].member && !member->cloth->config.self_collision)
        return FFX_OK;
    if (search->pair_count >= FFX_MAX_PATCH_PAIRS(p->run->vertex_count))
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the cloth is crushed or torn about so that over %zu pairs of its patches "
            "are near each other; spread it out, slow it down or turn self_collision off",
            search->pair_count);
    FFX_TRY(FFX_GROW(p->run->context, search->pairs, search->pair_count + 1));
    while (p->old < p->old_end && (p->old->a < p->a || (p->old->a == p->a && p->old->b < b)))
        p->old++;
    const bool known = p->old < p->old_end && p->old->a == p->a && p->old->b == b;
    search->pairs[search->pair_count++] = known ? *p->old : new_pair(search, p->a, b);
    return FFX_OK;
}

/* Adds the partners from `a` on that lie below a node, in order. */
static ffx_status visit(pairing *p, int level, size_t node)
{
    const size_t own = (size_t)p->a >> (3 * level); /* The item of this level that holds `a`. */
    _Static_assert(FFX_GROUP == 1 << 3, "a level takes three bits of a patch's index");
    for (unsigned bits = overlapping_lanes(&p->tree.levels[level][node], p->reach); bits;
         bits &= bits - 1) {
        const size_t item = FFX_GROUP * node + (size_t)__builtin_ctz(bits);
        if (item >= own)
            FFX_TRY(level > 0 ? visit(p, level - 1, item) : add_pair(p, (uint32_t)item));
    }
    return FFX_OK;
}

ffx_status ffx_pair_patches(ffx_self_collision *search, const ffx_cloth_run *run)
{
    if (search->is_paired && stay_in_their_boxes(search, run))
        return FFX_OK;
    ffx_patch_state *const patches = search->patches;
    for (ffx_patch_state *state = patches; state < patches + search->patch_count; state++)
        state->paired =
            ffx_pairing_box(relative_box(run, state, false), relative_box(run, state, true),
                            state->member->cloth->patches.mean_edge);
    FFX_SWAP(search->pairs, search->old_pairs);
    pairing p = {.search = search,
                 .run = run,
                 .tree = build_tree(search),
                 .old = search->old_pairs,
                 .old_end = search->old_pairs + search->pair_count};
    search->pair_count = 0;
    for (; p.a < search->patch_count; p.a++) {
        patches[p.a].first_pair = (uint32_t)search->pair_count;
        p.reach = reach_of(&patches[p.a]);
        FFX_TRY(visit(&p, p.tree.top, 0));
    }
    search->is_paired = true;
    return FFX_OK;
}
