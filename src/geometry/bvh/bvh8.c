/* Builds and refits the eight-wide BVH of bvh8.h. */
#include "geometry/bvh/bvh8.h"

#include "core/memory.h"
#include "math/wide.h"

static uint32_t item_count(const ffx_bvh *bvh, uint32_t at)
{
    return (bvh->nodes[at].after - at + 1) / 2;
}

static void fill_spare_places(ffx_bvh8_list *list)
{
    for (uint32_t k = list->count; k < FFX_GROUP; k++)
        list->entries[k] = list->entries[0];
}

/* Chooses binary nodes as children, by splitting the largest subtree until it fits a leaf. */
static ffx_bvh8_list choose_children(const ffx_bvh *bvh, uint32_t root)
{
    ffx_bvh8_list chosen = {{root}, 1};
    for (uint32_t *at = chosen.entries; chosen.count < FFX_GROUP; chosen.count++) {
        uint32_t largest = 0;
        for (uint32_t k = 1; k < chosen.count; k++)
            if (item_count(bvh, at[k]) > item_count(bvh, at[largest]))
                largest = k;
        if (item_count(bvh, at[largest]) <= FFX_GROUP)
            break;
        at[chosen.count] = bvh->nodes[++at[largest]].after;
    }
    return chosen;
}

/* These two number a subtree's leaves and nodes, and write them once the arrays exist. */

static uint32_t add_leaf(ffx_bvh8 *tree, const ffx_bvh *bvh, uint32_t root)
{
    ffx_bvh8_list leaf = {0};
    for (uint32_t at = root; at < bvh->nodes[root].after; at++)
        if (bvh->nodes[at].item != FFX_BVH_NONE)
            leaf.entries[leaf.count++] = bvh->nodes[at].item;
    fill_spare_places(&leaf);
    if (tree->leaves)
        tree->leaves[tree->leaf_count] = leaf;
    return tree->leaf_count++ | FFX_BVH8_LEAF;
}

static uint32_t add_node(ffx_bvh8 *tree, const ffx_bvh *bvh, uint32_t root)
{
    const uint32_t number = tree->node_count++;
    ffx_bvh8_list node = choose_children(bvh, root);
    for (uint32_t *child = node.entries; child < node.entries + node.count; child++)
        *child = item_count(bvh, *child) <= FFX_GROUP ? add_leaf(tree, bvh, *child)
                                                      : add_node(tree, bvh, *child);
    fill_spare_places(&node);
    if (tree->nodes)
        tree->nodes[number] = node;
    return number;
}

static ffx_status reserve_pose(const ffx_bvh8 *tree, ffx_bvh8_pose *pose)
{
    FFX_TRY(FFX_RESERVE(tree->context, pose->boxes, tree->node_count));
    return FFX_RESERVE(tree->context, pose->facets, tree->leaf_count);
}

