#include "particles/particles_device.h"

#include "core/memory.h"
#include "particles/columns.h"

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

static ffx_status read_parts(ffx_particles *set, unsigned parts)
{
    ffx_gpu_particles *mirror = set->mirror;
    parts &= ~mirror->fetched;
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    for (size_t column = 0; column < column_count; column++)
        if (parts & part_of(column))
            FFX_TRY(ffx_buffer_read(mirror->state, offset_of(mirror->stride, column, 0),
                                    mirror->count * sizeof(float), *columns[column]));
    if (parts & FFX_IDS)
        FFX_TRY(ffx_buffer_read(mirror->ids, 0, mirror->count * sizeof *set->ids, set->ids));
    mirror->fetched |= parts;
    return FFX_OK;
}

ffx_status ffx_particles_fetch(const ffx_particles *set, unsigned parts)
{
    if (!set->mirror || set->mirror->count == 0)
        return FFX_OK;
    FFX_TRY(ffx_gpu_enter(set->mirror->gpu));
    /* The columns are a cache of the device's, and its lock guards them. */
    return ffx_gpu_leave(set->mirror->gpu, read_parts((ffx_particles *)set, parts));
}

ffx_status ffx_particles_reclaim(ffx_particles *set)
{
    FFX_TRY(ffx_particles_fetch(set, FFX_ALL_PARTS));
    if (set->mirror)
        set->mirror->count = 0;
    return FFX_OK;
}

ffx_status ffx_particles_measure_mirror(const ffx_particles *set, ffx_particles_stats *stats)
{
    const ffx_gpu_particles *mirror = set->mirror;
    if (!mirror || mirror->count == 0)
        return FFX_OK;
    FFX_TRY(ffx_gpu_enter(mirror->gpu));
    ffx_peak peaks[7];
    ffx_buffer_zero(mirror->peaks, 0, sizeof peaks);
    FFX_LAUNCH(mirror->gpu, particles, measure, mirror->count, mirror->count, mirror->stride,
               mirror->state, mirror->peaks);
    FFX_TRY(ffx_gpu_leave(mirror->gpu, ffx_buffer_read(mirror->peaks, 0, sizeof peaks, peaks)));
    stats->count = mirror->count;
    stats->bounds = ffx_peaks_box(peaks);
    stats->max_speed = sqrtf(ffx_peak_value(peaks[6]));
    return FFX_OK;
}

void ffx_particles_drop_mirror(ffx_particles *set)
{
    ffx_gpu_particles *mirror = set->mirror;
    if (!mirror)
        return;
    FFX_FREE_BUFFERS(&mirror->state, &mirror->ids, &mirror->spare_state, &mirror->spare_ids,
                     &mirror->peaks);
    ffx_gpu_drains_free(&mirror->drains);
    ffx_free(mirror);
    set->mirror = NULL;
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

/* The columns change only while the mirror is empty. */
static ffx_status make_room(ffx_gpu_particles *mirror, size_t room, size_t column_count)
{
    if (room > mirror->stride || column_count != mirror->column_count) {
        const size_t wanted =
            room > mirror->stride ? max_z(room, (size_t)mirror->stride / 4 * 5) : mirror->stride;
        const uint32_t stride = (uint32_t)(wanted / FFX_THREADS + 1) * FFX_THREADS;
        FFX_TRY(reserve_spares(mirror, stride, column_count));
        for (size_t column = 0; column < column_count; column++)
            ffx_buffer_copy(mirror->spare_state, offset_of(stride, column, 0), mirror->state,
                            offset_of(mirror->stride, column, 0), mirror->count * sizeof(float));
        ffx_buffer_copy(mirror->spare_ids, 0, mirror->ids, 0, mirror->count * sizeof(uint64_t));
        FFX_TRY(ffx_gpu_status(mirror->gpu));
        swap_with_spares(mirror);
        mirror->stride = stride;
        mirror->column_count = (uint32_t)column_count;
    }
    return reserve_spares(mirror, mirror->stride, column_count);
}

static ffx_status move_to(ffx_gpu *gpu, ffx_particles *set)
{
    FFX_TRY(ffx_particles_reclaim(set));
    ffx_particles_drop_mirror(set);
    set->mirror = ffx_allocate(ffx_gpu_context(gpu), 1, sizeof *set->mirror);
    if (!set->mirror)
        return FFX_ERROR_MEMORY;
    set->mirror->gpu = gpu;
    return FFX_OK;
}

ffx_status ffx_gpu_particles_send(ffx_gpu *gpu, ffx_particles *set, size_t room)
{
    if (!set->mirror || set->mirror->gpu != gpu)
        FFX_TRY(move_to(gpu, set));
    ffx_gpu_particles *mirror = set->mirror;
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->peaks, sizeof(ffx_peak[7])));
    FFX_TRY(make_room(mirror, max_z(room, set->count), column_count));

    const size_t first = mirror->count, count = set->count - first;
    for (size_t column = 0; column < column_count; column++)
        ffx_buffer_write(mirror->state, offset_of(mirror->stride, column, first),
                         count * sizeof(float), *columns[column] + first);
    ffx_buffer_write(mirror->ids, first * sizeof *set->ids, count * sizeof *set->ids,
                     set->ids + first);
    FFX_TRY(ffx_gpu_status(gpu));
    mirror->count = (uint32_t)set->count;
    mirror->fetched = 0;
    return FFX_OK;
}

size_t ffx_particles_mirrored(const ffx_particles *set)
{
    return set->mirror ? set->mirror->count : 0;
}

ffx_status ffx_particles_mirror_like(ffx_particles *copy, const ffx_particles *set, size_t count)
{
    ffx_gpu *gpu = set->mirror ? set->mirror->gpu : set->handle.context->gpu;
    if (!gpu || count == 0)
        return FFX_OK;
    FFX_TRY(ffx_gpu_enter(gpu));
    FFX_SWAP(copy->count, count);
    const ffx_status status = ffx_gpu_particles_send(gpu, copy, count);
    copy->count = count;
    if (status == FFX_OK)
        copy->mirror->fetched = FFX_ALL_PARTS;
    return ffx_gpu_leave(gpu, status);
}

void ffx_gpu_particles_reorder(ffx_particles *set, ffx_buffer order, uint32_t count)
{
    ffx_gpu_particles *mirror = set->mirror;
    FFX_LAUNCH(mirror->gpu, cells, reorder_particles, count, count, mirror->stride,
               mirror->column_count, order, mirror->state, mirror->ids, mirror->spare_state,
               mirror->spare_ids);
    if (ffx_gpu_status(mirror->gpu) != FFX_OK)
        return;
    swap_with_spares(mirror);
    set->count = mirror->count = count;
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
