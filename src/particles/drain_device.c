/* Removes the particles inside a shape, the drain, on the device. The host reads only how many
 * stay. */
#include "core/memory.h"
#include "geometry/shape.h"
#include "particles/particles_device.h"
#include "spatial/cells_device.h"

#include <string.h>

static bool holds(const ffx_colliders *list, const ffx_shape *shape)
{
    return list->count > 0 && list->items->shape == shape;
}

/* Makes recent[0] the collider list that holds `shape`, reusing the oldest list if none does. It
 * also releases the shapes that only this cache still holds. */
static ffx_status cache_shape(ffx_gpu *gpu, ffx_colliders *recent, const ffx_shape *shape)
{
    size_t found = FFX_CACHED_DRAINS - 1;
    for (size_t k = 0; k < FFX_CACHED_DRAINS; k++) {
        if (holds(recent + k, shape))
            found = k;
        else if (recent[k].count > 0 && recent[k].items->shape->handle.holders == 1)
            ffx_colliders_free(recent + k);
    }
    for (; found > 0; found--)
        FFX_SWAP(recent[found], recent[found - 1]);
    if (holds(recent, shape))
        return FFX_OK;
    ffx_colliders_free(recent);
    return ffx_colliders_add(ffx_gpu_context(gpu), recent, (ffx_shape *)shape); /* It retains it. */
}

/* Counts into `kept` the device's particles that lie outside the shape, and sets the drains'
 * `new_indices` to the index that each of them will have. */
static ffx_status count_survivors(const ffx_particles *set, const ffx_shape *shape, uint32_t *kept)
{
    ffx_gpu_particles *mirror = set->mirror;
    ffx_gpu_drains *drains = &mirror->drains;
    ffx_gpu *gpu = mirror->gpu;
    const uint32_t count = (uint32_t)set->on_device;
    FFX_TRY(cache_shape(gpu, drains->recent, shape));
    drains->recent->items->posed = ffx_posed_shape_of(shape, set->config.dimensions);
    FFX_TRY(ffx_gpu_colliders_send(gpu, drains->recent));
    FFX_TRY(ffx_buffer_reserve(gpu, &drains->new_indices, (mirror->stride + 1) * sizeof count));
    FFX_TRY(ffx_buffer_reserve(gpu, &drains->order, mirror->stride * sizeof count));
    FFX_LAUNCH_KERNEL(gpu, mark_survivors, count + 1,
                      .particle_columns = ffx_gpu_particles_args(set),
                      .drain = &drains->recent->mirror->items, .survives = &drains->new_indices);
    FFX_TRY(ffx_gpu_scan(gpu, drains->new_indices, count + 1, &drains->scan));
    return ffx_buffer_read(drains->new_indices, count * sizeof count, sizeof count, kept);
}

/* Moves the particles that only the host has, so that they follow the device's again. */
static void close_gap(ffx_particles *set, size_t to, size_t from, size_t count)
{
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    for (size_t column = 0; column < column_count; column++)
        memmove(*columns[column] + to, *columns[column] + from, count * sizeof(float));
    memmove(set->ids + to, set->ids + from, count * sizeof *set->ids);
    set->count = to + count;
}

static ffx_status drain(ffx_particles *set, const ffx_shape *shape, size_t *removed)
{
    ffx_gpu_particles *mirror = set->mirror;
    const size_t count = set->on_device, others = set->count - count, admitted = set->admitted;
    uint32_t kept;
    FFX_TRY(count_survivors(set, shape, &kept));
    if (kept == count)
        return FFX_OK;
    FFX_LAUNCH_KERNEL(mirror->gpu, list_survivors, count, .count = (uint32_t)count,
                      .new_indices = &mirror->drains.new_indices, .order = &mirror->drains.order);
    ffx_gpu_particles_reorder(set, mirror->drains.order, kept);
    FFX_TRY(ffx_gpu_status(mirror->gpu));
    close_gap(set, kept, count, others);
    set->admitted = admitted - (count - kept);
    *removed += count - kept;
    return FFX_OK;
}

ffx_status ffx_gpu_particles_drain(ffx_particles *set, const ffx_shape *shape, size_t *removed)
{
    ffx_gpu *gpu = set->mirror->gpu;
    FFX_TRY(ffx_gpu_enter(gpu));
    return ffx_gpu_leave(gpu, drain(set, shape, removed));
}

void ffx_gpu_drains_free(ffx_gpu_drains *drains)
{
    for (size_t k = 0; k < FFX_CACHED_DRAINS; k++)
        ffx_colliders_free(drains->recent + k);
    FFX_FREE_BUFFERS(&drains->new_indices, &drains->order, &drains->scan);
}
