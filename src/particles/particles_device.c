/* Keeps a particle set's copy on a device: uploads, downloads, grows and reorders it. */
#include "particles/particles_device.h"

#include "core/memory.h"
#include "particles/columns.h"

enum {
    MAXIMA = 7 /* The floats that measure_particles finds: six for the bounds, one for the speed. */
};

static unsigned part_of(size_t column)
{
    return column < FFX_VELOCITY_COLUMN    ? FFX_POSITIONS
           : column < FFX_ATTRIBUTE_COLUMN ? FFX_VELOCITIES
                                           : FFX_ATTRIBUTES;
}

static size_t offset_of(uint32_t stride, size_t column, size_t particle)
{
    return (column * stride + particle) * sizeof(float);
}

static ffx_status download(void *owner, unsigned parts)
{
    ffx_particles *set = owner;
    const ffx_gpu_particles *mirror = set->mirror;
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    const size_t bytes = set->on_device * sizeof(float);
    size_t end = column_count;
    while (end > 0 && !(parts & part_of(end - 1)))
        end--;
    /* Only the last column waits for the device. */
    for (size_t column = 0; column < end; column++) {
        const size_t offset = offset_of(mirror->stride, column, 0);
        if (column + 1 == end)
            FFX_TRY(ffx_buffer_read(mirror->state, offset, bytes, *columns[column]));
        else if (parts & part_of(column))
            ffx_buffer_queue_read(mirror->state, offset, bytes, *columns[column]);
    }
    if (parts & FFX_IDS)
        FFX_TRY(ffx_buffer_read(mirror->ids, 0, set->on_device * sizeof *set->ids, set->ids));
    return FFX_OK;
}

/* Records that the device holds the first `count` particles, and which parts the host has stale. */
static void set_on_device(ffx_particles *set, size_t count, unsigned stale_parts)
{
    set->on_device = count;
    ffx_residency_set_on_device(&set->residency, set->mirror->gpu, download,
                                count > 0 ? stale_parts : 0);
}

ffx_status ffx_gpu_particles_measure(const ffx_particles *set, ffx_particles_stats *stats)
{
    const ffx_gpu_particles *mirror = set->mirror;
    FFX_TRY(ffx_gpu_enter(mirror->gpu));
    ffx_ordered_float maxima[MAXIMA];
    ffx_buffer_zero(mirror->maxima, 0, sizeof maxima);
    FFX_LAUNCH_KERNEL(mirror->gpu, measure_particles, set->on_device,
                      .particle_columns = ffx_gpu_particles_args(set), .maxima = &mirror->maxima);
    FFX_TRY(ffx_gpu_leave(mirror->gpu, ffx_buffer_read(mirror->maxima, 0, sizeof maxima, maxima)));
    stats->count = set->on_device;
    stats->bounds = ffx_box_from_maxima(maxima);
    stats->max_speed = sqrtf(ffx_from_ordered_float(maxima[6]));
    return FFX_OK;
}

void ffx_gpu_particles_free(ffx_gpu_particles *mirror)
{
    FFX_FREE_BUFFERS(&mirror->state, &mirror->ids, &mirror->spare_state, &mirror->spare_ids,
                     &mirror->maxima);
    ffx_gpu_drains_free(&mirror->drains);
    ffx_free(mirror);
}

static ffx_status reserve_spares(ffx_gpu_particles *mirror, uint32_t stride, size_t column_count)
{
    FFX_TRY(
        ffx_buffer_reserve(mirror->gpu, &mirror->spare_state, offset_of(stride, column_count, 0)));
    return ffx_buffer_reserve(mirror->gpu, &mirror->spare_ids, stride * sizeof(uint64_t));
}

static void swap_with_spares(ffx_gpu_particles *mirror)
{
    FFX_SWAP(mirror->state, mirror->spare_state);
    FFX_SWAP(mirror->ids, mirror->spare_ids);
}

/* Lays out the device's columns for `room` particles. The number of columns changes only while the
 * device holds no particles. */
