/* A particle set's storage: access, growing, reordering and removing. */
#include "particles/particles.h"

#include "core/accessors.h"
#include "core/memory.h"
#include "exec/context.h"
#include "exec/parallel.h"
#include "exec/sort.h"
#include "math/vec.h"

#include <string.h>

static const ffx_particles_config default_config = {
    .size = sizeof default_config,
    .spacing = 0.02f,
    .density = 1000,
    .dimensions = 3,
};

FFX_DEFINE_CONFIG_CALLS(particles, default_config)

ffx_status ffx_particles_read_config(ffx_particles_config *ours, const ffx_particles_config *theirs)
{
    *ours = default_config;
    FFX_TRY(ffx_struct_read("config", ours, sizeof *ours, theirs));
    FFX_TRY(ffx_check_range("spacing", ours->spacing, 1e-6f, 1e4f));
    FFX_TRY(ffx_check_range("density", ours->density, 1e-3f, 1e6f));
    FFX_TRY(ffx_check_range("dimensions", ours->dimensions, 2, 3));
    return FFX_OK;
}

ffx_status ffx_particles_create(ffx_context *context, const ffx_particles_config *config,
                                ffx_particles **particles)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(particles);
    ffx_particles_config settings;
    FFX_TRY(ffx_particles_read_config(&settings, config));

    ffx_particles *set = ffx_handle_create(context, sizeof *set);
    if (!set)
        return FFX_ERROR_MEMORY;
    set->config = settings;
    const ffx_status status = ffx_particles_reserve(set, 1); /* So that no column is NULL. */
    if (status != FFX_OK) {
        ffx_particles_destroy(set);
        return status;
    }
    *particles = set;
    return FFX_OK;
}

void ffx_particles_destroy(ffx_particles *particles)
{
    if (!particles || !ffx_handle_release(&particles->handle))
        return;
    ffx_particles_drop_mirror(particles);
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(particles, columns);
    for (size_t column = 0; column < column_count; column++)
        ffx_free(*columns[column]);
    ffx_free(particles->ids);
    ffx_free(particles->spare_column);
    ffx_free(particles->spare_ids);
    ffx_handle_free(&particles->handle);
}

size_t ffx_particles_count(const ffx_particles *particles)
{
    return particles ? particles->count : 0;
}

ffx_status ffx_particles_read_access(const ffx_particles *set, unsigned parts,
                                     ffx_particle_view *view)
{
    *view =
        (ffx_particle_view){.config = set->config, .count = set->count, .admitted = set->admitted};
    FFX_TRY(ffx_residency_read(&set->residency, set, parts));
    for (int axis = 0; axis < 3; axis++) {
        view->position[axis] = parts & FFX_POSITIONS ? set->position[axis] : NULL;
        view->velocity[axis] = parts & FFX_VELOCITIES ? set->velocity[axis] : NULL;
    }
    view->ids = parts & FFX_IDS ? set->ids : NULL;
    view->attributes = parts & FFX_ATTRIBUTES ? &set->attributes : NULL;
    return FFX_OK;
}

ffx_status ffx_particles_write_access(ffx_particles *set)
{
    FFX_TRY(ffx_residency_write(&set->residency, set));
    set->on_device = 0;
    return FFX_OK;
}

void ffx_particles_drop_mirror(ffx_particles *set)
{
    FFX_IF_DEVICE(set->mirror, ffx_gpu_particles_free(set->mirror), (void)0);
    set->mirror = NULL;
    set->on_device = 0;
    ffx_residency_discard_device(&set->residency);
}

size_t ffx_particles_columns(ffx_particles *set, float **columns[FFX_MAX_COLUMNS])
{
    for (int axis = 0; axis < 3; axis++) {
        columns[axis] = &set->position[axis];
        columns[3 + axis] = &set->velocity[axis];
    }
    size_t count = 6;
    for (size_t a = 0; a < set->attributes.count; a++)
        for (int component = 0; component < set->attributes.list[a].components; component++)
            columns[count++] = &set->attributes.list[a].columns[component];
    return count;
}

ffx_status ffx_particles_check_room(const ffx_particles *set, double more)
{
    if (!((double)set->count + more <= FFX_MAX_PARTICLES))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "%g more particles would pass the limit of %d in a set; use a larger "
                        "spacing than %g m",
                        more, FFX_MAX_PARTICLES, set->config.spacing);
    return FFX_OK;
}

ffx_status ffx_particles_check_budget(const ffx_particles *set, size_t count)
{
    if (count <= set->capacity)
        return FFX_OK;
    uint64_t bytes_each = 7 * sizeof(float) + 2 * sizeof(uint64_t); /* With the spare columns. */
    for (size_t a = 0; a < set->attributes.count; a++)
        bytes_each += set->attributes.list[a].components * sizeof(float);
    /* The last term is the old copy of the array that is moving. */
    return ffx_check_budget(set->handle.context, bytes_each * (count - set->capacity) +
                                                     set->capacity * sizeof(uint64_t));
}

