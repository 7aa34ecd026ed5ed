/* Builds and searches the trees of broad_phase.h. */
#include "bodies/broad_phase.h"

#include "bodies/colliders.h"
#include "core/memory.h"
#include "math/box.h"

enum {
    SHORT_LIST = 8, /* Up to so many colliders, a scan beats the trees. */
    MANY_HITS = 12  /* With more hits than this, a scan finds the next collider sooner. */
};

static ffx_status reserve_tree(ffx_context *context, ffx_bvh *tree, size_t count)
{
    FFX_TRY(FFX_GROW(context, tree->nodes, 2 * count));
    return FFX_GROW(context, tree->order, count);
}

ffx_status ffx_broad_phase_reserve(ffx_context *context, ffx_broad_phase *broad, size_t count)
{
    FFX_TRY(FFX_GROW(context, broad->boxes, count));
    FFX_TRY(FFX_GROW(context, broad->half_spaces, count));
    FFX_TRY(reserve_tree(context, &broad->static_tree, count));
    return reserve_tree(context, &broad->dynamic_tree, count);
}

void ffx_broad_phase_free(ffx_broad_phase *broad)
{
    ffx_free(broad->boxes);
    ffx_free(broad->half_spaces);
    ffx_bvh_free(&broad->static_tree);
    ffx_bvh_free(&broad->dynamic_tree);
}

/* Building */

static bool is_half_space(const ffx_collider *collider)
{
    return collider->posed.geometry->kind == FFX_SHAPE_HALF_SPACE;
}

/* The NaN of a body whose motion has blown up must not spread up the tree and hide the others. */
static ffx_box box_of(const ffx_collider *collider)
{
    const ffx_box box = box_union(collider->last_sweep.bounds, collider->step_bounds);
    return ffx_box_is_empty(box) ? box_empty() : box;
}

/* Moves all colliders at rest into the static tree. Lists the others, except half-spaces, for the
 * dynamic tree, and returns their count. */
static size_t rebuild_static_tree(ffx_colliders *colliders)
{
    ffx_broad_phase *broad = &colliders->broad_phase;
    size_t resting = 0, others = 0;
    for (uint32_t i = 0; i < colliders->count; i++) {
        ffx_collider *collider = &colliders->items[i];
        if (is_half_space(collider))
            continue;
        broad->boxes[i] = box_of(collider);
        collider->in_static_tree = collider->at_rest;
        if (collider->at_rest)
            broad->static_tree.order[resting++] = i;
        else
            broad->dynamic_tree.order[others++] = i;
    }
    ffx_bvh_build_in_place(&broad->static_tree, broad->boxes, resting);
    return others;
}

void ffx_broad_phase_build(ffx_colliders *colliders)
{
    ffx_broad_phase *broad = &colliders->broad_phase;
    size_t dynamic = 0, resting = 0;
    broad->half_space_count = 0;
    for (uint32_t i = 0; i < colliders->count; i++) {
        const ffx_collider *collider = &colliders->items[i];
        if (broad->ready && collider->in_static_tree)
            continue;
        broad->boxes[i] = box_of(collider);
        if (is_half_space(collider)) {
            broad->half_spaces[broad->half_space_count++] = i;
        } else {
            broad->dynamic_tree.order[dynamic++] = i;
            resting += collider->at_rest;
        }
    }

    /* A few colliders that stop and start are not worth rebuilding the static tree. */
    if (!broad->ready || resting > colliders->count / 32)
        dynamic = rebuild_static_tree(colliders);
    ffx_bvh_build_in_place(&broad->dynamic_tree, broad->boxes, dynamic);
    broad->ready = true;
}

void ffx_broad_phase_refit(ffx_colliders *colliders)
{
    ffx_broad_phase *broad = &colliders->broad_phase;
    for (size_t k = 0; k < colliders->moving_count; k++)
        broad->boxes[colliders->moving[k]] = box_of(&colliders->items[colliders->moving[k]]);
    if (broad->ready && colliders->moving_count > 0)
        ffx_bvh_refit(&broad->dynamic_tree, broad->boxes);
}

/* Overlaps */

static bool overlaps(const ffx_collider *collider, ffx_box box)
{
    if (!box_overlaps(collider->last_sweep.bounds, box))
        return false;
    if (!is_half_space(collider) || collider->last_sweep.angle > 0)
        return true;
    return !(
        ffx_half_space_gap(&collider->posed, box) > 0 &&
        (!collider->last_sweep.moved || ffx_half_space_gap(&collider->last_sweep.before, box) > 0));
}

