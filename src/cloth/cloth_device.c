/* Creates a cloth's mirror on the device, and moves its state between the host and the device. */
#include "cloth/cloth_device.h"

#include "cloth/dynamics/run.h"
#include "core/memory.h"

#include <string.h>

enum {
    /* Up to this many tiles, one work-group for the whole cloth is faster than a launch a phase. */
    MOST_TILES_OF_WHOLE = 4,
    /* Threads of a work-group that solves springs. A CPU device runs them in turn after each
     * barrier, so it gets few. */
    GPU_GROUP = 256,
    PROCESSOR_GROUP = 4,
};

static size_t state_offset(const ffx_gpu_cloth *mirror, size_t array)
{
    return array * mirror->cloth->vertex_count * sizeof(ffx_vec4);
}

static ffx_status reserve_buffers(ffx_gpu_cloth *mirror)
{
    ffx_gpu *gpu = mirror->gpu;
    const size_t count = mirror->layout.vertex_count;
    const size_t warm_start = mirror->layout.spring_count * sizeof(float);
    const size_t scratch = FFX_SCRATCH_MOMENTS * count + 4 * (size_t)mirror->layout.hinge_count;
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->state,
                               state_offset(mirror, FFX_STATE_WARM_START) + warm_start));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->scratch, scratch * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->warm_start, warm_start));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->status, sizeof(ffx_cloth_status)));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->springs,
                               mirror->layout.spring_count * sizeof(ffx_gpu_spring)));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->vertices, count * sizeof(ffx_gpu_vertex)));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->pin_targets, count * sizeof(ffx_gpu_pin_target)));
    return ffx_buffer_reserve(gpu, &mirror->applied_force, count * sizeof(ffx_vec3));
}

static ffx_status build(ffx_gpu_cloth *mirror)
{
    ffx_cloth *cloth = mirror->cloth;
    ffx_context *context = cloth->handle.context;
    const size_t items =
        max_z(max_z(cloth->springs.count, cloth->vertex_count), cloth->topology.triangle_count);
    mirror->staging = ffx_allocate(context, items, sizeof(ffx_gpu_spring)); /* The largest item. */
    if (!mirror->staging)
        return FFX_ERROR_MEMORY;
    /* Unique: the count only grows, and the device's lock is held. */
    mirror->serial = context->allocations;
    mirror->group_size = ffx_gpu_is_accelerator(mirror->gpu) ? GPU_GROUP : PROCESSOR_GROUP;
    FFX_TRY(FFX_RESERVE(context, mirror->pins, cloth->vertex_count));
    FFX_TRY(ffx_gpu_cloth_lay_out(mirror, cloth->springs.tile_count <= MOST_TILES_OF_WHOLE));
    return reserve_buffers(mirror);
}

ffx_status ffx_gpu_cloth_create(ffx_cloth *cloth)
{
    ffx_gpu *gpu = cloth->handle.context->gpu;
    FFX_TRY(FFX_RESERVE(cloth->handle.context, cloth->mirror, 1));
    cloth->mirror->cloth = cloth;
    cloth->mirror->gpu = gpu;
    FFX_TRY(ffx_gpu_enter(gpu));
    return ffx_gpu_leave(gpu, build(cloth->mirror));
}

void ffx_gpu_cloth_free(ffx_gpu_cloth *mirror)
{

    FFX_FREE_BUFFERS(&mirror->state, &mirror->scratch, &mirror->warm_start, &mirror->status,
                     &mirror->springs, &mirror->hinges, &mirror->faces, &mirror->vertices,
                     &mirror->pin_targets, &mirror->applied_force, &mirror->tables);
    ffx_sort_free(&mirror->springs_by_level);
    ffx_free(mirror->pins);
    ffx_free(mirror->staging);
    ffx_free(mirror->marked_colliders);
    ffx_free(mirror);
}

/* The host's copy of the warm start of the device's spring `s`. */
static float *warm_start_of(const ffx_gpu_cloth *mirror, size_t s)
{
    return ffx_spring_warm_start(&mirror->cloth->springs, mirror->springs_by_level.order[s]);
}

/* To the host */

static ffx_status download_vertices(const ffx_gpu_cloth *mirror)
{
    ffx_cloth *cloth = mirror->cloth;
    ffx_vec4 *const arrays[] = {cloth->position, cloth->velocity, cloth->residual};
    const size_t bytes = state_offset(mirror, 1);
    for (size_t k = 0; k < FFX_STATE_WARM_START; k++)
        FFX_TRY(ffx_buffer_read(mirror->state, k * bytes, bytes, arrays[k]));
    memset(cloth->reaction, 0, bytes);
    /* The device has not seen the targets that were set since the last step. */
    for (size_t k = 0; k < cloth->pin_count; k++)
        if (cloth->pin_targets[mirror->pins[k]].fresh)
            ffx_cloth_update_pin_velocity(cloth, mirror->pins[k], 0);
    return FFX_OK;
}

static ffx_status download_warm_start(const ffx_gpu_cloth *mirror)
{
    float *warm_start = mirror->staging;
    FFX_TRY(ffx_buffer_read(mirror->state, state_offset(mirror, FFX_STATE_WARM_START),
                            mirror->layout.spring_count * sizeof *warm_start, warm_start));
    for (size_t s = 0; s < mirror->layout.spring_count; s++)
        *warm_start_of(mirror, s) = warm_start[s];
    return FFX_OK;
}

static ffx_status download(void *owner, unsigned parts)
{
    const ffx_cloth *cloth = owner;
    if (parts & FFX_CLOTH_VERTICES)
        FFX_TRY(download_vertices(cloth->mirror));
    return parts & FFX_CLOTH_WARM_START ? download_warm_start(cloth->mirror) : FFX_OK;
}

