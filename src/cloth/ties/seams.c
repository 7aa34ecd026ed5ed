/* Stitches pairs of vertices together, and welds them once they have met. */
#include "cloth/mesh/tables.h"
#include "core/memory.h"
#include "math/union_find.h"

#include <string.h>

/* A stitch has closed when it is no longer than this many thicknesses. */
#define CLOSED_THICKNESSES (FFX_STITCH_GAPS + 1)

/* Moves the stitches to their vertices' representatives, and drops those that are welded. */
static void update_stitches(ffx_cloth *cloth)
{
    ffx_cloth_ties *ties = &cloth->ties;
    const uint32_t *representative = cloth->welds.representative;
    size_t kept = 0;
    for (size_t k = 0; k < ties->stitch_count; k++) {
        const ffx_stitch stitch = {representative[ties->stitches[k].a],
                                   representative[ties->stitches[k].b]};
        if (stitch.a != stitch.b)
            ties->stitches[kept++] = stitch;
    }
    ties->stitch_count = kept;
    ffx_cloth_wake(cloth);
}

/* Refuses stitches that would weld the two ends of an edge, which leaves faces without area. The
 * new ones lie after the cloth's own. `sets` is scratch, for each vertex. */
static ffx_status check_edges_survive(const ffx_cloth *cloth, size_t new_count, uint32_t *sets)
{
    const ffx_cloth_ties *ties = &cloth->ties;
    memcpy(sets, cloth->welds.representative, cloth->vertex_count * sizeof *sets);
    for (size_t k = 0; k < ties->stitch_count + new_count; k++)
        union_find_merge(sets, ties->stitches[k].a, ties->stitches[k].b);
    for (size_t k = 0; k < cloth->topology.edge_count; k++) {
        const ffx_cloth_edge edge = cloth->topology.edges[k];
        if (union_find_root(sets, edge.a) == union_find_root(sets, edge.b))
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "vertex_pairs would sew vertices %u and %u together, but they share an "
                            "edge; to gather a seam, sew only every second or third vertex",
                            edge.a, edge.b);
    }
    return FFX_OK;
}

ffx_status ffx_cloth_sew(ffx_cloth *cloth, const uint32_t *vertex_pairs, size_t count)
{
    FFX_ENTER();
    FFX_TRY(ffx_check_range("count", (double)count, 0, UINT32_MAX / 2));
    FFX_TRY(ffx_cloth_check_indices(cloth, "vertex_pairs", vertex_pairs, 2 * count));
    for (size_t k = 0; k < 2 * count; k++)
        if (cloth->area[cloth->welds.representative[vertex_pairs[k]]] == 0)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "vertex_pairs[%zu] is %u, which no triangle uses, so it cannot be sewn",
                            k, vertex_pairs[k]);
    ffx_cloth_ties *ties = &cloth->ties;
    FFX_TRY(FFX_GROW(cloth->handle.context, ties->stitches, ties->stitch_count + count));
    for (size_t k = 0; k < count; k++)
        ties->stitches[ties->stitch_count + k] =
            (ffx_stitch){vertex_pairs[2 * k], vertex_pairs[2 * k + 1]};
    uint32_t *sets = NULL;
    FFX_TRY(FFX_RESERVE(cloth->handle.context, sets, cloth->vertex_count));
    const ffx_status status = check_edges_survive(cloth, count, sets);
    ffx_free(sets);
    FFX_TRY(status);
    ties->stitch_count += count;
    update_stitches(cloth);
    return FFX_OK;
}

static bool has_closed(const ffx_cloth *cloth, ffx_stitch stitch, float thickness)
{
    return v3_distance(cloth->position[stitch.a].xyz, cloth->position[stitch.b].xyz) <=
           CLOSED_THICKNESSES * thickness;
}

/* The vertex of a new weld whose place and motion it takes: a pinned one, or else the first. */
static uint32_t leader_of(const ffx_cloth *cloth, const ffx_cloth_welds *welds, uint32_t first)
{
    for (uint32_t i = welds->next_copy[first]; i && !cloth->pinned[first]; i = welds->next_copy[i])
        if (cloth->pinned[i])
            return i;
    return first;
}

/* The position or velocity of a new weld: that of its pin, or else of its centre of mass. */
static ffx_vec3 merged(const ffx_cloth *cloth, const ffx_cloth_welds *welds, uint32_t first,
                       const ffx_vec4 *records)
{
    const uint32_t leader = leader_of(cloth, welds, first);
    ffx_vec3 mean = records[leader].xyz;
    float mass = cloth->mass[first];
    for (uint32_t i = welds->next_copy[first]; i && !cloth->pinned[leader];
         i = welds->next_copy[i]) {
        mass += cloth->mass[i];
        mean = v3_add_scaled(mean, v3_sub(records[i].xyz, mean), cloth->mass[i] / mass);
    }
    return mean;
}