/* `first` and `second` are the two lowest indices, from `from` on, of colliders that overlap the
 * query, or else the number of colliders. `count` counts the candidates that were visited. */
typedef struct lowest_hits {
    uint32_t from, first, second, count;
} lowest_hits;

static inline void consider(const ffx_colliders *colliders, ffx_box box, uint32_t index,
                            lowest_hits *hits)
{
    hits->count++;
    if (index < hits->from || index >= hits->second || index == hits->first ||
        !overlaps(&colliders->items[index], box))
        return;
    hits->second = index < hits->first ? hits->first : index;
    hits->first = index < hits->first ? index : hits->first;
}

/* Returns false if it gave up because the box overlaps more than MANY_HITS leaves. */
static inline bool search_trees(const ffx_colliders *colliders, ffx_box box, lowest_hits *hits)
{
    const ffx_broad_phase *broad = &colliders->broad_phase;
    for (uint32_t k = 0; k < broad->half_space_count; k++)
        consider(colliders, box, broad->half_spaces[k], hits);
    hits->count = 0;
    const ffx_bvh *trees[] = {&broad->static_tree, &broad->dynamic_tree};
    for (size_t k = 0; k < FFX_COUNT_OF(trees); k++)
        for (uint32_t node = 0, index; ffx_bvh_next(trees[k], box, &node, &index);) {
            consider(colliders, box, index, hits);
            if (hits->count > MANY_HITS)
                return false;
        }
    return true;
}

/* The cursor is the lowest index that may still overlap. Its top bit says to scan from there. */
#define SCANNING 0x80000000u

bool ffx_colliders_search(const ffx_colliders *colliders, ffx_box box, uint32_t *cursor,
                          uint32_t *index)
{
    const uint32_t count = (uint32_t)colliders->count;
    if (colliders->dimensions == 2)
        box.lower.z = box.upper.z = 0;
    if (count > SHORT_LIST && !(*cursor & SCANNING)) {
        lowest_hits hits = {*cursor, count, count, 0};
        if (search_trees(colliders, box, &hits)) {
            *index = hits.first;
            *cursor = hits.second;
            return hits.first < count;
        }
    }
    for (uint32_t i = *cursor & ~SCANNING; i < count; i++)
        if (box_overlaps(colliders->broad_phase.boxes[i], box) &&
            overlaps(&colliders->items[i], box)) {
            *index = i;
            *cursor = i + 1 < count ? (i + 1) | SCANNING : count;
            return true;
        }
    return false;
}

/* Distances */

static inline float squared_gap(ffx_box a, ffx_box b)
{
    const ffx_vec3 gap =
        v3_max(v3_max(v3_sub(a.lower, b.upper), v3_sub(b.lower, a.upper)), v3_all(0));
    return v3_dot(gap, gap);
}

/* The least squared gap from `box` to the step_bounds of the tree's colliders, or `least` if that
 * is smaller. Branch and bound, nearer child first. */
static float least_squared_gap(const ffx_colliders *colliders, const ffx_bvh *tree, ffx_box box,
                               float least)
{
    uint32_t stack[FFX_BVH_MAX_DEPTH + 2];
    stack[0] = 0;
    for (int top = tree->node_count > 0; top > 0;) {
        const uint32_t at = stack[--top];
        const ffx_bvh_node *node = &tree->nodes[at];
        if (!(squared_gap(node->bounds, box) < least))
            continue;
        if (node->item != FFX_BVH_NONE) {
            least = min_f(squared_gap(colliders->items[node->item].step_bounds, box), least);
            continue;
        }
        const uint32_t first = at + 1, second = node[1].after;
        const bool in_order =
            squared_gap(node[1].bounds, box) <= squared_gap(tree->nodes[second].bounds, box);
        stack[top++] = in_order ? second : first;
        stack[top++] = in_order ? first : second;
    }
    return least;
}

float ffx_colliders_gap(const ffx_colliders *colliders, ffx_box box)
{
    const ffx_broad_phase *broad = &colliders->broad_phase;
    float least = INFINITY;
    if (!broad->ready || colliders->count <= SHORT_LIST) {
        for (size_t i = 0; i < colliders->count; i++)
            least = min_f(squared_gap(colliders->items[i].step_bounds, box), least);
        return sqrtf(least);
    }
    for (uint32_t k = 0; k < broad->half_space_count; k++)
        least = min_f(squared_gap(colliders->items[broad->half_spaces[k]].step_bounds, box), least);
    least = least_squared_gap(colliders, &broad->static_tree, box, least);
    return sqrtf(least_squared_gap(colliders, &broad->dynamic_tree, box, least));
}
