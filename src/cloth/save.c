/* Saves and restores a cloth. The mesh is not saved, only compared.
 *
 * A device works out the velocity for a new pin target itself, and rounds differently from the
 * host. So state that lives on a device is saved as it is there, and is restored to there. */
#include "bodies/colliders_save.h"
#include "cloth/cloth_device.h"
#include "cloth/dynamics/run.h"
#include "cloth/mesh/tables.h"
#include "cloth/mesh/welds_save.h"
#include "cloth/ties/ties_save.h"
#include "core/memory.h"

#include <float.h>
#include <stddef.h>
#include <string.h>

enum {
    PINS_MOVE = 1,
    HAS_FORCES = 2,
    ON_DEVICE = 4,
    HAS_WELDS = 8,
    HAS_TIES = 16,
    IS_OVERSTRAINED = 32,
    HAS_HISTORY = 64,
    HAS_TIE_TRACKS = 128,
    ALL_FLAGS = 255,
};

/* A pin as the file holds it. */
typedef struct __attribute__((packed)) saved_pin {
    uint32_t vertex, fresh;
    float target[3];
    double time_left;
} saved_pin;

static void pack_vectors(void *rows, const void *records, size_t first, size_t count)
{
    for (size_t k = 0; k < count; k++)
        ((ffx_vec3 *)rows)[k] = ((const ffx_vec4 *)records)[first + k].xyz;
}

static void pack_warm_start(void *rows, const void *springs, size_t first, size_t count)
{
    for (size_t k = 0; k < count; k++)
        ((float *)rows)[k] = *ffx_spring_warm_start(springs, first + k);
}

static void put_vectors(ffx_sink *sink, const ffx_cloth *cloth, const ffx_vec4 *records)
{
    ffx_put_rows(sink, pack_vectors, records, cloth->vertex_count, sizeof(ffx_vec3));
}

static void put_host_state(ffx_sink *sink, const ffx_cloth *cloth, bool with_reactions)
{
    put_vectors(sink, cloth, cloth->position);
    put_vectors(sink, cloth, cloth->velocity);
    put_vectors(sink, cloth, cloth->residual);
    ffx_put_rows(sink, pack_warm_start, &cloth->springs, cloth->springs.count, sizeof(float));
    if (with_reactions)
        put_vectors(sink, cloth, cloth->reaction);
}

static ffx_status allocate_state(const ffx_cloth *cloth, ffx_cloth_state *state)
{
    FFX_TRY(FFX_RESERVE(cloth->handle.context, state->vectors, 3 * cloth->vertex_count));
    return FFX_RESERVE(cloth->handle.context, state->warm_start, cloth->springs.count);
}

static void free_state(ffx_cloth_state *state)
{
    ffx_free(state->vectors);
    ffx_free(state->warm_start);
}

static ffx_status put_device_state(ffx_sink *sink, const ffx_cloth *cloth)
{
    ffx_cloth_state state = {0};
    ffx_status status = allocate_state(cloth, &state);
    if (status == FFX_OK)
        status =
            FFX_IF_DEVICE(cloth->mirror, ffx_gpu_cloth_read_state(cloth->mirror, &state), FFX_OK);
    if (status == FFX_OK) {
        for (size_t array = 0; array < 3; array++)
            put_vectors(sink, cloth, state.vectors + array * cloth->vertex_count);
        ffx_put(sink, state.warm_start, cloth->springs.count * sizeof(float));
    }
    free_state(&state);
    return status;
}