void ffx_gpu_cloth_set_on_device(ffx_gpu_cloth *mirror)
{
    ffx_residency_set_on_device(&mirror->cloth->residency, mirror->gpu, download,
                                FFX_CLOTH_VERTICES | FFX_CLOTH_WARM_START);
}

ffx_status ffx_gpu_cloth_read_summary(ffx_gpu_cloth *mirror)
{
    ffx_cloth *cloth = mirror->cloth;
    for (size_t k = 0; cloth->pins_move && k < cloth->pin_count; k++) {
        double *time_left = &cloth->pin_targets[mirror->pins[k]].time_left;
        *time_left = *time_left > mirror->arrived_until ? *time_left - cloth->advanced : 0;
    }
    ffx_cloth_summary summary;
    FFX_TRY(ffx_buffer_read(mirror->status, 0, sizeof summary, &summary));
    for (size_t axis = 0; axis < 3; axis++)
        cloth->pin_impulse[axis] += ffx_exact_sum_total(&summary.pin_impulse[axis]);
    cloth->max_strain = ffx_from_ordered_float(summary.extremes[mirror->row][FFX_EXTREME_STRAIN]);
    cloth->max_speed = ffx_from_ordered_float(summary.extremes[mirror->row][FFX_EXTREME_SPEED]);
    return FFX_OK;
}

/* To the device */

static void write_state(ffx_gpu_cloth *mirror)
{
    ffx_cloth *cloth = mirror->cloth;
    const ffx_vec4 *const arrays[] = {cloth->position, cloth->velocity, cloth->residual};
    const size_t bytes = state_offset(mirror, 1);
    for (size_t k = 0; k < FFX_STATE_WARM_START; k++)
        ffx_buffer_write(mirror->state, k * bytes, bytes, arrays[k]);
    float *warm_start = mirror->staging;
    for (size_t s = 0; s < mirror->layout.spring_count; s++)
        warm_start[s] = *warm_start_of(mirror, s);
    ffx_buffer_write(mirror->state, state_offset(mirror, FFX_STATE_WARM_START),
                     mirror->layout.spring_count * sizeof *warm_start, warm_start);
    ffx_cloth_collect_reactions(cloth);
}

static void write_springs(ffx_gpu_cloth *mirror)
{
    const ffx_springs *springs = &mirror->cloth->springs;
    ffx_gpu_spring *list = mirror->staging;
    uint32_t tile = 0;
    for (size_t s = 0; s < springs->count; s++) {
        const ffx_spring *spring = &springs->list[mirror->springs_by_level.order[s]];
        const uint32_t slot = springs->slot[mirror->springs_by_level.order[s]];
        const uint32_t batch = slot / FFX_GROUP, lane = slot % FFX_GROUP;
        while (batch < springs->tiles[tile].begin)
            tile--;
        while (batch >= springs->tiles[tile].end)
            tile++;
        list[s] = (ffx_gpu_spring){spring->a,
                                   spring->b,
                                   tile,
                                   spring->rest_length,
                                   springs->batches[batch].stiffness[lane],
                                   springs->batches[batch].damping[lane]};
    }
    ffx_buffer_write(mirror->springs, 0, springs->count * sizeof *list, list);
}

static void write_vertices(ffx_gpu_cloth *mirror)
{
    const ffx_cloth *cloth = mirror->cloth;
    ffx_gpu_vertex *vertices = mirror->staging;
    for (uint32_t i = 0, pins = 0; i < cloth->vertex_count; i++) {
        const ffx_tether tether = cloth->tethers.of_vertex[i];
        vertices[i] = (ffx_gpu_vertex){cloth->mass[i], tether.length, tether.pin, UINT32_MAX};
        if (cloth->pinned[i])
            mirror->pins[vertices[i].pin = pins++] = i;
    }
    ffx_buffer_write(mirror->vertices, 0, cloth->vertex_count * sizeof *vertices, vertices);
}

static void write_pin_targets(ffx_gpu_cloth *mirror)
{
    const ffx_cloth *cloth = mirror->cloth;
    ffx_gpu_pin_target *targets = mirror->staging;
    for (size_t k = 0; k < cloth->pin_count; k++) {
        const ffx_pin_target *pin = &cloth->pin_targets[mirror->pins[k]];
        targets[k] = (ffx_gpu_pin_target){pin->target, ffx_split_time_of(pin->time_left)};
    }
    ffx_buffer_write(mirror->pin_targets, 0, cloth->pin_count * sizeof *targets, targets);
}

ffx_status ffx_gpu_cloth_upload(ffx_gpu_cloth *mirror)
{
    ffx_cloth *cloth = mirror->cloth;
    if (cloth->colliders.count > 0)
        FFX_TRY(
            FFX_RESERVE(cloth->handle.context, mirror->marked_colliders, cloth->colliders.count));
    if (!cloth->residency.valid_on_device)
        write_state(mirror);
    if (cloth->changes.material)
        write_springs(mirror);
    if (cloth->changes.material || cloth->changes.pins)
        write_vertices(mirror);
    if (cloth->changes.forces && cloth->has_applied_force)
        ffx_buffer_write(mirror->applied_force, 0, cloth->vertex_count * sizeof(ffx_vec3),
                         cloth->applied_force);
    if (cloth->pins_move)
        write_pin_targets(mirror);
    ffx_buffer_zero(mirror->status, 0, sizeof(ffx_cloth_summary));
    FFX_TRY(ffx_gpu_status(mirror->gpu));
    cloth->changes = (ffx_cloth_changes){0};
    return FFX_OK;
}
