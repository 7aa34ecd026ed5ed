/* The emitter: a nozzle that adds a jet of particles to a set.
 *
 * It emits layers: the lattice points nearest to its centre, enough to cover its area. The
 * distance between layers then makes the volume exact. Each particle starts behind the nozzle, with
 * the delay after which it passes it; particles/emission_queue.h says how solvers treat such
 * particles. */
#include "core/accessors.h"
#include "core/memory.h"
#include "exec/context.h"
#include "exec/parallel.h"
#include "math/merge_sort.h"
#include "math/vec.h"
#include "particles/particles.h"
#include "storage/stream.h"

/* A particle's place in a layer, in spacings from the centre of the opening. */
typedef struct layer_point {
    float u, v;
} layer_point;

struct ffx_emitter {
    ffx_handle handle;
    ffx_emitter_config config;
    ffx_emitter_stats stats;
    double progress;    /* Towards the next layer, from 0 to 1. */
    layer_point *layer; /* One layer's points, cached for `layer_size` and `layer_dimensions`. */
    size_t layer_size;
    int layer_dimensions;
};

static const ffx_emitter_config default_config = {
    .size = sizeof default_config,
    .velocity = {0, -1, 0},
};

FFX_DEFINE_CONFIG_CALLS(emitter, default_config)

static ffx_status ffx_emitter_read_config(ffx_emitter_config *into,
                                          const ffx_emitter_config *config)
{
    ffx_emitter_config settings = default_config;
    FFX_TRY(ffx_struct_read("config", &settings, sizeof settings, config));
    FFX_TRY(ffx_check_vec3("position", settings.position));
    FFX_TRY(ffx_check_vec3("velocity", settings.velocity));
    FFX_TRY(ffx_check_not_negative("radius", settings.radius));
    *into = settings;
    return FFX_OK;
}

ffx_status ffx_emitter_create(ffx_context *context, const ffx_emitter_config *config,
                              ffx_emitter **emitter)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(emitter);
    ffx_emitter_config settings;
    FFX_TRY(ffx_emitter_read_config(&settings, config));
    ffx_emitter *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->config = settings;
    made->progress = 0.5; /* A layer stands for the liquid half a gap to either side of it. */
    *emitter = made;
    return FFX_OK;
}

void ffx_emitter_destroy(ffx_emitter *emitter)
{
    if (!emitter || !ffx_handle_release(&emitter->handle))
        return;
    ffx_free(emitter->layer);
    ffx_handle_free(&emitter->handle);
}

FFX_DEFINE_SET_CONFIG_CALL(emitter)
FFX_DEFINE_STATS_CALL(emitter)

/* Sorts points nearest to the centre first. Opposite points follow each other, which keeps a
 * partial ring balanced. */
