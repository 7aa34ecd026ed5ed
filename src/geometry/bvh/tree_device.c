#include "geometry/bvh/tree_device.h"

#include "core/memory.h"
#include "geometry/bvh/bvh.h"
#include "geometry/bvh/bvh_kernels.h"

enum {
    MOST_NODES_OF_SUBTREE = 2048
};

/* The tree and its parts on the host. */
typedef struct draft {
    ffx_bvh bvh;
    ffx_box *boxes;
    uint32_t *order, *levels, *parts;
    uint32_t order_count, level_count, part_count;
} draft;

static uint32_t size_of_subtree(const draft *d, uint32_t node)
{
    return d->bvh.nodes[node].after - node;
}

/* Takes the nodes from `root` down whose subtrees have more than `least` nodes, breadth first. */
static void add_part(draft *d, uint32_t root, uint32_t least)
{
    d->order[d->order_count++] = root;
    for (uint32_t at = d->order_count - 1; at < d->order_count;) {
        const uint32_t end = d->levels[++d->level_count] = d->order_count;
        for (; at < end; at++) {
            const uint32_t node = d->order[at], after = d->bvh.nodes[node].after;
            for (uint32_t child = node + 1; child < after; child = d->bvh.nodes[child].after)
                if (size_of_subtree(d, child) > least)
                    d->order[d->order_count++] = child;
        }
    }
    d->parts[++d->part_count] = d->level_count;
}

static void cut_into_parts(draft *d)
{
    for (uint32_t node = 0; node < d->bvh.node_count;) {
        const bool fits = size_of_subtree(d, node) <= MOST_NODES_OF_SUBTREE;
        if (fits)
            add_part(d, node, 0);
        node = fits ? d->bvh.nodes[node].after : node + 1;
    }
    if (d->part_count > 1)
        add_part(d, 0, MOST_NODES_OF_SUBTREE);
}

static ffx_status make_draft(ffx_context *context, draft *d, const ffx_triangle *triangles,
                             size_t count, const ffx_vec4 *positions)
{
    FFX_TRY(FFX_RESERVE(context, d->boxes, count));
    FFX_TRY(FFX_RESERVE(context, d->order, 2 * count));
    FFX_TRY(FFX_RESERVE(context, d->levels, 2 * count));
    FFX_TRY(FFX_RESERVE(context, d->parts, count + 2));
    for (size_t k = 0; k < count; k++) {
        const ffx_triangle t = triangles[k];
        const ffx_facet facet = {{positions[t.a].xyz, positions[t.b].xyz, positions[t.c].xyz}};
        d->boxes[k] = ffx_facet_bounds(&facet);
    }
    FFX_TRY(ffx_bvh_build(context, &d->bvh, d->boxes, count));
    cut_into_parts(d);
    return FFX_OK;
}

static ffx_status upload(ffx_gpu *gpu, ffx_gpu_tree *tree, const draft *d,
                         const ffx_triangle *triangles, size_t count)
{
    const size_t word = sizeof(uint32_t), node_count = d->bvh.node_count;
    FFX_TRY(ffx_buffer_upload(gpu, &tree->nodes, node_count * sizeof(ffx_bvh_node), d->bvh.nodes));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->triangles, count * sizeof *triangles, triangles));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->order, d->order_count * word, d->order));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->levels, (d->level_count + 1) * word, d->levels));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->parts, (d->part_count + 1) * word, d->parts));
    tree->node_count = (uint32_t)node_count;
    tree->part_count = d->part_count;
    return FFX_OK;
}

ffx_status ffx_gpu_tree_build(ffx_context *context, ffx_gpu_tree *tree,
                              const ffx_triangle *triangles, size_t count,
                              const ffx_vec4 *positions)
{
    tree->node_count = tree->part_count = 0;
    if (count == 0)
        return FFX_OK;
    draft d = {0};
    ffx_status status = make_draft(context, &d, triangles, count, positions);
    if (status == FFX_OK)
        status = upload(context->gpu, tree, &d, triangles, count);
    ffx_bvh_free(&d.bvh);
    void *const scratch[] = {d.boxes, d.order, d.levels, d.parts};
    for (size_t k = 0; k < FFX_COUNT_OF(scratch); k++)
        ffx_free(scratch[k]);
    return status;
}

static void refit_parts(ffx_gpu *gpu, const ffx_gpu_tree *tree, uint32_t first, uint32_t count,
                        ffx_buffer from, ffx_buffer to)
{
    FFX_LAUNCH_KERNEL_GROUPS(gpu, refit_bvh, count, FFX_THREADS, .first_part = first,
                             .parts = &tree->parts, .levels = &tree->levels, .order = &tree->order,
                             .triangles = &tree->triangles, .from = &from, .to = &to,
                             .nodes = &tree->nodes);
}

void ffx_gpu_tree_refit(ffx_gpu *gpu, const ffx_gpu_tree *tree, ffx_buffer from, ffx_buffer to)
{
    if (tree->part_count == 0)
        return;
    refit_parts(gpu, tree, 0, tree->part_count - 1, from, to);
    refit_parts(gpu, tree, tree->part_count - 1, 1, from, to);
}

void ffx_gpu_tree_free(ffx_gpu_tree *tree)
{
    FFX_FREE_BUFFERS(&tree->nodes, &tree->triangles, &tree->order, &tree->levels, &tree->parts);
    tree->node_count = tree->part_count = 0;
}