static void put_pins(ffx_sink *sink, const ffx_cloth *cloth, bool on_device)
{
    ffx_put_u32(sink, (uint32_t)cloth->pin_count);
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        if (!cloth->pinned[i])
            continue;
        const ffx_pin_target *motion = &cloth->pin_targets[i];
        const saved_pin pin = {i,
                               on_device && motion->fresh,
                               {motion->target.x, motion->target.y, motion->target.z},
                               motion->time_left};
        ffx_put(sink, &pin, sizeof pin);
    }
}

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_cloth *cloth = handle;
    const bool on_device = cloth->residency.valid_on_device;
    const bool has_welds = cloth->welds.copy_count > 0 || cloth->welds.repeat_count > 0;
    const bool has_ties = ffx_cloth_has_ties(&cloth->ties);
    const bool has_tie_tracks = cloth->pin_history.tie_count > 0;
    ffx_put_mesh_identity(sink, cloth->vertex_count, cloth->fingerprint);
    ffx_put_u32(sink, cloth->springs.blocks_per_row > 0);
    ffx_put_u32(sink, (uint32_t)cloth->springs.count);
    ffx_put_sized(sink, &cloth->config, sizeof cloth->config);
    FFX_TRY(ffx_colliders_save(&cloth->colliders, sink));
    ffx_put_u32(sink, cloth->substeps);
    ffx_put_f64(sink, cloth->advanced);
    ffx_put(sink, cloth->pin_impulse, sizeof cloth->pin_impulse);
    ffx_put_f32(sink, cloth->last_substep);
    ffx_put_u32(
        sink, (cloth->pins_move ? PINS_MOVE : 0) | (cloth->has_applied_force ? HAS_FORCES : 0) |
                  (on_device ? ON_DEVICE : 0) | (has_welds ? HAS_WELDS : 0) |
                  (has_ties ? HAS_TIES : 0) | HAS_HISTORY | (has_tie_tracks ? HAS_TIE_TRACKS : 0) |
                  (cloth->overstrain > 0 ? IS_OVERSTRAINED : 0));
    if (has_welds)
        ffx_cloth_welds_save(&cloth->welds, cloth->source, sink);
    put_pins(sink, cloth, on_device);
    if (on_device && sink->block)
        FFX_TRY(put_device_state(sink, cloth));
    else
        put_host_state(sink, cloth, !on_device);
    if (on_device) {
        ffx_put_f32(sink, cloth->max_strain);
        ffx_put_f32(sink, cloth->max_speed);
    }
    if (cloth->has_applied_force)
        ffx_put(sink, cloth->given_force, cloth->vertex_count * sizeof(ffx_vec3));
    if (has_ties)
        ffx_cloth_ties_save(cloth, sink);
    if (cloth->overstrain > 0) {
        ffx_put_f32(sink, cloth->overstrain);
        ffx_put_f32(sink, cloth->knee_shift);
    }
    ffx_pin_history_save(&cloth->pin_history, sink);
    ffx_cloth_sleep_save(cloth, sink);
    if (has_tie_tracks)
        ffx_tie_tracks_save(&cloth->pin_history, sink);
    return FFX_OK;
}

/* A checkpoint's record, read and checked but not yet applied. Its arrays point into the source. */
typedef struct draft {
    ffx_cloth *cloth;
    ffx_cloth *variant; /* The cloth with the record's welds, or NULL if it has those already. */
    ffx_cloth_welds welds;
    ffx_cloth_ties ties;
    ffx_pin_history_draft pin_history;
    ffx_sleep_draft sleep;
    ffx_cloth_config config;
    ffx_colliders_draft colliders;
    uint32_t substeps, flags;
    double advanced, pin_impulse[3];
    float last_substep, overstrain, knee_shift;
    size_t pin_count;
    const uint8_t *pins, *vectors[3], *reactions, *forces;
    const uint8_t *warm_start; /* NULL if it is of other springs than the cloth has. */
    float max_strain, max_speed;
    ffx_buffer staged; /* The state, if it goes back to a device. */
} draft;

static saved_pin pin_at(const draft *next, size_t k)
{
    saved_pin pin;
    memcpy(&pin, next->pins + k * sizeof pin, sizeof pin);
    return pin;
}

static ffx_vec3 target_of(saved_pin pin)
{
    return v3(pin.target[0], pin.target[1], pin.target[2]);
}

static void unpack_vectors(ffx_vec4 *records, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(&records[i].xyz, bytes + i * sizeof(ffx_vec3), sizeof(ffx_vec3));
}