ffx_status ffx_bvh8_create(ffx_context *context, const ffx_bvh *bvh, ffx_bvh8 **tree)
{
    ffx_bvh8 *made = *tree = ffx_allocate(context, 1, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->context = context;
    add_node(made, bvh, 0);
    FFX_TRY(FFX_RESERVE(context, made->nodes, made->node_count));
    FFX_TRY(FFX_RESERVE(context, made->leaves, made->leaf_count));
    made->node_count = made->leaf_count = 0;
    add_node(made, bvh, 0);
    return reserve_pose(made, &made->start);
}

ffx_status ffx_bvh8_reserve_move(ffx_bvh8 *tree)
{
    return reserve_pose(tree, &tree->end);
}

static void gather_facets(ffx_bvh8_facets *to, const ffx_bvh8_list *leaf, const ffx_facet *facets)
{
    const size_t stride = sizeof *facets / sizeof(float);
    float *rows = (float *)to->corners;
    for (size_t k = 0; k < FFX_GROUP; k += FFX_LANES) {
        wide fields[8];
        wide_gather4((const float *)facets, stride, leaf->entries + k, fields);
        wide_gather4((const float *)facets + 4, stride, leaf->entries + k, fields + 4);
        FFX_UNROLL
        for (size_t row = 0; row < 8; row++)
            wide_store(rows + row * FFX_GROUP + k, fields[row]);
    }
    for (size_t k = 0; k < FFX_GROUP; k++)
        to->corners[2][2][k] = facets[leaf->entries[k]].corners[2].z;
}

FFX_INLINE quad least_of_row(const float *row)
{
    return quad_min(quad_load(row), quad_load(row + 4));
}

FFX_INLINE quad most_of_row(const float *row)
{
    return quad_max(quad_load(row), quad_load(row + 4));
}

/* Four numbers along one axis: the least of `lower` and the most of `upper` bound a child. */
FFX_INLINE void bound_child(const ffx_bvh8_pose *pose, uint32_t child, int axis, quad *lower,
                            quad *upper)
{
    if (!(child & FFX_BVH8_LEAF)) {
        *lower = least_of_row(pose->boxes[child].lower[axis]);
        *upper = most_of_row(pose->boxes[child].upper[axis]);
        return;
    }
    const ffx_bvh8_facets *leaf = &pose->facets[child & ~FFX_BVH8_LEAF];
    const float *a = leaf->corners[0][axis], *b = leaf->corners[1][axis],
                *c = leaf->corners[2][axis];
    *lower = quad_min(quad_min(least_of_row(a), least_of_row(b)), least_of_row(c));
    *upper = quad_max(quad_max(most_of_row(a), most_of_row(b)), most_of_row(c));
}

static void fit_node(const ffx_bvh8_pose *pose, const ffx_bvh8_list *node, ffx_bvh8_boxes *boxes)
{
    for (int axis = 0; axis < 3; axis++) {
        for (size_t first = 0; first < FFX_GROUP; first += 4) {
            quad lower[4], upper[4];
            FFX_UNROLL
            for (size_t k = 0; k < 4; k++)
                bound_child(pose, node->entries[first + k], axis, &lower[k], &upper[k]);
            wide_transpose4(lower);
            wide_transpose4(upper);
            quad_store(boxes->lower[axis] + first,
                       quad_min(quad_min(lower[0], lower[1]), quad_min(lower[2], lower[3])));
            quad_store(boxes->upper[axis] + first,
                       quad_max(quad_max(upper[0], upper[1]), quad_max(upper[2], upper[3])));
        }
    }
}

void ffx_bvh8_fit(ffx_bvh8 *tree, const ffx_facet *facets)
{
    const ffx_bvh8_pose *pose = &tree->start;
    for (size_t at = 0; at < tree->leaf_count; at++)
        gather_facets(&pose->facets[at], &tree->leaves[at], facets);
    for (size_t at = tree->node_count; at-- > 0;)
        fit_node(pose, &tree->nodes[at], &pose->boxes[at]);
    const ffx_box bounds = ffx_bvh8_bounds(tree);
    const ffx_vec3 size = v3_max(v3_scale(bounds.lower, -1), bounds.upper);
    tree->size = max_f(max_f(size.x, size.y), size.z);
    tree->fraction = 0;
}

ffx_box ffx_bvh8_bounds(const ffx_bvh8 *tree)
{
    const ffx_bvh8_boxes *root = tree->start.boxes;
    ffx_box bounds = box_empty();
    for (size_t k = 0; k < FFX_GROUP; k++)
        bounds = box_union(bounds,
                           (ffx_box){v3(root->lower[0][k], root->lower[1][k], root->lower[2][k]),
                                     v3(root->upper[0][k], root->upper[1][k], root->upper[2][k])});
    return bounds;
}

void ffx_bvh8_move_to(ffx_bvh8 *tree, const ffx_bvh8 *other)
{
    memcpy(tree->end.boxes, other->start.boxes, tree->node_count * sizeof *tree->end.boxes);
    memcpy(tree->end.facets, other->start.facets, tree->leaf_count * sizeof *tree->end.facets);
    tree->size = max_f(tree->size, other->size);
}

void ffx_bvh8_destroy(ffx_bvh8 *tree)
{
    if (!tree)
        return;
    ffx_free(tree->nodes);
    ffx_free(tree->leaves);
    ffx_free(tree->start.boxes);
    ffx_free(tree->start.facets);
    ffx_free(tree->end.boxes);
    ffx_free(tree->end.facets);
    ffx_free(tree);
}
