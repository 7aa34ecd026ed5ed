/* Builds a BVH on the host, and cuts it into parts that the device refits in parallel. */
#include "geometry/bvh/bvh_device.h"

#include "core/memory.h"
#include "geometry/bvh/bvh.h"
#include "geometry/bvh/bvh_kernels.h"

enum {
    MAX_PART_NODES = 2048 /* The largest subtree that one work-group refits. */
};

/* The tree and its parts on the host. */
typedef struct host_tree {
    ffx_bvh bvh;
    ffx_box *boxes;
    uint32_t *order, *levels, *parts;
    uint32_t order_count, level_count, part_count;
} host_tree;

static uint32_t size_of_subtree(const host_tree *host, uint32_t node)
{
    return host->bvh.nodes[node].after - node;
}

/* Adds a part: the nodes from `root` down whose subtrees have more than `least` nodes, breadth
 * first. */
static void add_part(host_tree *host, uint32_t root, uint32_t least)
{
    host->order[host->order_count++] = root;
    for (uint32_t at = host->order_count - 1; at < host->order_count;) {
        const uint32_t end = host->levels[++host->level_count] = host->order_count;
        for (; at < end; at++) {
            const uint32_t node = host->order[at], after = host->bvh.nodes[node].after;
            for (uint32_t child = node + 1; child < after; child = host->bvh.nodes[child].after)
                if (size_of_subtree(host, child) > least)
                    host->order[host->order_count++] = child;
        }
    }
    host->parts[++host->part_count] = host->level_count;
}

static void cut_into_parts(host_tree *host)
{
    for (uint32_t node = 0; node < host->bvh.node_count;) {
        const bool fits = size_of_subtree(host, node) <= MAX_PART_NODES;
        if (fits)
            add_part(host, node, 0);
        node = fits ? host->bvh.nodes[node].after : node + 1;
    }
    if (host->part_count > 1)
        add_part(host, 0, MAX_PART_NODES);
}

static ffx_status build_on_host(ffx_context *context, host_tree *host,
                                const ffx_triangle *triangles, size_t count,
                                const ffx_vec4 *positions)
{
    FFX_TRY(FFX_RESERVE(context, host->boxes, count));
    FFX_TRY(FFX_RESERVE(context, host->order, 2 * count));
    FFX_TRY(FFX_RESERVE(context, host->levels, 2 * count));
    FFX_TRY(FFX_RESERVE(context, host->parts, count + 2));
    for (size_t k = 0; k < count; k++) {
        const ffx_triangle t = triangles[k];
        const ffx_facet facet = {{positions[t.a].xyz, positions[t.b].xyz, positions[t.c].xyz}};
        host->boxes[k] = ffx_facet_bounds(&facet);
    }
    FFX_TRY(ffx_bvh_build(context, &host->bvh, host->boxes, count));
    cut_into_parts(host);
    return FFX_OK;
}

static ffx_status upload(ffx_gpu *gpu, ffx_gpu_bvh *tree, const host_tree *host,
                         const ffx_triangle *triangles, size_t count)
{
    const size_t word = sizeof(uint32_t), node_count = host->bvh.node_count;
    FFX_TRY(
        ffx_buffer_upload(gpu, &tree->nodes, node_count * sizeof(ffx_bvh_node), host->bvh.nodes));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->triangles, count * sizeof *triangles, triangles));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->order, host->order_count * word, host->order));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->levels, (host->level_count + 1) * word, host->levels));
    FFX_TRY(ffx_buffer_upload(gpu, &tree->parts, (host->part_count + 1) * word, host->parts));
    tree->node_count = (uint32_t)node_count;
    tree->part_count = host->part_count;
    return FFX_OK;
}

ffx_status ffx_gpu_bvh_build(ffx_context *context, ffx_gpu_bvh *tree, const ffx_triangle *triangles,
                             size_t count, const ffx_vec4 *positions)
{
    tree->node_count = tree->part_count = 0;
    if (count == 0)
        return FFX_OK;
    host_tree host = {0};
    ffx_status status = build_on_host(context, &host, triangles, count, positions);
    if (status == FFX_OK)
        status = upload(context->gpu, tree, &host, triangles, count);
    ffx_bvh_free(&host.bvh);
    void *const scratch[] = {host.boxes, host.order, host.levels, host.parts};
    for (size_t k = 0; k < FFX_COUNT_OF(scratch); k++)
        ffx_free(scratch[k]);
    return status;
}

static void refit_parts(ffx_gpu *gpu, const ffx_gpu_bvh *tree, uint32_t first, uint32_t count,
                        ffx_buffer from, ffx_buffer to)
{
    FFX_LAUNCH_KERNEL_GROUPS(gpu, refit_bvh, count, FFX_WORK_GROUP_SIZE, .first_part = first,
                             .parts = &tree->parts, .levels = &tree->levels, .order = &tree->order,
                             .triangles = &tree->triangles, .from = &from, .to = &to,
                             .nodes = &tree->nodes);
}

void ffx_gpu_bvh_refit(ffx_gpu *gpu, const ffx_gpu_bvh *tree, ffx_buffer from, ffx_buffer to)
{
    if (tree->part_count == 0)
        return;
    refit_parts(gpu, tree, 0, tree->part_count - 1, from, to);
    refit_parts(gpu, tree, tree->part_count - 1, 1, from, to);
}

void ffx_gpu_bvh_free(ffx_gpu_bvh *tree)
{
    FFX_FREE_BUFFERS(&tree->nodes, &tree->triangles, &tree->order, &tree->levels, &tree->parts);
    tree->node_count = tree->part_count = 0;
}
