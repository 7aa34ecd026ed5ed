/* Turbulence in a checkpoint: its points and its coarse particles. A point's level and walls are
 * not saved, because each step starts by measuring them. */
#include "turbulence/turbulence.h"

#include "bodies/colliders_save.h"
#include "core/memory.h"
#include "exec/parallel.h"
#include "particles/ids.h"
#include "particles/particles.h"

#include <string.h>

/* A point as the file holds it. */
typedef struct saved_point {
    ffx_vec3 position, velocity, normal, shading_normal;
    float height, rate, source_amplitude;
} saved_point;

static void pack_ids(void *rows, const void *handle, size_t first, size_t count)
{
    const ffx_turbulence *sim = handle;
    for (size_t k = 0; k < count; k++)
        ((uint64_t *)rows)[k] = sim->points[first + k].id;
}

static void pack_points(void *rows, const void *handle, size_t first, size_t count)
{
    const ffx_turbulence *sim = handle;
    for (size_t k = 0; k < count; k++) {
        const ffx_surface_point *point = &sim->points[first + k];
        ((saved_point *)rows)[k] =
            (saved_point){point->position,        point->velocity,
                          point->normal,          sim->shading_normals[first + k],
                          point->height,          point->rate,
                          point->source_amplitude};
    }
}

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_turbulence *sim = handle;
    const ffx_coarse *coarse = &sim->coarse;
    ffx_put_sized(sink, &sim->config, sizeof sim->config);
    ffx_put_sized(sink, &sim->stats, sizeof sim->stats);
    FFX_TRY(ffx_colliders_save(&sim->colliders, sink));
    ffx_put_sized(sink, &sim->liquid, sizeof sim->liquid);
    ffx_put_f32(sink, sim->point_spacing);
    ffx_put_f64(sink, sim->phase);

    ffx_put_u64(sink, sim->count);
    ffx_put_u64(sink, sim->next_id);
    ffx_put_rows(sink, pack_ids, sim, sim->count, sizeof(uint64_t));
    ffx_put_rows(sink, pack_points, sim, sim->count, sizeof(saved_point));

    ffx_put_u64(sink, coarse->count);
    ffx_put_vec3(sink, coarse->count > 0 ? coarse->cells.origin : v3_all(0));
    ffx_put(sink, coarse->ids, coarse->count * sizeof *coarse->ids);
    for (int axis = 0; axis < 3; axis++)
        ffx_put(sink, coarse->position[axis], coarse->count * sizeof(float));
    return FFX_OK;
}

typedef struct draft {
    ffx_turbulence_config config;
    ffx_turbulence_stats stats;
    ffx_colliders_draft colliders;
    ffx_particles_config liquid;
    float point_spacing;
    double phase;
    size_t count;
    uint64_t next_id;
    const uint8_t *ids, *points;
} draft;

static saved_point point_at(const draft *next, size_t i)
{
    saved_point point;
    memcpy(&point, next->points + i * sizeof point, sizeof point);
    return point;
}

static bool is_within(ffx_vec3 v, float most)
{
    return fabsf(v.x) <= most && fabsf(v.y) <= most && fabsf(v.z) <= most;
}

static uint64_t count_out_of_range(const void *next, ffx_range range)
{
    uint64_t count = 0;
    for (size_t i = range.begin; i < range.end; i++) {
        const saved_point point = point_at(next, i);
        count +=
            !(is_within(point.position, 2 * FFX_TURBULENCE_RANGE) && is_within(point.normal, 2) &&
              is_within(point.shading_normal, 2) && fabsf(point.source_amplitude) <= 2);
    }
    return count;
}

static ffx_status read_points(ffx_turbulence *sim, ffx_source *source, draft *next)
{
    ffx_context *context = sim->handle.context;
    const size_t count = next->count = ffx_get_u64(source, "the point count", FFX_MAX_PARTICLES);
    next->next_id = ffx_get_u64(source, "the next id", FFX_MAX_NEXT_ID);
    FFX_TRY(ffx_get_ids(context, source, count, next->next_id, &next->ids));
    next->points = ffx_get_floats(source, "the points",
                                  count * (sizeof(saved_point) / sizeof(float)), FFX_MAX_SAVED);
    FFX_TRY(source->status);
    const size_t invalid =
        ffx_parallel_count(context, 0, count, count / 4, count_out_of_range, next);
    if (invalid > 0)
        return ffx_source_fail(source, FFX_ERROR_FORMAT, "%zu points are out of range", invalid);
    FFX_TRY(FFX_GROW(context, sim->points, count));
    return FFX_GROW(context, sim->shading_normals, count);
}

