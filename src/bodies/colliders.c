/* A solver's list of colliders, and the calls that take it through a step. */
#include "bodies/colliders.h"

#include "bodies/colliders_device.h"
#include "bodies/deforming_mesh.h"
#include "bodies/host/hold.h"
#include "bodies/sweep.h"
#include "core/memory.h"
#include "exec/device.h"
#include "math/precise.h"

#include <string.h>

/* The list */

static size_t index_of(const ffx_colliders *colliders, const ffx_shape *shape)
{
    size_t index = 0;
    while (index < colliders->count && colliders->items[index].shape != shape)
        index++;
    return index;
}

static ffx_status find(const ffx_colliders *colliders, const ffx_shape *shape, size_t *index)
{
    FFX_REQUIRE(shape);
    *index = index_of(colliders, shape);
    if (*index == colliders->count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "shape is not a collider here; add it first");
    return FFX_OK;
}

static void drop_mirror(ffx_colliders *colliders)
{
    FFX_IF_DEVICE(colliders->mirror, ffx_gpu_colliders_destroy(colliders->mirror), (void)0);
    colliders->mirror = NULL;
}

/* Drops all that refers to colliders by index, before the list changes. */
static void invalidate(ffx_colliders *colliders)
{
    drop_mirror(colliders);
    colliders->broad_phase.ready = false;
    colliders->moving_count = colliders->body_count = 0;
}

ffx_status ffx_colliders_add(ffx_context *context, ffx_colliders *colliders, ffx_shape *shape)
{
    FFX_REQUIRE(shape);
    if (index_of(colliders, shape) < colliders->count)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "shape is already a collider here; make another shape for a second one");
    FFX_TRY(FFX_GROW(context, colliders->items, colliders->count + 1));
    FFX_TRY(FFX_GROW(context, colliders->moving, colliders->count + 1));
    FFX_TRY(ffx_broad_phase_reserve(context, &colliders->broad_phase, colliders->count + 1));
    colliders->context = context;
    invalidate(colliders);
    ffx_handle_retain(&shape->handle);
    colliders->items[colliders->count++] = (ffx_collider){.shape = shape,
                                                          .posed = ffx_posed_shape_of(shape, 3),
                                                          .revision = ++colliders->last_revision};
    return FFX_OK;
}

static void release(ffx_collider *collider)
{
    ffx_deforming_mesh_destroy(collider->deforming_mesh);
    ffx_free(collider->hold);
    ffx_shape_destroy(collider->shape);
}

ffx_status ffx_colliders_remove(ffx_colliders *colliders, const ffx_shape *shape)
{
    size_t index;
    FFX_TRY(find(colliders, shape, &index));
    ffx_collider *item = &colliders->items[index];
    invalidate(colliders);
    release(item);
    memmove(item, item + 1, (--colliders->count - index) * sizeof *item);
    return FFX_OK;
}

ffx_status ffx_colliders_get_force(const ffx_colliders *colliders, const ffx_shape *shape,
                                   ffx_vec3 *force, ffx_vec3 *torque)
{
    size_t index;
    FFX_TRY(find(colliders, shape, &index));
    if (force)
        *force = colliders->items[index].force;
    if (torque)
        *torque = colliders->items[index].torque;
    return FFX_OK;
}

void ffx_colliders_free(ffx_colliders *colliders)
{
    for (size_t i = 0; i < colliders->count; i++)
        release(&colliders->items[i]);
    drop_mirror(colliders);
    ffx_broad_phase_free(&colliders->broad_phase);
    ffx_free(colliders->moving);
    ffx_free(colliders->items);
    *colliders = (ffx_colliders){0};
}

/* Steps */

