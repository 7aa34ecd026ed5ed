/* Checks new particles, and queues the emitted ones until they leave their nozzle. */
#include "particles/emission_queue.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/merge_sort.h"
#include "math/vec.h"

enum {
    PROBES = 8 /* Points along the standoff distance that are tested for a solid. */
};

/* The solver's scene, against which new particles are tested. */
typedef struct scene_limits {
    ffx_box domain;
    const ffx_colliders *colliders;
    const float *delays; /* NULL if the set has none. */
} scene_limits;

static float *delays_of(const ffx_particles *set)
{
    const ffx_attribute *attribute = ffx_particles_find_attribute(set, FFX_DELAY_ATTRIBUTE);
    return attribute ? attribute->columns[0] : NULL;
}

/* Where a new particle enters the scene. For an emitted one that is its nozzle, not its position.
 */
typedef struct entry_point {
    ffx_vec3 point;
    /* Metres by which the point may lie in a wall, so that a nozzle can be flush with one. */
    float tolerance;
} entry_point;

static entry_point entry_point_of(const ffx_particles *set, size_t index, const float *delays)
{
    const ffx_vec3 lead = v3_scale(v3_load(set->velocity, index), delays ? delays[index] : 0);
    const ffx_vec3 point = v3_add(v3_load(set->position, index), lead);
    return (entry_point){point, 1e-3f * set->config.spacing +
                                    2e-7f * (v3_length(point) + v3_length(lead))};
}

/* True if the point is outside the domain, or nearer to a collider than `margin`. */
static bool is_blocked(const ffx_particles *set, const scene_limits *scene, entry_point at,
                       float margin)
{
    return !box_contains(box_expand(scene->domain, at.tolerance), at.point) ||
           ffx_colliders_distance(scene->colliders, at.point, set->config.spacing + margin, NULL,
                                  NULL) < margin - at.tolerance;
}

static bool is_misplaced(const ffx_particles *set, size_t index, const void *user)
{
    const scene_limits *scene = user;
    return is_blocked(set, scene, entry_point_of(set, index, scene->delays), 0);
}

/* The extra delay, in seconds, after which a particle is `standoff` clear of the solid behind its
 * nozzle. It is 0 if there is no such solid, or if another solid is in the way. */
static float standoff_delay(const ffx_particles *set, size_t index, const scene_limits *scene,
                            float standoff)
{
    const ffx_vec3 velocity = v3_load(set->velocity, index);
    const float stride = standoff / PROBES, speed = v3_length(velocity);
    const ffx_vec3 step = v3_scale(v3_unit(velocity), stride);
    const entry_point nozzle = entry_point_of(set, index, scene->delays);
    entry_point probe = nozzle;
    int missing = PROBES;
    for (; missing > 0; missing--) {
        probe.point = v3_add_scaled(nozzle.point, step, (float)(missing - PROBES - 1));
        if (is_blocked(set, scene, probe, 0))
            break;
    }
    for (int ahead = 1; ahead <= missing; ahead++) {
        probe.point = v3_add_scaled(nozzle.point, step, (float)ahead);
        if (is_blocked(set, scene, probe, stride / 2))
            return 0;
    }
    return speed > 0 ? (float)missing * stride / speed : 0;
}

typedef struct standoff_job {
    const ffx_particles *set;
    scene_limits scene;
    float standoff;
    float *delays;
} standoff_job;

static void extend_delays(const void *job, ffx_range range)
{
    const standoff_job jets = *(const standoff_job *)job;
    for (size_t i = range.begin; i < range.end; i++)
        if (jets.delays[i] > 0)
            jets.delays[i] += standoff_delay(jets.set, i, &jets.scene, jets.standoff);
}

static void apply_standoff(ffx_particles *set, scene_limits scene, float standoff)
{
    float *delays = delays_of(set);
    scene.delays = delays; /* Removal may have moved the column. */
    const standoff_job job = {set, scene, standoff, delays};
    ffx_parallel_for(set->handle.context, set->admitted, set->count,
                     4 * (set->count - set->admitted), extend_delays, &job);
}

static bool must_wait(const ffx_particles *set, size_t index, const void *delays)
{
    (void)set;
    return ((const float *)delays)[index] > 0;
}

