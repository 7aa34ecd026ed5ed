/* Attaches vertices to a cloth's colliders, and lets them go. */
#include "cloth/cloth.h"
#include "core/memory.h"
#include "geometry/shape.h"
#include "math/merge_sort.h"

#define DETACHED UINT32_MAX /* In place of a collider, until drop_detached. */

uint32_t ffx_cloth_collider_index(const ffx_cloth *cloth, const ffx_shape *shape)
{
    uint32_t index = 0;
    while (index < cloth->colliders.count && cloth->colliders.items[index].shape != shape)
        index++;
    return index;
}

static void drop_detached(ffx_cloth *cloth)
{
    ffx_cloth_ties *ties = &cloth->ties;
    size_t kept = 0;
    for (size_t k = 0; k < ties->attachment_count; k++)
        if (ties->attachments[k].collider != DETACHED)
            ties->attachments[kept++] = ties->attachments[k];
    ties->attachment_count = kept;
}

static ffx_attachment *attachment_of(const ffx_cloth_ties *ties, uint32_t vertex)
{
    size_t low = 0;
    for (size_t high = ties->attachment_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (ties->attachments[middle].vertex < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    const bool found = low < ties->attachment_count && ties->attachments[low].vertex == vertex;
    return found ? &ties->attachments[low] : NULL;
}

void ffx_cloth_detach_vertices(ffx_cloth *cloth, const uint32_t *indices, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        ffx_attachment *attachment =
            attachment_of(&cloth->ties, cloth->welds.representative[indices[k]]);
        if (attachment)
            attachment->collider = DETACHED;
    }
    drop_detached(cloth);
}

void ffx_cloth_detach_collider(ffx_cloth *cloth, uint32_t collider)
{
    for (size_t k = 0; k < cloth->ties.attachment_count; k++) {
        uint32_t *index = &cloth->ties.attachments[k].collider;
        *index = *index == collider ? DETACHED : *index - (*index > collider);
    }
    drop_detached(cloth);
}

static bool has_lower_vertex(const void *first, const void *second)
{
    return ((const ffx_attachment *)first)->vertex < ((const ffx_attachment *)second)->vertex;
}

void ffx_cloth_weld_attachments(ffx_cloth *cloth, ffx_attachment *spare)
{
    ffx_attachment *list = cloth->ties.attachments;
    const size_t count = cloth->ties.attachment_count;
    for (size_t k = 0; k < count; k++)
        list[k].vertex = cloth->welds.representative[list[k].vertex];
    ffx_merge_sort(list, spare, count, sizeof *list, has_lower_vertex);
    for (size_t k = 0; k < count; k++)
        if (cloth->pinned[list[k].vertex] || (k > 0 && list[k].vertex == list[k - 1].vertex))
            list[k].collider = DETACHED;
    drop_detached(cloth);
}

static void bind_to_surface(ffx_attachment *attachment, const ffx_oriented_mesh *surface)
{
    const ffx_nearest nearest = ffx_bvh_nearest(&surface->bvh, surface->facets, attachment->point);
    if (nearest.item == FFX_BVH_NONE)
        return;
    const ffx_facet *facet = &surface->facets[nearest.item];
    attachment->facet = nearest.item;
    ffx_facet_weights(facet, v3_sub(attachment->point, nearest.offset), attachment->weights);
    attachment->offset = ffx_frame_rotate_to_local(
        ffx_facet_frame(facet),
        v3_sub(attachment->point, ffx_facet_blend(facet, attachment->weights)));
}

/* What one call needs before it changes anything. */
typedef struct workspace {
    bool *chosen;         /* Per vertex. */
    ffx_attachment *list; /* Takes the place of the cloth's. */
    ffx_mesh_query built; /* For a solid mesh, which has no facets until it is deformed. */
} workspace;

static ffx_status attach(ffx_cloth *cloth, const uint32_t *indices, size_t count, ffx_shape *shape,
                         workspace *work)
{
    ffx_context *context = cloth->handle.context;
    ffx_cloth_ties *ties = &cloth->ties;
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    const ffx_mesh_query *mesh = posed.mesh_query;
    if (!mesh && shape->geometry.kind == FFX_SHAPE_MESH) {
        FFX_TRY(ffx_shape_mesh_build_query(shape, true, &work->built));
        mesh = &work->built;
    }
    FFX_TRY(ffx_cloth_reserve_tie_tracks(cloth));
    FFX_TRY(FFX_RESERVE(context, work->chosen, cloth->vertex_count));
    FFX_TRY(FFX_RESERVE(context, work->list,
                        min_z(ties->attachment_count + count, cloth->vertex_count)));
    const uint32_t collider = ffx_cloth_collider_index(cloth, shape);
    if (collider == cloth->colliders.count)
        FFX_TRY(ffx_colliders_add(context, &cloth->colliders, shape));

    for (size_t k = 0; k < count; k++)
        work->chosen[cloth->welds.representative[indices[k]]] = true;
    size_t length = 0;
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        const ffx_attachment *before = attachment_of(ties, i);
        if (work->chosen[i] && cloth->mass[i] > 0) {
            ffx_cloth_set_pinned(cloth, i, false);
            work->list[length] =
                (ffx_attachment){.vertex = i,
                                 .collider = collider,
                                 .point = ffx_posed_to_local(&posed, cloth->position[i].xyz),
                                 .facet = FFX_BVH_NONE};
            if (mesh)
                bind_to_surface(&work->list[length], &mesh->oriented);
            length++;
        } else if (before) {
            work->list[length++] = *before;
        }
    }
    FFX_SWAP(ties->attachments, work->list);
    ties->attachment_count = length;
    ffx_cloth_wake(cloth);
    return FFX_OK;
}

ffx_status ffx_cloth_attach(ffx_cloth *cloth, const uint32_t *indices, size_t count,
                            ffx_shape *shape)
{
    FFX_ENTER();
    FFX_TRY(ffx_cloth_check_indices(cloth, "indices", indices, count));
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_cloth_write_access(cloth));
    workspace work = {0};
    const ffx_status status = attach(cloth, indices, count, shape, &work);
    ffx_free(work.chosen);
    ffx_free(work.list);
    ffx_mesh_query_free(&work.built);
    return status;
}