/* Gives the collider a new revision if its pose or surface differs from `before`. */
static void update_revision(ffx_colliders *colliders, ffx_collider *collider,
                            const ffx_posed_shape *before)
{
    const ffx_posed_shape *posed = &collider->posed;
    bool same = posed->mesh_query == before->mesh_query &&
                posed->dimensions == before->dimensions &&
                v3_equals(posed->position, before->position) &&
                collider->deformations == collider->shape->deformations &&
                !ffx_deforming_mesh_is_moving(collider->deforming_mesh);
    for (int axis = 0; axis < 3; axis++)
        same &= v3_equals(posed->axes[axis], before->axes[axis]);
    if (same)
        return;
    collider->revision = ++colliders->last_revision;
    collider->deformations = collider->shape->deformations;
    collider->in_static_tree = false;
}

static ffx_status plan_step(ffx_colliders *colliders, ffx_collider *collider, double dt)
{
    const ffx_shape *shape = collider->shape;
    const ffx_posed_shape before = collider->posed;
    const bool jump =
        !collider->previous.exists || shape->teleports != collider->previous.teleports;
    ffx_status status = ffx_hold_begin_step(colliders->context, collider, colliders->dimensions);
    collider->mass_properties.mass =
        collider->hold && collider->hold->animated ? 0 : shape->body.mass;
    if (shape->mesh.vertices) {
        if (ffx_deforming_mesh_begin(colliders->context, &collider->deforming_mesh, shape,
                                     ffx_sweep_duration(collider, dt), jump,
                                     colliders->few_casts) != FFX_OK)
            status = FFX_ERROR_MEMORY;
    } else { /* A restore may have undone the deformation. */
        ffx_deforming_mesh_destroy(collider->deforming_mesh);
        collider->deforming_mesh = NULL;
    }
    collider->friction = shape->friction;
    collider->edits = shape->edits;
    collider->asleep = false;
    ffx_sweep_plan(collider, dt, colliders->dimensions);
    ffx_sweep_place(collider, 0);
    collider->in_static_tree &= collider->at_rest;
    update_revision(colliders, collider, &before);
    return status;
}

ffx_status ffx_colliders_begin_step(ffx_colliders *colliders, double dt, int dimensions)
{
    ffx_status status = FFX_OK;
    const bool same_space = dimensions == colliders->dimensions;
    bool changed = !colliders->broad_phase.ready;
    colliders->dimensions = dimensions;
    colliders->moving_count = colliders->body_count = 0;
    for (uint32_t i = 0; i < colliders->count; i++) {
        ffx_collider *collider = &colliders->items[i];
        collider->impulse = (ffx_spatial){0};
        if (collider->asleep && same_space && collider->edits == collider->shape->edits)
            continue;
        changed = true;
        if (plan_step(colliders, collider, dt) != FFX_OK)
            status = FFX_ERROR_MEMORY;
        if (!collider->at_rest)
            colliders->moving[colliders->moving_count++] = i;
        colliders->body_count += ffx_collider_has_mass(collider);
    }
    if (changed)
        ffx_broad_phase_build(colliders);
    return status;
}

void ffx_colliders_place(ffx_colliders *colliders, double time)
{
    for (size_t k = 0; k < colliders->moving_count; k++) {
        ffx_collider *collider = &colliders->items[colliders->moving[k]];
        ffx_sweep_place(collider, time);
        update_revision(colliders, collider, &collider->last_sweep.before);
    }
    ffx_broad_phase_refit(colliders);
}

static ffx_vec3 mean_of(const double impulse[3], double seconds)
{
    const bool any = impulse[0] != 0 || impulse[1] != 0 || impulse[2] != 0;
    return any && seconds > 0 ? ffx_rate_of(impulse, seconds) : v3_all(0);
}

void ffx_colliders_end_step(ffx_colliders *colliders, double advanced)
{
    for (size_t i = 0; i < colliders->count; i++) {
        ffx_collider *collider = &colliders->items[i];
        collider->force = mean_of(collider->impulse.linear, advanced);
        collider->torque = mean_of(collider->impulse.angular, advanced);
        if (advanced > 0 && !collider->asleep) {
            ffx_sweep_end(collider, advanced);
            if (collider->hold)
                ffx_hold_end_step(collider, advanced);
            collider->asleep = collider->at_rest;
        }
    }
}