/* The springs that a record was written for. */
typedef struct saved_springs {
    bool of_grid;
    uint32_t count;
    bool is_older; /* It is from before `weld`, when only grids had the springs of today. */
} saved_springs;

static ffx_status check_springs(ffx_source *source, const ffx_cloth *cloth, saved_springs saved)
{
    const bool is_grid =
        saved.is_older ? cloth->source->grid_columns > 0 : cloth->springs.blocks_per_row > 0;
    if (saved.of_grid == is_grid &&
        (saved.count == cloth->springs.count || (saved.is_older && !is_grid)))
        return FFX_OK;
    return ffx_source_fail(source, FFX_ERROR_ARGUMENT,
                           "its mesh was made in another way, as a grid, of quads or of triangles, "
                           "which gives other springs");
}

/* A record without welds is of the mesh as it is given, whatever its config says. */
static ffx_status read_welds(ffx_source *source, ffx_cloth *cloth, draft *next)
{
    FFX_TRY(source->status);
    if (!(next->flags & HAS_WELDS) && cloth->welds.copy_count + cloth->welds.repeat_count == 0)
        return FFX_OK;
    FFX_TRY(ffx_cloth_welds_create(&next->welds, cloth->source));
    if (next->flags & HAS_WELDS)
        FFX_TRY(ffx_cloth_welds_read(&next->welds, cloth->source, source));
    if (ffx_cloth_welds_equal(&next->welds, &cloth->welds, cloth->source))
        return FFX_OK;
    FFX_TRY(ffx_cloth_build_variant(cloth, &next->welds, &next->variant));
    next->cloth = cloth;
    cloth->restored = next->variant;
    return FFX_OK;
}

static ffx_status read_pins(ffx_source *source, const ffx_cloth *cloth, draft *next)
{
    next->pin_count = ffx_get_u32(source, "the pin count", (uint32_t)cloth->vertex_count);
    next->pins = ffx_get(source, "the pins", next->pin_count, sizeof(saved_pin));
    FFX_TRY(source->status);
    for (size_t k = 0, least = 0; k < next->pin_count; k++) {
        const saved_pin pin = pin_at(next, k);
        FFX_TRY(ffx_check_range("a pin", pin.vertex, (double)least, cloth->vertex_count - 1));
        if (cloth->welds.representative[pin.vertex] != pin.vertex)
            return ffx_source_fail(source, FFX_ERROR_FORMAT, "a pin is on a welded copy");
        FFX_TRY(ffx_check_range("a pin's flag", pin.fresh, 0, !!(next->flags & ON_DEVICE)));
        FFX_TRY(ffx_check_vec3("a pin's target", target_of(pin)));
        if (pin.time_left != INFINITY)
            FFX_TRY(ffx_check_not_negative("a pin's time", pin.time_left));
        least = pin.vertex + 1;
    }
    return FFX_OK;
}

static ffx_status stage_on_device(const ffx_cloth *cloth, draft *next)
{
    const size_t count = cloth->vertex_count;
    ffx_cloth_state state = {0};
    ffx_status status = allocate_state(cloth, &state);
    if (status == FFX_OK) {
        for (size_t array = 0; array < 3; array++)
            unpack_vectors(state.vectors + array * count, next->vectors[array], count);
        for (size_t i = 0; i < count; i++) {
            const float mass = next->config.areal_density * cloth->area[i];
            state.vectors[i].w = mass == 0 ? 0 : 1 / mass;
        }
        for (size_t k = 0; k < next->pin_count; k++)
            state.vectors[pin_at(next, k).vertex].w = 0;
        if (next->warm_start)
            memcpy(state.warm_start, next->warm_start, cloth->springs.count * sizeof(float));
        status = FFX_IF_DEVICE(
            cloth->mirror, ffx_gpu_cloth_stage_state(cloth->mirror, &state, &next->staged), FFX_OK);
    }
    free_state(&state);
    return status;
}