/* Gives a new weld's state to its representative, and leaves its copies unused. */
static void merge_weld(ffx_cloth *cloth, const ffx_cloth_welds *welds, uint32_t first)
{
    const uint32_t leader = leader_of(cloth, welds, first);
    const ffx_vec3 velocity = merged(cloth, welds, first, cloth->velocity);
    const ffx_pin_target target = cloth->pin_targets[leader];
    const ffx_skin *skin = &cloth->ties.skin;
    ffx_cloth_set_pinned(cloth, first, cloth->pinned[leader]);
    cloth->pin_targets[first] = target;
    cloth->position[first].xyz = welds->sewn_shape[first];
    cloth->velocity[first].xyz = velocity;
    for (uint32_t i = welds->next_copy[first]; i; i = welds->next_copy[i]) {
        ffx_cloth_set_pinned(cloth, i, false);
        cloth->velocity[i].xyz = cloth->residual[i].xyz = v3_all(0);
        if (!skin->to)
            continue;
        if (skin->to[i].w < skin->to[first].w) {
            skin->from[first] = skin->from[i];
            skin->to[first] = skin->to[i];
        }
        skin->from[i].w = skin->to[i].w = INFINITY;
    }
}

/* What welding needs before it changes anything. */
typedef struct workspace {
    ffx_cloth_welds welds;
    ffx_cloth *variant;
    ffx_attachment *spare;
} workspace;

static ffx_status plan_welds(const ffx_cloth *cloth, float thickness, ffx_cloth_welds *welds)
{
    const size_t count = cloth->vertex_count;
    FFX_TRY(ffx_cloth_welds_create(welds, cloth->source));
    FFX_TRY(FFX_RESERVE(cloth->handle.context, welds->sewn_shape, count));
    memcpy(welds->original, cloth->welds.original, count * sizeof(uint32_t));
    memcpy(welds->representative, cloth->welds.representative, count * sizeof(uint32_t));
    memcpy(welds->is_repeat, cloth->welds.is_repeat, cloth->source->triangle_count);
    for (size_t k = 0; k < cloth->ties.stitch_count; k++) {
        const ffx_stitch stitch = cloth->ties.stitches[k];
        if (has_closed(cloth, stitch, thickness))
            union_find_merge(welds->representative, stitch.a, stitch.b);
    }
    ffx_cloth_welds_link(welds, cloth->source);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t first = welds->representative[i];
        welds->sewn_shape[i] =
            first < i ? welds->sewn_shape[first] : merged(cloth, welds, i, cloth->position);
    }
    return FFX_OK;
}

static ffx_status weld_stitches(ffx_cloth *cloth, float thickness, workspace *work)
{
    FFX_TRY(ffx_cloth_write_access(cloth));
    FFX_TRY(plan_welds(cloth, thickness, &work->welds));
    FFX_TRY(FFX_RESERVE(cloth->handle.context, work->spare, cloth->ties.attachment_count));
    FFX_TRY(ffx_cloth_build_variant(cloth, &work->welds, &work->variant));

    const ffx_cloth_welds *welds = &work->variant->welds;
    for (uint32_t i = 0; i < cloth->vertex_count; i++)
        if (welds->representative[i] == i && welds->next_copy[i])
            merge_weld(cloth, welds, i);
    ffx_cloth_adopt_tables(cloth, work->variant);
    ffx_cloth_gather_forces(cloth);
    ffx_cloth_weld_attachments(cloth, work->spare);
    update_stitches(cloth);
    return FFX_OK;
}

ffx_status ffx_cloth_close_seams(ffx_cloth *cloth)
{
    const ffx_cloth_ties *ties = &cloth->ties;
    if (ties->stitch_count == 0)
        return FFX_OK;
    ffx_cloth_view view;
    FFX_TRY(ffx_cloth_read_access(cloth, &view));
    const float thickness = ffx_cloth_thickness(cloth);
    size_t closed = 0, open = 0;
    for (size_t k = 0; k < ties->stitch_count; k++) {
        const ffx_stitch stitch = ties->stitches[k];
        if (has_closed(cloth, stitch, thickness))
            closed++;
        else
            open += !cloth->pinned[stitch.a] || !cloth->pinned[stitch.b];
    }
    /* Welding costs as much as making the cloth. Waiting for half of the stitches that can close
     * bounds the number of times by their logarithm. */
    if (closed == 0 || closed < open)
        return FFX_OK;
    workspace work = {0};
    const ffx_status status = weld_stitches(cloth, thickness, &work);
    ffx_cloth_welds_free(&work.welds);
    ffx_cloth_destroy(work.variant);
    ffx_free(work.spare);
    return status;
}