/* Reads the coarse particles into `next_coarse`, which is scratch until apply swaps it in. */
static ffx_status read_coarse(ffx_turbulence *sim, ffx_source *source)
{
    const size_t count = ffx_get_u64(source, "the particle count", FFX_MAX_PARTICLES);
    const ffx_vec3 origin = ffx_get_vec3(source, "the cells' origin", 2 * FFX_TURBULENCE_RANGE);
    const uint8_t *ids = ffx_get(source, "the particles' ids", count, sizeof(uint64_t));
    const uint8_t *positions =
        ffx_get_floats(source, "the particles' positions", 3 * count, 2 * FFX_TURBULENCE_RANGE);
    FFX_TRY(source->status);
    return ffx_coarse_restore(sim->handle.context, &sim->next_coarse, count, origin, ids,
                              positions);
}

static ffx_status read_draft(void *handle, ffx_source *source, void *opaque)
{
    ffx_turbulence *sim = handle;
    draft *next = opaque;
    ffx_turbulence_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    ffx_get_sized(source, "the stats", &next->stats, sizeof next->stats);
    FFX_TRY(ffx_turbulence_read_config(&next->config, &config));
    FFX_TRY(ffx_colliders_read(sim->handle.context, &sim->colliders, source, &next->colliders));
    ffx_particles_config liquid;
    ffx_get_sized(source, "the liquid's config", &liquid, sizeof liquid);
    FFX_TRY(ffx_particles_read_config(&next->liquid, &liquid));
    FFX_TRY(ffx_check_range("the liquid's dimensions", next->liquid.dimensions, 3, 3));
    const float spacing = next->liquid.spacing;
    next->point_spacing =
        ffx_get_f32(source, "the point spacing", 0.24f * spacing, 1.01f * spacing);
    next->phase = ffx_get_f64(source, "the phase", 0, FFX_MAX_MAGNITUDE);
    FFX_TRY(read_points(sim, source, next));
    return read_coarse(sim, source);
}

typedef struct unpack_job {
    const ffx_turbulence *sim;
    const draft *next;
} unpack_job;

static void unpack_points(const void *data, ffx_range range)
{
    const unpack_job *job = data;
    for (size_t i = range.begin; i < range.end; i++) {
        const saved_point saved = point_at(job->next, i);
        ffx_surface_point *point = &job->sim->points[i];
        *point = (ffx_surface_point){.position = saved.position,
                                     .height = saved.height,
                                     .normal = saved.normal,
                                     .rate = saved.rate,
                                     .velocity = saved.velocity,
                                     .source_amplitude = saved.source_amplitude,
                                     .role = FFX_POINT_LIVE};
        memcpy(&point->id, job->next->ids + i * sizeof point->id, sizeof point->id);
        job->sim->shading_normals[i] = saved.shading_normal;
    }
}

static void apply(void *handle, void *opaque)
{
    ffx_turbulence *sim = handle;
    draft *next = opaque;
    sim->config = next->config;
    sim->stats = next->stats;
    ffx_colliders_apply(&sim->colliders, &next->colliders);
    sim->liquid = next->liquid;
    sim->point_spacing = next->point_spacing;
    sim->phase = next->phase;
    sim->stats.points = sim->count = next->count;
    sim->next_id = next->next_id;
    FFX_SWAP(sim->coarse, sim->next_coarse);
    ffx_parallel_for(sim->handle.context, 0, sim->count, sim->count / 4, unpack_points,
                     &(unpack_job){sim, next});
}

static void discard(void *opaque)
{
    ffx_colliders_discard(&((draft *)opaque)->colliders);
}

static void release(void *handle)
{
    ffx_turbulence_destroy(handle);
}

const ffx_saver ffx_turbulence_saver = {
    8, "turbulence", release, save, sizeof(draft), read_draft, apply, discard,
};