/* A vertex has a pin or an attachment, but not both. Both lists rise. */
static ffx_status check_pins_are_unattached(ffx_source *source, const draft *next)
{
    for (size_t k = 0, pin = 0; k < next->ties.attachment_count; k++) {
        const uint32_t vertex = next->ties.attachments[k].vertex;
        while (pin < next->pin_count && pin_at(next, pin).vertex < vertex)
            pin++;
        if (pin < next->pin_count && pin_at(next, pin).vertex == vertex)
            return ffx_source_fail(source, FFX_ERROR_FORMAT, "vertex %u is pinned and attached",
                                   vertex);
    }
    return FFX_OK;
}

/* Reads and checks a record without changing the cloth. The pins' impulses and the extremes go
 * unchecked, and so does the warm start, which the springs clamp. */
static ffx_status read_draft(void *handle, ffx_source *source, void *opaque)
{
    const ffx_cloth *cloth = handle;
    const size_t floats = 3 * cloth->vertex_count;
    draft *next = opaque;
    ffx_check_mesh_identity(source, cloth->vertex_count, cloth->fingerprint);
    saved_springs springs = {.of_grid = ffx_get_u32(source, "woven", 1)};
    springs.count = ffx_get_u32(source, "the spring count", UINT32_MAX);
    ffx_cloth_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    springs.is_older = config.size <= offsetof(ffx_cloth_config, weld);
    FFX_TRY(ffx_cloth_read_config(&next->config, &config));
    FFX_TRY(ffx_colliders_read(cloth->handle.context, &cloth->colliders, source, &next->colliders));
    next->substeps = ffx_get_u32(source, "the stats", UINT32_MAX);
    next->advanced = ffx_get_f64(source, "the time advanced", 0, FFX_MAX_MAGNITUDE);
    ffx_get_unchecked(source, "the pins' impulse", next->pin_impulse, sizeof next->pin_impulse);
    next->last_substep = ffx_get_f32(source, "the last substep", 0, 1);
    next->flags = ffx_get_u32(source, "the flags", ALL_FLAGS);
    FFX_TRY(read_welds(source, handle, next));
    if (next->variant)
        cloth = next->variant;
    FFX_TRY(check_springs(source, cloth, springs));
    FFX_TRY(read_pins(source, cloth, next));
    next->vectors[0] = ffx_get_floats(source, "the positions", floats, FFX_MAX_SAVED);
    next->vectors[1] = ffx_get_floats(source, "the velocities", floats, FLT_MAX);
    next->vectors[2] = ffx_get_floats(source, "the carried motion", floats, FFX_MAX_SAVED);
    next->warm_start = ffx_get(source, "the warm start", springs.count, sizeof(float));
    if (springs.is_older && !springs.of_grid) {
        next->warm_start = NULL;
        next->last_substep = 0;
    }
    if (next->flags & ON_DEVICE) {
        ffx_get_unchecked(source, "the stats", &next->max_strain, sizeof(float));
        ffx_get_unchecked(source, "the stats", &next->max_speed, sizeof(float));
    } else {
        next->reactions = ffx_get(source, "the reactions", floats, sizeof(float));
    }
    if (next->flags & HAS_FORCES)
        next->forces = ffx_get_floats(source, "the forces", floats, FFX_MAX_MAGNITUDE);
    if (next->flags & HAS_TIES) {
        FFX_TRY(ffx_cloth_ties_read(cloth, &next->colliders.list, source, &next->ties));
        FFX_TRY(ffx_cloth_reserve_tie_tracks(handle));
    }
    if (next->flags & IS_OVERSTRAINED) {
        next->overstrain = ffx_get_f32(source, "the overstrain", 0, FLT_MAX);
        next->knee_shift = ffx_get_f32(source, "the knee shift", 0, FLT_MAX);
    }
    if (next->flags & HAS_HISTORY) {
        FFX_TRY(ffx_pin_history_read(handle, source, &next->pin_history));
        FFX_TRY(ffx_cloth_sleep_read(cloth, source, &next->sleep));
    }
    if (next->flags & HAS_TIE_TRACKS)
        FFX_TRY(ffx_tie_tracks_read(handle, source, &next->pin_history));
    FFX_TRY(source->status);
    FFX_TRY(check_pins_are_unattached(source, next));
    return next->flags & ON_DEVICE && cloth->mirror ? stage_on_device(cloth, next) : FFX_OK;
}