static bool is_nearer(const void *left, const void *right)
{
    const layer_point *a = left, *b = right;
    const float differences[] = {a->u * a->u + a->v * a->v - (b->u * b->u + b->v * b->v),
                                 fabsf(a->u) - fabsf(b->u), a->u * a->v - b->u * b->v, a->u - b->u,
                                 a->v - b->v};
    for (size_t i = 0; i < FFX_COUNT_OF(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0;
    return false;
}

static ffx_status build_layer(ffx_emitter *emitter, size_t count, int dimensions)
{
    if (count == emitter->layer_size && dimensions == emitter->layer_dimensions)
        return FFX_OK;
    const int reach_v = dimensions == 3 ? (int)sqrt((double)count / FFX_PI) + 2 : 0;
    const int reach_u = dimensions == 3 ? reach_v : (int)count / 2;
    const size_t candidates = (size_t)(2 * reach_u + 1) * (size_t)(2 * reach_v + 1);
    /* The second half is the scratch of the sort. */
    FFX_TRY(FFX_GROW(emitter->handle.context, emitter->layer, 2 * candidates));
    layer_point *layer = emitter->layer, *next = layer;
    for (int v = -reach_v; v <= reach_v; v++)
        for (int u = -reach_u; u <= reach_u; u++)
            *next++ = (layer_point){(float)u, (float)v};
    ffx_merge_sort(layer, next, candidates, sizeof *layer, is_nearer);

    double sum_u = 0, sum_v = 0;
    for (size_t i = 0; i < count; i++) {
        sum_u += layer[i].u;
        sum_v += layer[i].v;
    }
    for (size_t i = 0; i < count; i++) {
        layer[i].u -= (float)(sum_u / (double)count);
        layer[i].v -= (float)(sum_v / (double)count);
    }
    emitter->layer_size = count;
    emitter->layer_dimensions = dimensions;
    return FFX_OK;
}

typedef struct jet_job {
    const ffx_emitter *emitter;
    const ffx_particles *set;
    size_t first; /* The first new particle. */
    float *delays;
    double interval; /* Seconds between layers. */
} jet_job;

/* `range` counts the new particles. */
static void place_particles(const void *job, ffx_range range)
{
    const jet_job jet = *(const jet_job *)job;
    const ffx_emitter *emitter = jet.emitter;
    const ffx_vec3 centre = ffx_particles_flatten(jet.set, emitter->config.position);
    const ffx_vec3 velocity = ffx_particles_flatten(jet.set, emitter->config.velocity);
    const ffx_vec3 u = v3_scale(v3_perpendicular(velocity), jet.set->config.spacing);
    const ffx_vec3 v = v3_cross(v3_unit(velocity), u);
    for (size_t i = range.begin; i < range.end; i++) {
        const size_t layer = i / emitter->layer_size;
        const layer_point point = emitter->layer[i % emitter->layer_size];
        const float delay = (float)(((double)layer + 1 - emitter->progress) * jet.interval);
        const ffx_vec3 opening = v3_add_scaled(v3_add_scaled(centre, u, point.u), v, point.v);
        v3_store(jet.set->position, jet.first + i, v3_add_scaled(opening, velocity, -delay));
        v3_store(jet.set->velocity, jet.first + i, velocity);
        jet.delays[jet.first + i] = delay;
    }
}

/* Appends `layers` layers that reach the opening `interval` seconds apart. */
static ffx_status emit(ffx_emitter *emitter, ffx_particles *set, size_t layers, double interval)
{
    const size_t first = set->count, count = layers * emitter->layer_size;
    ffx_attribute *delays;
    FFX_TRY(ffx_particles_ensure_attribute(set, FFX_DELAY_ATTRIBUTE, 1, &delays));
    FFX_TRY(ffx_particles_append(set, count));
    const jet_job job = {emitter, set, first, delays->columns[0], interval};
    ffx_parallel_for(set->handle.context, 0, count, count, place_particles, &job);
    return FFX_OK;
}

ffx_status ffx_emitter_step(ffx_emitter *emitter, ffx_particles *particles, double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(emitter);
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    const int dimensions = particles->config.dimensions;
    const double spacing = particles->config.spacing;
    const double radius = emitter->config.radius > 0 ? emitter->config.radius / spacing : 3;
    const double area = dimensions == 3 ? FFX_PI * radius * radius : 2 * radius; /* In spacings. */
    /* Rounding up keeps the layers at least a spacing apart, so the jet is never compressed. */
    const double layer_size = ceil(area * (1 - 1e-5));
    if (layer_size > FFX_MAX_EMITTER_LAYER)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "radius is %g m, which puts %g particles across the opening, but the limit "
                        "is %zu; use a smaller one, or a larger spacing than %g m",
                        radius * spacing, layer_size, FFX_MAX_EMITTER_LAYER, spacing);
    const double speed = v3_length(ffx_particles_flatten(particles, emitter->config.velocity));
    const double layers_per_second = speed / spacing * area / layer_size;
    const double progress = emitter->progress + layers_per_second * dt, layers = floor(progress);
    if (!((double)particles->count + layers * layer_size <= FFX_MAX_PARTICLES))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "in a dt of %g s, a jet at %g m/s adds %g particles, which would pass the "
                        "limit of %d in a set; lower either or the radius, or use a larger spacing",
                        dt, speed, layers * layer_size, FFX_MAX_PARTICLES);
    FFX_TRY(
        ffx_particles_check_budget(particles, particles->count + (size_t)(layers * layer_size)));

    if (layers > 0) {
        FFX_TRY(build_layer(emitter, (size_t)layer_size, dimensions));
        FFX_TRY(emit(emitter, particles, (size_t)layers, 1 / layers_per_second));
    }
    emitter->progress = progress - layers;
    emitter->stats.emitted = (uint32_t)(layers * layer_size);
    emitter->stats.total_emitted += emitter->stats.emitted;
    return FFX_OK;
}

/* Checkpoints */

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_emitter *emitter = handle;
    ffx_put_sized(sink, &emitter->config, sizeof emitter->config);
    ffx_put_sized(sink, &emitter->stats, sizeof emitter->stats);
    ffx_put_f64(sink, emitter->progress);
    return FFX_OK;
}

static ffx_status read_draft(void *handle, ffx_source *source, void *draft)
{
    (void)handle;
    ffx_emitter *saved = draft;
    ffx_emitter_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    ffx_get_sized(source, "the stats", &saved->stats, sizeof saved->stats);
    saved->progress = ffx_get_f64(source, "the remainder", 0, 1);
    return ffx_emitter_read_config(&saved->config, &config);
}

static void apply(void *handle, void *draft)
{
    ffx_emitter *emitter = handle;
    const ffx_emitter *saved = draft;
    emitter->config = saved->config;
    emitter->stats = saved->stats;
    emitter->progress = saved->progress;
}

static void release(void *handle)
{
    ffx_emitter_destroy(handle);
}

const ffx_saver ffx_emitter_saver = {
    .kind = 2,
    .noun = "an emitter",
    .release = release,
    .save = save,
    .draft_size = sizeof(ffx_emitter),
    .read = read_draft,
    .apply = apply,
};