ffx_status ffx_particles_reserve(ffx_particles *set, size_t count)
{
    if (count <= set->capacity)
        return FFX_OK;
    FFX_TRY(ffx_particles_check_room(set, (double)(count - set->count)));
    ffx_context *context = set->handle.context;
    const size_t capacity = max_z(count, set->capacity + set->capacity / 4);
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    /* Check the total first, or a failure would leave some columns grown for nothing. */
    FFX_TRY(ffx_particles_check_budget(set, capacity));
    for (size_t column = 0; column < column_count; column++)
        FFX_TRY(FFX_GROW_EXACTLY(context, *columns[column], capacity));
    FFX_TRY(FFX_GROW_EXACTLY(context, set->ids, capacity));
    FFX_TRY(FFX_GROW_EXACTLY(context, set->spare_column, capacity));
    FFX_TRY(FFX_GROW_EXACTLY(context, set->spare_ids, capacity));
    set->capacity = capacity;
    return FFX_OK;
}

/* Gives ids to particles that are being appended: index 0 of `range` is particle `count`. */
static void generate_ids(const void *job, ffx_range range)
{
    const ffx_particles *set = job;
    uint64_t *const ids = set->ids + set->count;
    const uint64_t first_id = set->next_id;
    for (size_t i = range.begin; i < range.end; i++)
        ids[i] = first_id + i;
}

ffx_status ffx_particles_append(ffx_particles *set, size_t count)
{
    FFX_TRY(ffx_particles_check_room(set, (double)count));
    FFX_TRY(ffx_particles_reserve(set, set->count + count));
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    for (size_t column = 0; column < column_count; column++)
        memset(*columns[column] + set->count, 0, count * sizeof(float));
    ffx_parallel_for(set->handle.context, 0, count, count / 8, generate_ids, set);
    set->next_id += count;
    set->count += count;
    return FFX_OK;
}

static void reorder_columns(ffx_particles *set, const uint32_t *order, size_t count)
{
    float **columns[FFX_MAX_COLUMNS];
    const size_t column_count = ffx_particles_columns(set, columns);
    for (size_t column = 0; column < column_count; column++) {
        ffx_permute(set->handle.context, set->spare_column, *columns[column], order, count);
        FFX_SWAP(set->spare_column, *columns[column]);
    }
}

typedef struct gather_job {
    uint64_t *to;
    const uint64_t *from;
    const uint32_t *order;
} gather_job;

static void gather_ids(const void *job, ffx_range range)
{
    const gather_job ids = *(const gather_job *)job;
    for (size_t i = range.begin; i < range.end; i++) {
        __builtin_prefetch(ids.from + ids.order[i] + 128); /* The order is nearly ascending. */
        ids.to[i] = ids.from[ids.order[i]];
    }
}

void ffx_particles_reorder(ffx_particles *set, const uint32_t *order, size_t count)
{
    reorder_columns(set, order, count);
    const gather_job job = {set->spare_ids, set->ids, order};
    ffx_parallel_for(set->handle.context, 0, count, count / 4, gather_ids, &job);
    FFX_SWAP(set->ids, set->spare_ids);
    set->count = count;
    set->admitted = min_z(set->admitted, count);
}

typedef struct removal_job {
    const ffx_particles *set;
    ffx_particle_predicate *should_remove;
    const void *user;
    uint32_t *flags;
} removal_job;

static uint64_t flag_removals(const void *job, ffx_range range)
{
    const removal_job removal = *(const removal_job *)job;
    uint64_t flagged = 0;
    for (size_t i = range.begin; i < range.end; i++) {
        removal.flags[i] = removal.should_remove(removal.set, i, removal.user);
        flagged += removal.flags[i];
    }
    return flagged;
}

size_t ffx_particles_remove_if(ffx_particles *set, size_t first,
                               ffx_particle_predicate *should_remove, const void *user)
{
    /* The spare ids hold the flags and then the survivors' order, so nothing is allocated. */
    uint32_t *const order = (uint32_t *)set->spare_ids;
    const size_t count = set->count;
    const removal_job job = {set, should_remove, user, order};
    const size_t removed =
        ffx_parallel_count(set->handle.context, first, count, count - first, flag_removals, &job);
    if (removed == 0)
        return 0;

    size_t kept = 0, admitted = 0;
    for (size_t i = 0; i < count; i++) {
        if (i >= first && order[i])
            continue;
        admitted += i < set->admitted;
        set->ids[kept] = set->ids[i];
        order[kept++] = (uint32_t)i;
    }
    reorder_columns(set, order, kept);
    set->count = kept;
    set->admitted = admitted;
    return removed;
}

ffx_status ffx_particles_clear(ffx_particles *particles)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    ffx_particles_drop_mirror(particles);
    particles->count = particles->admitted = 0;
    return FFX_OK;
}