static void apply_pins(ffx_cloth *cloth, const draft *next)
{
    for (size_t i = 0, k = 0; i < cloth->vertex_count; i++) {
        const bool pinned = k < next->pin_count && pin_at(next, k).vertex == i;
        const saved_pin pin = pinned ? pin_at(next, k++) : (saved_pin){0};
        cloth->pin_targets[i] = (ffx_pin_target){target_of(pin), pin.fresh, pin.time_left};
        if (cloth->pinned[i] != pinned)
            cloth->tethers.stale = cloth->changes.pins = true;
        cloth->pinned[i] = pinned;
        cloth->position[i].w = ffx_cloth_inverse_mass(cloth, i);
        if (pin.fresh && !next->staged.memory)
            ffx_cloth_update_pin_velocity(cloth, i, 0);
    }
    cloth->pin_count = next->pin_count;
    cloth->pins_move = next->flags & PINS_MOVE;
}

static void apply(void *handle, void *opaque)
{
    ffx_cloth *cloth = handle;
    draft *next = opaque;
    const size_t count = cloth->vertex_count;
    if (next->variant)
        ffx_cloth_adopt_tables(cloth, next->variant);
    ffx_cloth_use_config(cloth, &next->config);
    ffx_colliders_apply(&cloth->colliders, &next->colliders);
    cloth->substeps = next->substeps;
    cloth->advanced = next->advanced;
    memcpy(cloth->pin_impulse, next->pin_impulse, sizeof cloth->pin_impulse);
    cloth->last_substep = next->last_substep;
    cloth->overstrain = next->overstrain;
    cloth->knee_shift = next->knee_shift;
    unpack_vectors(cloth->position, next->vectors[0], count);
    unpack_vectors(cloth->velocity, next->vectors[1], count);
    unpack_vectors(cloth->residual, next->vectors[2], count);
    for (size_t s = 0; s < cloth->springs.count; s++) {
        float *warm_start = ffx_spring_warm_start(&cloth->springs, s);
        *warm_start = 0;
        if (next->warm_start)
            memcpy(warm_start, next->warm_start + s * sizeof(float), sizeof(float));
    }
    if (next->reactions)
        unpack_vectors(cloth->reaction, next->reactions, count);
    else
        memset(cloth->reaction, 0, count * sizeof *cloth->reaction);
    if (next->forces)
        memcpy(cloth->given_force, next->forces, count * sizeof(ffx_vec3));
    else
        memset(cloth->given_force, 0, count * sizeof(ffx_vec3));
    cloth->has_applied_force = next->forces != NULL;
    ffx_cloth_gather_forces(cloth);
    FFX_SWAP(cloth->ties, next->ties);
    apply_pins(cloth, next);
    cloth->max_strain = next->max_strain;
    cloth->max_speed = next->max_speed;
    ffx_residency_discard_device(&cloth->residency);
    FFX_IF_DEVICE(next->staged.memory, ffx_gpu_cloth_adopt_state(cloth->mirror, &next->staged),
                  (void)0);
    ffx_pin_history_apply(&cloth->pin_history, &next->pin_history);
    ffx_cloth_sleep_apply(cloth, &next->sleep);
}

static void discard(void *opaque)
{
    draft *next = opaque;
    if (next->cloth)
        next->cloth->restored = NULL;
    ffx_cloth_destroy(next->variant);
    ffx_cloth_welds_free(&next->welds);
    ffx_cloth_ties_free(&next->ties);
    ffx_colliders_discard(&next->colliders);
    FFX_IF_DEVICE(next->staged.memory, ffx_buffer_free(&next->staged), (void)0);
}

static void release(void *handle)
{
    ffx_cloth_destroy(handle);
}

const ffx_saver ffx_cloth_saver = {
    6, "a cloth", release, save, sizeof(draft), read_draft, apply, discard,
};
