/* Saves and reads a cloth's skin, attachments, stitches and last teleport. */
#include "cloth/ties/ties_save.h"

#include "core/memory.h"
#include "geometry/shape.h"
#include "geometry/shape_save.h"

#include <float.h>

void ffx_cloth_ties_save(const ffx_cloth *cloth, ffx_sink *sink)
{
    const ffx_cloth_ties *ties = &cloth->ties;
    ffx_put_u32(sink, ties->skin.to != NULL);
    for (size_t i = 0; ties->skin.to && i < cloth->vertex_count; i++) {
        ffx_put_vec3(sink, ties->skin.from[i].xyz);
        ffx_put_vec3(sink, ties->skin.to[i].xyz);
        ffx_put_f32(sink, ties->skin.to[i].w);
    }
    ffx_put_u32(sink, (uint32_t)ties->attachment_count);
    for (size_t k = 0; k < ties->attachment_count; k++) {
        const ffx_attachment *attachment = &ties->attachments[k];
        ffx_put_u32(sink, attachment->vertex);
        ffx_put_u32(sink, attachment->collider);
        ffx_put_u32(sink, attachment->facet);
        ffx_put_vec3(sink, attachment->point);
        ffx_put(sink, attachment->weights, sizeof attachment->weights);
        ffx_put_vec3(sink, attachment->offset);
    }
    ffx_put_u32(sink, (uint32_t)ties->stitch_count);
    for (size_t k = 0; k < ties->stitch_count; k++) {
        ffx_put_u32(sink, ties->stitches[k].a);
        ffx_put_u32(sink, ties->stitches[k].b);
    }
    ffx_put_u32(sink, ties->has_teleported);
    if (ties->has_teleported)
        ffx_put_pose(sink, &ties->teleport);
}

static ffx_status read_skin(const ffx_cloth *cloth, ffx_source *source, ffx_skin *skin)
{
    const size_t count = cloth->vertex_count;
    if (!ffx_get_u32(source, "skinned", 1))
        return source->status;
    FFX_TRY(FFX_RESERVE(cloth->handle.context, skin->from, count + 1));
    FFX_TRY(FFX_RESERVE(cloth->handle.context, skin->to, count + 1));
    for (size_t i = 0; i < count; i++) {
        skin->from[i].xyz = ffx_get_vec3(source, "the skin", FFX_MAX_SAVED);
        skin->to[i].xyz = ffx_get_vec3(source, "the skin", FFX_MAX_SAVED);
        skin->from[i].w = skin->to[i].w = ffx_get_f32(source, "a skin's distance", 0, INFINITY);
    }
    skin->from[count].w = skin->to[count].w = INFINITY;
    return source->status;
}

/* Reads the index of a vertex that some triangle uses. */
static uint32_t read_vertex(const ffx_cloth *cloth, ffx_source *source, const char *what)
{
    const uint32_t vertex = ffx_get_u32(source, what, (uint32_t)cloth->vertex_count - 1);
    if (cloth->area[vertex] == 0)
        ffx_source_fail(source, FFX_ERROR_FORMAT, "%s is %u, which no triangle uses", what, vertex);
    return vertex;
}

static ffx_status read_attachments(const ffx_cloth *cloth, const ffx_colliders *colliders,
                                   ffx_source *source, ffx_cloth_ties *ties)
{
    ties->attachment_count = ffx_get_u32(source, "the attachment count",
                                         colliders->count > 0 ? (uint32_t)cloth->vertex_count : 0);
    FFX_TRY(FFX_RESERVE(cloth->handle.context, ties->attachments, ties->attachment_count));
    for (size_t k = 0; k < ties->attachment_count; k++) {
        ffx_attachment *attachment = &ties->attachments[k];
        attachment->vertex = read_vertex(cloth, source, "an attached vertex");
        attachment->collider =
            ffx_get_u32(source, "an attachment's collider", (uint32_t)colliders->count - 1);
        attachment->facet = ffx_get_u32(source, "an attachment's facet", UINT32_MAX);
        attachment->point = ffx_get_vec3(source, "an attachment's point", FLT_MAX);
        for (int corner = 0; corner < 3; corner++)
            attachment->weights[corner] =
                ffx_get_f32(source, "an attachment's weight", -FLT_MAX, FLT_MAX);
        attachment->offset = ffx_get_vec3(source, "an attachment's offset", FLT_MAX);
        const size_t facets = colliders->items[attachment->collider].shape->mesh.triangle_count;
        if ((k > 0 && attachment->vertex <= attachment[-1].vertex) ||
            (attachment->facet != FFX_BVH_NONE && attachment->facet >= facets))
            ffx_source_fail(source, FFX_ERROR_FORMAT, "the attachment of vertex %u is impossible",
                            attachment->vertex);
        FFX_TRY(source->status);
    }
    return source->status;
}

static ffx_status read_stitches(const ffx_cloth *cloth, ffx_source *source, ffx_cloth_ties *ties)
{
    const size_t most =
        min_z((size_t)(source->end - source->next) / sizeof(ffx_stitch), UINT32_MAX);
    ties->stitch_count = ffx_get_u32(source, "the stitch count", (uint32_t)most);
    FFX_TRY(FFX_RESERVE(cloth->handle.context, ties->stitches, ties->stitch_count));
    for (size_t k = 0; k < ties->stitch_count; k++) {
        ffx_stitch *stitch = &ties->stitches[k];
        stitch->a = read_vertex(cloth, source, "a stitched vertex");
        stitch->b = read_vertex(cloth, source, "a stitched vertex");
        if (stitch->a == stitch->b)
            ffx_source_fail(source, FFX_ERROR_FORMAT, "vertex %u is stitched to itself", stitch->a);
    }
    return source->status;
}

ffx_status ffx_cloth_ties_read(const ffx_cloth *cloth, const ffx_colliders *colliders,
                               ffx_source *source, ffx_cloth_ties *ties)
{
    FFX_TRY(read_skin(cloth, source, &ties->skin));
    FFX_TRY(read_attachments(cloth, colliders, source, ties));
    FFX_TRY(read_stitches(cloth, source, ties));
    ties->has_teleported = ffx_get_u32(source, "teleported", 1);
    if (ties->has_teleported)
        ties->teleport = ffx_get_pose(source, "the teleport");
    return source->status;
}
