/* Saves and restores a solver's colliders: each one's previous pose, force, deformed vertices and
 * last step as a body. */
#include "bodies/colliders_save.h"

#include "bodies/deforming_mesh.h"
#include "bodies/host/hold_save.h"
#include "core/memory.h"

#include <string.h>

enum {
    HAS_PREVIOUS_POSE = 1,
    CUT_SHORT = 2,
    HAS_VERTICES = 4,
    HAS_BODY_STEP = 8,
    IS_BEHIND = 16,
};

static bool has_body_step(const ffx_collider *collider)
{
    return collider->hold && (collider->hold->last.seconds > 0 || collider->hold->last.loads > 0);
}

ffx_status ffx_colliders_save(const ffx_colliders *colliders, ffx_sink *sink)
{
    ffx_put_u32(sink, (uint32_t)colliders->count);
    for (size_t k = 0; k < colliders->count; k++) {
        const ffx_collider *collider = &colliders->items[k];
        const ffx_previous_pose *previous = &collider->previous;
        FFX_TRY(ffx_put_handle(sink, collider->shape, "collider"));
        ffx_put_vec3(sink, collider->force);
        ffx_put_vec3(sink, collider->torque);
        ffx_put_u32(sink, (previous->exists ? HAS_PREVIOUS_POSE : 0) |
                              (previous->cut_short ? CUT_SHORT : 0) |
                              (previous->behind > 0 ? IS_BEHIND : 0) |
                              (collider->deforming_mesh ? HAS_VERTICES : 0) |
                              (has_body_step(collider) ? HAS_BODY_STEP : 0));
        if (previous->exists) {
            ffx_put_pose(sink, &previous->end);
            ffx_put_pose(sink, &previous->given);
            ffx_put_u64(sink, previous->poses);
            ffx_put_u64(sink, previous->teleports);
        }
        if (previous->behind > 0)
            ffx_put_f64(sink, previous->behind);
        if (has_body_step(collider))
            ffx_put_body_step(sink, &collider->hold->last);
        if (collider->deforming_mesh)
            ffx_put(sink, collider->deforming_mesh->start,
                    collider->shape->mesh.vertex_count * sizeof(ffx_vec3));
    }
    return FFX_OK;
}

/* A deforming mesh takes a while to build, so a restore reuses the one that the list has for the
 * shape. */
static ffx_deforming_mesh **find_deforming_mesh(const ffx_colliders *colliders,
                                                const ffx_shape *shape)
{
    for (size_t k = 0; k < colliders->count; k++)
        if (colliders->items[k].shape == shape && colliders->items[k].deforming_mesh)
            return &colliders->items[k].deforming_mesh;
    return NULL;
}

/* Reads one collider. `vertices` gets its deformed ones, which stay in the source, or NULL. */
static ffx_status read_collider(ffx_context *context, ffx_source *source, ffx_collider *collider,
                                const uint8_t **vertices)
{
    const ffx_shape *shape = collider->shape;
    collider->force = ffx_get_vec3(source, "a collider's force", FFX_MAX_SAVED);
    collider->torque = ffx_get_vec3(source, "a collider's torque", FFX_MAX_SAVED);
    const uint32_t flags =
        ffx_get_u32(source, "a collider's flags",
                    HAS_PREVIOUS_POSE | CUT_SHORT | HAS_VERTICES | HAS_BODY_STEP | IS_BEHIND);
    if (flags & HAS_VERTICES && shape->geometry.kind != FFX_SHAPE_MESH)
        ffx_source_fail(source, FFX_ERROR_FORMAT,
                        "a collider's flags is %u, but only a mesh has vertices", flags);
    ffx_previous_pose *previous = &collider->previous;
    if (flags & HAS_PREVIOUS_POSE) {
        previous->exists = true;
        previous->cut_short = flags & CUT_SHORT;
        previous->end = ffx_get_pose(source, "where a collider was left");
        previous->given = ffx_get_pose(source, "a collider's last pose");
        previous->poses = ffx_get_u64(source, "the count of poses", UINT64_MAX);
        previous->teleports = ffx_get_u64(source, "the count of teleports", UINT64_MAX);
    }
    if (flags & IS_BEHIND)
        previous->behind =
            ffx_get_f64(source, "the time that a collider is behind", 0, FFX_MAX_SAVED);
    if (flags & HAS_BODY_STEP) {
        FFX_TRY(FFX_GROW_EXACTLY(context, collider->hold, 1));
        ffx_get_body_step(source, &collider->hold->last);
    }
    *vertices = flags & HAS_VERTICES
                    ? ffx_get_floats(source, "a collider's vertices", 3 * shape->mesh.vertex_count,
                                     2 * FFX_MAX_MAGNITUDE)
                    : NULL;
    return FFX_OK;
}

ffx_status ffx_colliders_read(ffx_context *context, const ffx_colliders *colliders,
                              ffx_source *source, ffx_colliders_draft *draft)
{
    const size_t count =
        ffx_get_u32(source, "the collider count", (uint32_t)source->handle_list->count);
    if (count > 0)
        FFX_TRY(FFX_RESERVE(context, draft->starts, count));
    for (size_t k = 0; k < count; k++) {
        ffx_shape *shape = ffx_get_handle(source, &ffx_shape_saver);
        FFX_TRY(source->status);
        FFX_TRY(ffx_colliders_add(context, &draft->list, shape));
        ffx_collider *collider = &draft->list.items[k];
        FFX_TRY(read_collider(context, source, collider, &draft->starts[k]));
        if (draft->starts[k] && !find_deforming_mesh(colliders, shape))
            FFX_TRY(ffx_deforming_mesh_create(context, shape, &collider->deforming_mesh));
    }
    return source->status;
}

void ffx_colliders_apply(ffx_colliders *colliders, ffx_colliders_draft *draft)
{
    bool same_shapes = colliders->count == draft->list.count;
    for (size_t k = 0; k < draft->list.count; k++) {
        ffx_collider *collider = &draft->list.items[k];
        same_shapes = same_shapes && colliders->items[k].shape == collider->shape;
        collider->revision = ++colliders->last_revision;
        if (!draft->starts[k])
            continue;
        ffx_deforming_mesh **kept = find_deforming_mesh(colliders, collider->shape);
        if (kept)
            FFX_SWAP(collider->deforming_mesh, *kept);
        memcpy(collider->deforming_mesh->start, draft->starts[k],
               collider->shape->mesh.vertex_count * sizeof(ffx_vec3));
    }
    draft->list.last_revision = colliders->last_revision;
    FFX_SWAP(*colliders, draft->list);
    if (same_shapes) /* Their geometry need not go to the device again. */
        FFX_SWAP(colliders->mirror, draft->list.mirror);
}

void ffx_colliders_discard(ffx_colliders_draft *draft)
{
    ffx_colliders_free(&draft->list);
    ffx_free(draft->starts);
}
