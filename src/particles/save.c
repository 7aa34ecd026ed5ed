/* Saves a particle set in a checkpoint, and restores it. */
#include "particles/ids.h"
#include "particles/particles.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <float.h>
#include <string.h>

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_particles *set = handle;
    const size_t bytes = set->count * sizeof(float);
    if (sink->block) /* Counting the bytes needs no download. */
        FFX_TRY(ffx_residency_read(&set->residency, set, FFX_ALL_PARTS));
    ffx_put_sized(sink, &set->config, sizeof set->config);
    ffx_put_u64(sink, set->count);
    ffx_put_u64(sink, set->admitted);
    ffx_put_u64(sink, set->on_device);
    ffx_put_u64(sink, set->next_id);
    ffx_put(sink, set->ids, set->count * sizeof *set->ids);
    for (int axis = 0; axis < 3; axis++)
        ffx_put(sink, set->position[axis], bytes);
    for (int axis = 0; axis < 3; axis++)
        ffx_put(sink, set->velocity[axis], bytes);
    ffx_put_u32(sink, (uint32_t)set->attributes.count);
    for (size_t a = 0; a < set->attributes.count; a++) {
        const ffx_attribute *attribute = &set->attributes.list[a];
        ffx_put_name(sink, attribute->name);
        ffx_put_u32(sink, (uint32_t)attribute->components);
        for (int component = 0; component < attribute->components; component++)
            ffx_put(sink, attribute->columns[component], bytes);
    }
    return FFX_OK;
}

typedef struct draft {
    /* Its columns and ids lie in the source, unaligned. It owns its device mirror. */
    ffx_particles saved;
    ffx_attributes spare; /* Room for the attributes that the set lacks. */
} draft;

static float *get_column(ffx_source *source, const char *what, size_t count, float most)
{
    return (float *)ffx_get_floats(source, what, count, most);
}

static void read_attribute(ffx_source *source, size_t count, ffx_attributes *table)
{
    ffx_attribute *attribute = &table->list[table->count];
    ffx_get_name(source, attribute->name);
    attribute->components = (int)ffx_get_u32(source, "components", FFX_MAX_COMPONENTS);
    if (attribute->components == 0 || ffx_attributes_find(table, attribute->name))
        ffx_source_fail(source, FFX_ERROR_FORMAT, "attribute \"%s\" is empty or occurs twice",
                        attribute->name);
    for (int component = 0; component < attribute->components; component++)
        attribute->columns[component] = get_column(source, attribute->name, count, FLT_MAX);
    table->count++;
}

static ffx_attribute *find_matching(ffx_attributes *table, const ffx_attribute *wanted)
{
    const ffx_attribute *found = ffx_attributes_find(table, wanted->name);
    return found && found->components == wanted->components ? &table->list[found - table->list]
                                                            : NULL;
}

/* Allocates all that `apply` needs. A rollback to a recent state mostly needs nothing. */
static ffx_status make_room(ffx_particles *set, draft *next)
{
    FFX_TRY(ffx_particles_reserve(set, next->saved.count));
    for (size_t a = 0; a < next->saved.attributes.count; a++) {
        const ffx_attribute *wanted = &next->saved.attributes.list[a];
        ffx_attribute *made;
        if (!find_matching(&set->attributes, wanted))
            FFX_TRY(ffx_attributes_ensure(set->handle.context, &next->spare, set->capacity,
                                          wanted->name, wanted->components, &made));
    }
    return FFX_OK;
}