static bool leaves_sooner(const void *a, const void *b)
{
    return ((const ffx_waiting *)a)->delay < ((const ffx_waiting *)b)->delay;
}

static void enqueue_waiting(ffx_emission_queue *emission, ffx_particles *set)
{
    const float *delays = delays_of(set);
    float **columns[FFX_MAX_COLUMNS];
    ffx_particles_columns(set, columns);
    for (size_t i = set->admitted; i < set->count; i++) {
        if (!must_wait(set, i, delays))
            continue;
        const size_t row = emission->count++;
        emission->queue[row] = (ffx_waiting){delays[i], (uint32_t)row, set->ids[i]};
        for (size_t column = 0; column < emission->row_length; column++)
            emission->rows[row * emission->row_length + column] = (*columns[column])[i];
        emission->max_speed = max_f(emission->max_speed, v3_length(v3_load(set->velocity, i)));
        emission->bounds = box_include(box_include(emission->bounds, v3_load(set->position, i)),
                                       entry_point_of(set, i, delays).point);
    }
    ffx_merge_sort(emission->queue, emission->queue + emission->count, emission->count,
                   sizeof *emission->queue, leaves_sooner);
    if (emission->count == set->count - set->admitted)
        set->count = set->admitted;
    else
        ffx_particles_remove_if(set, set->admitted, must_wait, delays);
}

ffx_status ffx_emission_queue_begin(ffx_emission_queue *emission, ffx_particles *set,
                                    ffx_box domain, const ffx_colliders *colliders,
                                    uint64_t *removed)
{
    float **columns[FFX_MAX_COLUMNS];
    emission->row_length = ffx_particles_columns(set, columns);
    emission->count = emission->released = 0;
    emission->max_speed = 0;
    emission->bounds = box_empty();
    const float *delays = delays_of(set);
    size_t waiting = 0;
    for (size_t i = set->admitted; delays && i < set->count; i++)
        waiting += must_wait(set, i, delays);
    /* The second half is the scratch of the sort. */
    FFX_TRY(FFX_RESERVE(set->handle.context, emission->queue, 2 * waiting));
    FFX_TRY(FFX_RESERVE(set->handle.context, emission->rows, waiting * emission->row_length));

    const scene_limits scene = {
        {ffx_particles_flatten(set, domain.lower), ffx_particles_flatten(set, domain.upper)},
        colliders,
        delays};
    *removed = ffx_particles_remove_if(set, set->admitted, is_misplaced, &scene);
    if (waiting > 0 && emission->standoff > 0)
        apply_standoff(set, scene, emission->standoff);
    if (waiting > 0)
        enqueue_waiting(emission, set);
    set->admitted = set->count;
    return FFX_OK;
}

/* Appends the particles whose delay is below `until`, moved to where they are at `now`. With
 * `admit` their delay becomes 0; without, they keep what is left of it. */
static void dequeue(ffx_emission_queue *emission, ffx_particles *set, double until, double now,
                    bool admit)
{
    float **columns[FFX_MAX_COLUMNS], *delays = delays_of(set);
    const size_t column_count = ffx_particles_columns(set, columns);
    for (; emission->released < emission->count; emission->released++) {
        const ffx_waiting *next = &emission->queue[emission->released];
        if (next->delay >= until)
            break;
        const size_t i = set->count++; /* The set has held them before, so there is room. */
        const float *row = emission->rows + next->row * emission->row_length;
        for (size_t column = 0; column < column_count; column++)
            (*columns[column])[i] = column < emission->row_length ? row[column] : 0;
        set->ids[i] = next->id;
        v3_store(set->position, i,
                 v3_add_scaled(v3_load(set->position, i), v3_load(set->velocity, i), (float)now));
        delays[i] = admit ? 0 : max_f((float)(next->delay - now), 0);
    }
}

void ffx_emission_queue_release(ffx_emission_queue *emission, ffx_particles *set, double until,
                                double now)
{
    dequeue(emission, set, until, now, true);
    set->admitted = set->count;
}

void ffx_emission_queue_end(ffx_emission_queue *emission, ffx_particles *set, double advanced)
{
    dequeue(emission, set, INFINITY, advanced, false);
}

void ffx_emission_queue_free(ffx_emission_queue *emission)
{
    ffx_free(emission->queue);
    ffx_free(emission->rows);
}