static ffx_status make_room(ffx_particles *set, size_t room, size_t column_count)
{
    ffx_gpu_particles *mirror = set->mirror;
    if (room > mirror->stride || column_count != mirror->column_count) {
        const size_t wanted =
            room > mirror->stride ? max_z(room, (size_t)mirror->stride / 4 * 5) : mirror->stride;
        const uint32_t stride = (uint32_t)(wanted / FFX_WORK_GROUP_SIZE + 1) * FFX_WORK_GROUP_SIZE;
        FFX_TRY(reserve_spares(mirror, stride, column_count));
        for (size_t column = 0; column < column_count; column++)
            ffx_buffer_copy(mirror->spare_state, offset_of(stride, column, 0), mirror->state,
                            offset_of(mirror->stride, column, 0), set->on_device * sizeof(float));
        ffx_buffer_copy(mirror->spare_ids, 0, mirror->ids, 0, set->on_device * sizeof(uint64_t));
        FFX_TRY(ffx_gpu_status(mirror->gpu));
        swap_with_spares(mirror);
        mirror->stride = stride;
        mirror->column_count = (uint32_t)column_count;
    }
    return reserve_spares(mirror, mirror->stride, column_count);
}

/* A set that was on another device comes back to the host first. */
static ffx_status create_mirror(ffx_gpu *gpu, ffx_particles *set)
{
    FFX_TRY(ffx_particles_write_access(set));
    ffx_particles_drop_mirror(set);
    set->mirror = ffx_allocate(ffx_gpu_context(gpu), 1, sizeof *set->mirror);
    if (!set->mirror)
        return FFX_ERROR_MEMORY;
    set->mirror->gpu = gpu;
    return FFX_OK;
}

ffx_status ffx_gpu_particles_upload(ffx_gpu *gpu, ffx_particles *set, size_t room)
{
    if (!set->mirror || set->mirror->gpu != gpu)
        FFX_TRY(create_mirror(gpu, set));
    ffx_gpu_particles *mirror = set->mirror;
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->maxima, sizeof(ffx_ordered_float[MAXIMA])));
    FFX_TRY(make_room(set, max_z(room, set->count), column_count));

    const size_t first = set->on_device, count = set->count - first;
    for (size_t column = 0; column < column_count; column++)
        ffx_buffer_write(mirror->state, offset_of(mirror->stride, column, first),
                         count * sizeof(float), *columns[column] + first);
    ffx_buffer_write(mirror->ids, first * sizeof *set->ids, count * sizeof *set->ids,
                     set->ids + first);
    FFX_TRY(ffx_gpu_status(gpu));
    set_on_device(set, set->count, FFX_ALL_PARTS);
    return FFX_OK;
}

ffx_status ffx_gpu_particles_upload_draft(ffx_particles *draft, const ffx_particles *set,
                                          size_t count)
{
    ffx_gpu *gpu = set->mirror ? set->mirror->gpu : set->handle.context->gpu;
    FFX_TRY(ffx_gpu_enter(gpu));
    const size_t total = draft->count;
    draft->count = count;
    const ffx_status status = ffx_gpu_particles_upload(gpu, draft, count);
    draft->count = total;
    if (status == FFX_OK)
        set_on_device(draft, count, 0);
    return ffx_gpu_leave(gpu, status);
}

void ffx_gpu_particles_reorder(ffx_particles *set, ffx_buffer order, uint32_t count)
{
    ffx_gpu_particles *mirror = set->mirror;
    FFX_LAUNCH_KERNEL(mirror->gpu, gather_particles, count, .count = count,
                      .stride = mirror->stride, .column_count = mirror->column_count,
                      .order = &order, .state = &mirror->state, .ids = &mirror->ids,
                      .new_state = &mirror->spare_state, .new_ids = &mirror->spare_ids);
    if (ffx_gpu_status(mirror->gpu) != FFX_OK)
        return;
    swap_with_spares(mirror);
    set_on_device(set, count, FFX_ALL_PARTS);
    set->count = count;
    set->admitted = min_z(set->admitted, count);
}

uint32_t ffx_gpu_particles_column(const ffx_particles *set, const ffx_attribute *attribute)
{
    if (!attribute)
        return FFX_NO_COLUMN;
    uint32_t column = FFX_ATTRIBUTE_COLUMN;
    for (const ffx_attribute *earlier = set->attributes.list; earlier < attribute; earlier++)
        column += (uint32_t)earlier->components;
    return column;
}