static ffx_status read_draft(void *handle, ffx_source *source, void *opaque)
{
    ffx_particles *set = handle;
    draft *next = opaque;
    ffx_particles *saved = &next->saved;
    ffx_particles_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    FFX_TRY(ffx_particles_read_config(&saved->config, &config));
    const size_t count = saved->count = ffx_get_u64(source, "the count", SIZE_MAX);
    saved->admitted = ffx_get_u64(source, "the count that solvers have seen", count);
    const size_t on_device = ffx_get_u64(source, "the count on a device", count);
    saved->next_id = ffx_get_u64(source, "the next id", FFX_MAX_NEXT_ID);
    const uint8_t *ids;
    FFX_TRY(ffx_get_ids(set->handle.context, source, count, saved->next_id, &ids));
    saved->ids = (uint64_t *)ids;
    const ffx_vec3 most = ffx_particles_flatten(saved, v3_all(FFX_MAX_SAVED));
    for (int axis = 0; axis < 3; axis++)
        saved->position[axis] = get_column(source, "the positions", count, v3_get(most, axis));
    for (int axis = 0; axis < 3; axis++)
        saved->velocity[axis] = get_column(source, "the velocities", count, v3_get(most, axis));
    for (uint32_t left = ffx_get_u32(source, "the attribute count", FFX_MAX_ATTRIBUTES); left > 0;
         left--)
        read_attribute(source, count, &saved->attributes);
    FFX_TRY(source->status);
    FFX_TRY(make_room(set, next));
    const size_t uploaded = min_z(on_device, saved->admitted);
    return FFX_IF_DEVICE(uploaded > 0 && (set->mirror || set->handle.context->gpu),
                         ffx_gpu_particles_upload_draft(saved, set, uploaded), FFX_OK);
}

/* Gives the set the saved attributes, reusing its columns. The unused ones end up in `spare`. */
static void take_attributes(ffx_particles *set, draft *next)
{
    ffx_attributes table = {.count = next->saved.attributes.count};
    for (size_t a = 0; a < table.count; a++) {
        const ffx_attribute *wanted = &next->saved.attributes.list[a];
        ffx_attribute *own = find_matching(&set->attributes, wanted);
        FFX_SWAP(table.list[a], *(own ? own : find_matching(&next->spare, wanted)));
    }
    next->spare = set->attributes;
    set->attributes = table;
}

typedef struct copy_job {
    const ffx_particles *set, *saved;
    float **to[FFX_MAX_COLUMNS], **from[FFX_MAX_COLUMNS];
} copy_job;

/* Array 0 is the ids, and the float columns follow. The casts tell memcpy that the saved arrays are
 * unaligned. */
static void copy_array(const void *job, size_t array, size_t worker)
{
    (void)worker;
    const copy_job *copy = job;
    const size_t count = copy->set->count;
    if (array == 0)
        memcpy(copy->set->ids, (const char *)copy->saved->ids, count * sizeof(uint64_t));
    else
        memcpy(*copy->to[array - 1], (const char *)*copy->from[array - 1], count * sizeof(float));
}

static void apply(void *handle, void *opaque)
{
    ffx_particles *set = handle;
    ffx_particles *saved = &((draft *)opaque)->saved;
    set->config = saved->config;
    set->count = saved->count;
    set->admitted = saved->admitted;
    set->next_id = saved->next_id;
    set->on_device = saved->on_device;
    set->residency = saved->residency;
    FFX_SWAP(set->mirror, saved->mirror);
    take_attributes(set, opaque);
    copy_job job = {.set = set, .saved = saved};
    const size_t column_count = ffx_particles_columns(set, job.to);
    ffx_particles_columns(saved, job.from);
    ffx_parallel_tasks(set->handle.context, 1 + column_count, set->count / 16, copy_array, &job);
}

static void discard(void *opaque)
{
    draft *next = opaque;
    ffx_particles_drop_mirror(&next->saved);
    ffx_attributes_free(&next->spare);
}

static void release(void *handle)
{
    ffx_particles_destroy(handle);
}

const ffx_saver ffx_particles_saver = {
    .kind = 1,
    .noun = "a particle set",
    .release = release,
    .save = save,
    .draft_size = sizeof(draft),
    .read = read_draft,
    .apply = apply,
    .discard = discard,
};
